//! The vocabulary's hash table, as the build script writes it and the counter reads it.
//!
//! It is small, since a short run pays for each page of it that it touches. A slot has a token's
//! tag above the place of its record. A record is four bytes, of which the lowest is the token's
//! length and the rest its rank, and then the token. The commonest tokens' records come first.

/// Slots in the table, which is probed linearly. An empty slot is zero.
pub const SLOTS: usize = 5 << 16;

/// The bits of a slot that hold the place of a record.
pub const PLACE: u32 = (1 << 22) - 1;

/// The first slot to try for a token, and its tag, which is never zero. The hash is the same on
/// every platform.
pub fn locate(token: &[u8]) -> (usize, u32) {
    let mut hash = token.len() as u64;
    for chunk in token.chunks(8) {
        let word = chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        hash = (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    let index = ((hash >> 40) * SLOTS as u64) >> 24;
    (index as usize, ((hash >> 8) as u32 & !PLACE).max(PLACE + 1))
}
