//! The vocabulary's hash table, as the build script writes it and the counter reads it.
//!
//! It is small, since a short run pays for each page of it that it touches. A slot has a token's
//! tag above the place of its record. A record is four bytes, of which the lowest is the token's
//! length and the rest its rank, and then the token. Tokens in ASCII have the first slots and the
//! first records, and among those the commonest come first.

/// Slots in the table, which is probed linearly. An empty slot is zero.
pub const SLOTS: usize = ASCII_SLOTS + OTHER_SLOTS;
const ASCII_SLOTS: usize = 7 << 15;
const OTHER_SLOTS: usize = 4 << 15;

/// The bits of a slot that hold the place of a record.
pub const PLACE: u32 = (1 << 22) - 1;

/// The first eight bytes of `token`, or all of them and then zeroes, the first the lowest.
#[inline]
pub fn first_word(token: &[u8]) -> u64 {
    let len = token.len();
    if let Some(word) = token.first_chunk() {
        u64::from_le_bytes(*word)
    } else if let Some((low, high)) = token.first_chunk().zip(token.last_chunk()) {
        u64::from(u32::from_le_bytes(*low))
            | u64::from(u32::from_le_bytes(*high)) << (8 * (len - 4))
    } else {
        let byte = |at: usize| token.get(at).map_or(0, |&byte| u64::from(byte) << (8 * at));
        byte(0) | byte(1) | byte(2)
    }
}

/// The first slot to try for a token, and its tag, which is never zero. The hash is the same on
/// every platform.
#[inline]
pub fn locate(token: &[u8]) -> (usize, u32) {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let first = first_word(token);
    let last = token.last_chunk().map_or(0, |word| u64::from_le_bytes(*word));
    let mixed = u128::from(first ^ ODD) * u128::from(last ^ (token.len() as u64).wrapping_mul(ODD));
    let hash = (mixed as u64 ^ (mixed >> 64) as u64).wrapping_mul(ODD);
    let is_ascii = (first | last) & 0x8080_8080_8080_8080 == 0;
    let (start, slots) = if is_ascii { (0, ASCII_SLOTS) } else { (ASCII_SLOTS, OTHER_SLOTS) };
    let index = ((hash >> 40) * slots as u64) >> 24;
    (start + index as usize, ((hash >> 8) as u32 & !PLACE).max(PLACE + 1))
}
