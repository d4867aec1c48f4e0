//! Finding text that is encoded in base64, since it may hold a secret.

use std::ops::Range;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

use super::bounds::{MAX_SECRET, past_escape};

/// How many bytes are tested at once.
const BLOCK: usize = 16;
/// A run of this many digits covers a whole block wherever it stands.
const MIN_RUN: usize = 2 * BLOCK - 1;
/// The widths at which encoders wrap their output.
const WRAPPED: [usize; 3] = [60, 64, 76];

const DECODER: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// Calls `found` with the place of each run of base64 that starts as text, and what it decodes to.
pub(super) fn each_encoded_text(text: &[u8], mut found: impl FnMut(Range<usize>, &[u8])) {
    let mut read_to = 0;
    for (index, block) in text.as_chunks::<BLOCK>().0.iter().enumerate() {
        let at = index * BLOCK;
        // Without an early exit, the test of a block becomes a few vector instructions.
        if !block.iter().fold(true, |all, &byte| all & is_digit(byte)) || at < read_to {
            continue;
        }
        let start = past_escape(text, at - digits(text[read_to..at].iter().rev()));
        read_to = at + BLOCK + digits(text[at + BLOCK..].iter());
        if read_to - start >= MIN_RUN && starts_as_text(&text[start..start + BLOCK]) {
            let (len, decoded) = decode(&text[start..text.len().min(start + MAX_SECRET)]);
            read_to = read_to.max(start + len);
            found(start..start + len, &decoded);
        }
    }
}

/// Where the base64 starts that `text` ends with, if a further line could belong to it.
pub(super) fn unfinished_encoded_text(text: &[u8]) -> Option<usize> {
    let end = text.trim_ascii_end().len();
    let is_full =
        text.len() - end <= "\r\n".len() && WRAPPED.contains(&digits(text[..end].iter().rev()));
    let mut start = None;
    if is_full {
        each_encoded_text(text, |run, _| start = (run.end == end).then_some(run.start));
    }
    start
}

#[inline]
fn is_digit(byte: u8) -> bool {
    // `/` comes just before `0`.
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'/') < 11) | (byte == b'+')
}

fn digits<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take_while(|&&byte| is_digit(byte)).count()
}

fn starts_as_text(block: &[u8]) -> bool {
    let mut decoded = [0; BLOCK];
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    DECODER.decode_slice(block, &mut decoded).is_ok_and(|len| decoded[..len].iter().all(is_text))
}

/// The length of the base64 that `text` starts with, over all its lines, and what it decodes to.
fn decode(text: &[u8]) -> (usize, Vec<u8>) {
    let mut end = digits(text.iter());
    let (mut joined, mut width) = (text[..end].to_vec(), end);
    while WRAPPED.contains(&width)
        && let Some(line) = next_line(text, end)
    {
        (end, width) = (line.end, line.len());
        joined.extend(&text[line]);
    }
    // One digit alone holds no whole byte.
    joined.truncate(joined.len() - usize::from(joined.len() % 4 == 1));
    let padding = text[end..].iter().take(2).take_while(|&&byte| byte == b'=').count();
    (end + padding, DECODER.decode(joined).unwrap_or_default())
}

/// The digits of the line after the one that ends at `end`, if it holds nothing else.
fn next_line(text: &[u8], end: usize) -> Option<Range<usize>> {
    let rest = &text[end..];
    let rest = rest.strip_prefix(b"\r").unwrap_or(rest).strip_prefix(b"\n")?;
    let start = text.len() - rest.len() + rest.iter().take_while(|&&byte| byte == b' ').count();
    let end = start + digits(text[start..].iter());
    let follower = text[end..].iter().find(|&&byte| byte != b'=');
    (start < end && matches!(follower, None | Some(b'\r' | b'\n' | b'"' | b'\'')))
        .then_some(start..end)
}
