//! The vocabulary's hash table, as the build script writes it and the counter reads it.

// Each side uses half of this file.
#![allow(dead_code)]

/// Slots in the table, which is probed linearly. An empty slot is zero.
pub const SLOTS: usize = 1 << 19;

/// One token: 16 bits of its hash, its rank, and where its bytes stand.
pub struct Slot {
    pub tag: u16,
    pub rank: u32,
    pub start: usize,
    pub len: usize,
}

impl Slot {
    pub fn pack(&self) -> u64 {
        assert!(self.rank < 1 << 18 && self.start < 1 << 22 && self.len < 1 << 8);
        u64::from(self.tag) << 48
            | u64::from(self.rank) << 30
            | (self.start as u64) << 8
            | self.len as u64
    }

    pub fn unpack(bits: u64) -> Self {
        Self {
            tag: (bits >> 48) as u16,
            rank: (bits >> 30) as u32 & 0x3_ffff,
            start: (bits >> 8) as usize & 0x3f_ffff,
            len: bits as usize & 0xff,
        }
    }
}

/// The first slot to try for a token, and its tag. The hash is the same on every platform.
pub fn locate(token: &[u8]) -> (usize, u16) {
    let mut hash = token.len() as u64;
    for chunk in token.chunks(8) {
        let word = chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        hash = (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    ((hash >> 45) as usize, (hash >> 29) as u16)
}
