//! From a file to its text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bstr::ByteSlice;

use super::limits::MAX_FILE_SIZE;
use super::skipped::Reason;

/// A file is minified if it has more bytes than the first, in lines that average over the second.
const MINIFIED_SIZE: usize = 4096;
const MINIFIED_LINE: usize = 1000;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The content of a plain file of at most `limit` bytes.
pub fn bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Reason> {
    let metadata = path.metadata().map_err(|_| Reason::Unreadable)?;
    // Opening a FIFO would wait for its writer.
    if !metadata.is_file() {
        return Err(Reason::Special);
    }
    let mut bytes = Vec::new();
    if metadata.len() <= limit {
        bytes.reserve(metadata.len() as usize + 1);
        let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
        read.map_err(|_| Reason::Unreadable)?;
    }
    if metadata.len().max(bytes.len() as u64) > limit { Err(Reason::Large) } else { Ok(bytes) }
}

/// The text of `bytes`, without a byte order mark. What is not UTF-8 is taken for Latin-1.
pub fn decoded(bytes: &[u8]) -> Result<String, Reason> {
    let mut utf8 = Vec::with_capacity(bytes.len());
    squeeze_engine::decode(bytes).read_to_end(&mut utf8).map_err(|_| Reason::Binary)?;
    if memchr::memchr(0, &utf8).is_some() {
        return Err(Reason::Binary);
    }
    if utf8.starts_with(BYTE_ORDER_MARK) {
        utf8.drain(..BYTE_ORDER_MARK.len());
    }
    Ok(String::from_utf8(utf8).unwrap_or_else(|mixed| {
        let mut text = String::new();
        for chunk in mixed.as_bytes().utf8_chunks() {
            text += chunk.valid();
            text.extend(chunk.invalid().iter().copied().map(char::from));
        }
        text
    }))
}

/// The text of a file that says which others may be read.
pub fn of_rules(path: &Path) -> Result<String, Reason> {
    let bytes = bytes(path, MAX_FILE_SIZE)?;
    // PowerShell's `>>` appends UTF-16 to a file that is not.
    decoded(&bytes).or_else(|_| decoded(&bytes.replace([0], [])))
}

pub fn is_minified(text: &str) -> bool {
    text.len() > MINIFIED_SIZE && text.len() / text.lines().count() > MINIFIED_LINE
}
