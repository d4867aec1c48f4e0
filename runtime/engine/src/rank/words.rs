//! The words of a line, for comparing lines with each other.

/// Shorter words say too little.
const MIN_WORD: usize = 3;

/// A hash of each run of letters and digits, whatever its case. Bytes beyond ASCII are letters.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = u64> {
    let runs = text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    runs.filter(|word| word.len() >= MIN_WORD).map(|word| {
        word.iter().fold(0_u64, |hash, byte| {
            (hash.rotate_left(7) ^ u64::from(byte.to_ascii_lowercase()))
                .wrapping_mul(0x100_0000_01b3)
        })
    })
}
