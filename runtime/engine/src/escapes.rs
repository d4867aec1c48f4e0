//! Terminal escape sequences (ECMA-48).

use std::ops::Range;

pub(crate) const ESC: u8 = 0x1b;

/// An operating system command that is not closed within this many bytes is taken for text.
const MAX_COMMAND: usize = 2048;

/// The length of the escape sequence at the start of `text`, which starts with ESC.
pub(crate) fn sequence_len(text: &[u8]) -> usize {
    let run = |from: usize, bytes: Range<u8>| {
        from + text[from..].iter().take_while(|byte| bytes.contains(byte)).count()
    };
    let closed = |at: usize, finals: Range<u8>| match text.get(at) {
        Some(byte) if finals.contains(byte) => at + 1,
        _ => 1,
    };
    match text.get(1) {
        Some(b'[') => closed(run(2, 0x30..0x40), 0x40..0x7f),
        Some(b']') => {
            let body = &text[2..text.len().min(MAX_COMMAND)];
            match memchr::memchr3(0x07, ESC, b'\n', body).map(|at| &body[at..]) {
                Some(rest @ [0x07, ..]) => 2 + body.len() - rest.len() + 1,
                Some(rest @ [ESC, b'\\', ..]) => 2 + body.len() - rest.len() + 2,
                _ => 1,
            }
        }
        Some(b'(' | b')') => closed(2, 0x30..0x7f),
        Some(b'7' | b'8' | b'=' | b'>' | b'M' | b'c') => 2,
        _ => 1,
    }
}
