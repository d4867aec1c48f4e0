//! The ways in which a body spells a text, each with its inverse.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode};

use super::json::{escape, unescape};

/// What gets a percent sign. The `=` after the name of a form's field must not.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'=').remove(b'_').remove(b'-').remove(b'.');

#[derive(Clone, Debug, PartialEq)]
pub enum Spelling {
    /// Within this many JSON strings: 2 where the agent's wrapper is itself JSON.
    Escaped(u8),
    /// A JSON string, read together with this name.
    Named(Box<str>),
    /// The bytes of a file, outside any JSON string.
    Bare(Encoding),
    /// The bytes of a file, within a JSON string.
    Quoted(Encoding),
}

/// How the bytes of a file are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Base64,
    /// As in a URL.
    Percent,
    /// As in a form, where `+` is a space.
    Form,
}

impl Spelling {
    pub fn read(&self, raw: &[u8]) -> String {
        match self {
            Self::Escaped(depth) => unescaped(raw, *depth),
            Self::Named(name) => format!("\"{name}\": \"{}\"", unescaped(raw, 1)),
            Self::Bare(_) | Self::Quoted(_) => {
                let bytes = self.file(raw);
                Charset::of(&bytes).read(bytes)
            }
        }
    }

    /// `text`, spelt so as to take the place of `raw`.
    pub fn write(&self, text: &str, raw: &[u8]) -> Vec<u8> {
        match self {
            Self::Escaped(depth) => (1..*depth).fold(escape(text), |text, _| escape(&text)).into(),
            Self::Named(_) => {
                let value = text.split_once("\": \"").map_or(text, |(_, value)| value);
                escape(value.strip_suffix('"').unwrap_or(value)).into()
            }
            // What goes within a string is in base64 or has percent signs, and needs no escapes.
            Self::Bare(encoding) | Self::Quoted(encoding) => {
                encoding.encode(Charset::of(&self.file(raw)).write(text), raw)
            }
        }
    }

    fn file(&self, raw: &[u8]) -> Vec<u8> {
        let decoded = match self {
            Self::Quoted(encoding) => encoding.decode(unescaped(raw, 1).as_bytes()),
            Self::Bare(encoding) => encoding.decode(raw),
            Self::Escaped(_) | Self::Named(_) => None,
        };
        decoded.unwrap_or_else(|| raw.to_vec())
    }
}

fn unescaped(raw: &[u8], depth: u8) -> String {
    // The check alone is far faster than the repair.
    let escaped =
        simdutf8::basic::from_utf8(raw).map_or_else(|_| String::from_utf8_lossy(raw), Cow::from);
    (1..depth).fold(unescape(&escaped), |text, _| unescape(&text))
}

impl Encoding {
    /// `None` if `encoded` is not in this encoding. Base64 may have either alphabet, line breaks
    /// and no padding.
    pub fn decode(self, encoded: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::Plain => Some(encoded.to_vec()),
            Self::Base64 => {
                let digits = encoded.iter().filter(|byte| !b"\r\n=".contains(byte));
                let standard = digits.map(|&byte| match byte {
                    b'-' => b'+',
                    b'_' => b'/',
                    _ => byte,
                });
                BASE64_STANDARD_NO_PAD.decode(standard.collect::<Vec<_>>()).ok()
            }
            Self::Percent => Some(percent_decode(encoded).collect()),
            Self::Form => {
                let spaced = encoded.iter().map(|&byte| if byte == b'+' { b' ' } else { byte });
                Self::Percent.decode(&spaced.collect::<Vec<_>>())
            }
        }
    }

    fn encode(self, bytes: Vec<u8>, like: &[u8]) -> Vec<u8> {
        match self {
            Self::Plain => bytes,
            Self::Base64 if memchr::memchr2(b'-', b'_', like).is_some() => {
                BASE64_URL_SAFE.encode(bytes).into()
            }
            Self::Base64 => BASE64_STANDARD.encode(bytes).into(),
            Self::Percent | Self::Form => percent_encode(&bytes, ENCODED).to_string().into(),
        }
    }
}

/// How a file's bytes are read, so that those outside a secret can be written back as they were.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Charset {
    Utf8,
    /// Known by its byte order mark, which stays in the text.
    Utf16 {
        is_big_endian: bool,
    },
    /// Anything else: each byte is a character.
    Latin1,
}

impl Charset {
    pub fn of(bytes: &[u8]) -> Self {
        let is_big_endian = bytes.starts_with(b"\xfe\xff");
        let has_mark = is_big_endian || bytes.starts_with(b"\xff\xfe");
        if has_mark && bytes.len().is_multiple_of(2) {
            Self::Utf16 { is_big_endian }
        } else if str::from_utf8(bytes).is_ok() {
            Self::Utf8
        } else {
            Self::Latin1
        }
    }

    fn read(self, bytes: Vec<u8>) -> String {
        match self {
            Self::Utf8 => String::from_utf8(bytes).unwrap_or_default(),
            Self::Utf16 { is_big_endian } => {
                let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
                let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
                String::from_utf16_lossy(&units)
            }
            Self::Latin1 => bytes.into_iter().map(char::from).collect(),
        }
    }

    fn write(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16 { is_big_endian } => {
                let pair = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                text.encode_utf16().flat_map(pair).collect()
            }
            Self::Latin1 => text.chars().map(|letter| letter.try_into().unwrap_or(b'?')).collect(),
        }
    }
}
