//! Looking tokens up in the tables that the build script made.

use super::slot;

static SLOTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/slots.bin"));
static RECORDS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/records.bin"));

/// The place of a token in the vocabulary, which is roughly in order of frequency.
#[inline]
pub(crate) fn rank(token: &[u8]) -> Option<u32> {
    let (mut index, tag) = slot::locate(token);
    loop {
        let slot = u32::from_le_bytes(SLOTS.as_chunks().0[index]);
        if slot == 0 {
            return None;
        }
        if slot & !slot::PLACE == tag {
            let (head, rest) = RECORDS[(slot & slot::PLACE) as usize..].split_first_chunk()?;
            if usize::from(head[0]) == token.len() && starts_with(rest, token) {
                return Some(u32::from_le_bytes(*head) >> 8);
            }
        }
        index = (index + 1) % slot::SLOTS;
    }
}

/// Most tokens fit one word, and so need no call to compare them.
#[inline]
fn starts_with(text: &[u8], token: &[u8]) -> bool {
    match token.len() {
        len @ 1..=8 => (slot::first_word(text) ^ slot::first_word(token)) << (64 - 8 * len) == 0,
        _ => text.starts_with(token),
    }
}
