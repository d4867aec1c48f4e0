//! JSON values that stay where they are in the body, and are read only as far as needed.

use std::borrow::Cow;
use std::fmt;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

/// A member of any type. One that is absent reads as `null`, and one of a type that was not
/// expected reads as empty, so that a vendor's oddity does not hide the rest of a request.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(transparent)]
pub struct Json<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Json<'a> {
    fn source(self) -> &'a str {
        self.0.map_or("null", RawValue::get)
    }

    pub fn is_null(self) -> bool {
        self.0.is_none()
    }

    pub fn is_true(self) -> bool {
        self.source() == "true"
    }

    /// This value, or `other` in place of `null`.
    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    /// What stands between a string's quotes.
    pub fn escaped(self) -> Option<&'a str> {
        self.source().strip_prefix('"')?.strip_suffix('"')
    }

    /// A string's text.
    pub fn text(self) -> Cow<'a, str> {
        let escaped = self.escaped().unwrap_or_default();
        if escaped.contains('\\') { unescape(escaped).into() } else { escaped.into() }
    }

    pub fn read<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    /// Those items of an array that have the shape of `T`.
    pub fn items<T: Deserialize<'a>>(self) -> Vec<T> {
        if !self.source().starts_with('[') {
            return Vec::new();
        }
        // Reading the items one by one scans them twice, so it is only the fallback.
        self.read().unwrap_or_else(|| {
            let items: Vec<Json<'a>> = self.read().unwrap_or_default();
            items.into_iter().filter_map(Json::read).collect()
        })
    }

    /// A call's arguments: an object, a string that holds one, or free text.
    pub fn arguments(self) -> Value {
        if self.escaped().is_none() {
            return self.read().unwrap_or_default();
        }
        let text = self.text();
        let object = serde_json::from_str(&text).ok().filter(Value::is_object);
        object.unwrap_or_else(|| text.into())
    }

    /// The strings of content that is either a string or a list of blocks with a `text`.
    pub fn strings(self) -> Vec<&'a str> {
        #[derive(Deserialize)]
        struct Block<'a> {
            #[serde(default, borrow)]
            text: Json<'a>,
        }
        let in_blocks = self.items::<Block<'a>>().into_iter().map(|block| block.text);
        in_blocks.chain([self]).filter_map(Json::escaped).collect()
    }
}

/// `text` as it stands between a string's quotes.
pub fn escape(text: &str) -> String {
    let quoted = serde_json::to_string(text).expect("a string serialises");
    quoted[1..quoted.len() - 1].to_owned()
}

/// The inverse of [`escape`]. It takes half a surrogate pair, which agents written in JavaScript
/// leave where they cut a result.
pub fn unescape(escaped: &str) -> String {
    struct Lossy;
    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            let mut text = String::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                text.push_str(chunk.valid());
                // A surrogate comes as three invalid bytes, and this is the first.
                if chunk.invalid() == [0xed] {
                    text.push(char::REPLACEMENT_CHARACTER);
                }
            }
            Ok(text)
        }
    }
    let quoted = format!("\"{escaped}\"");
    let text = serde_json::Deserializer::from_str(&quoted).deserialize_bytes(Lossy);
    text.unwrap_or_else(|_| escaped.to_owned())
}

/// Where `part`, a slice of `whole`, starts in it.
pub fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// The places where `needle` starts in escaped text, other than just after an escape's backslash.
pub fn find_all<'a>(escaped: &'a str, needle: &'a str) -> impl Iterator<Item = usize> + 'a {
    memchr::memmem::find_iter(escaped.as_bytes(), needle).filter(|&at| is_boundary(escaped, at))
}

/// Splits escaped text around the first `needle`.
pub fn split_once<'a>(escaped: &'a str, needle: &str) -> Option<(&'a str, &'a str)> {
    let at = find_all(escaped, needle).next()?;
    Some((&escaped[..at], &escaped[at + needle.len()..]))
}

/// The lines of escaped text. There is always one.
pub fn lines(escaped: &str) -> impl Iterator<Item = &str> {
    const BREAK: &str = r"\n";
    let (mut start, ends) = (0, find_all(escaped, BREAK).chain([escaped.len()]));
    ends.map(move |end| &escaped[std::mem::replace(&mut start, end + BREAK.len())..end])
}

/// Escaped text without `suffix`.
pub fn strip_suffix<'a>(escaped: &'a str, suffix: &str) -> Option<&'a str> {
    escaped.strip_suffix(suffix).filter(|rest| is_boundary(escaped, rest.len()))
}

/// Tells the line break `\n` from the end of `\\n`, which is a backslash and a letter.
fn is_boundary(escaped: &str, at: usize) -> bool {
    let backslashes = escaped.as_bytes()[..at].iter().rev().take_while(|&&byte| byte == b'\\');
    backslashes.count().is_multiple_of(2)
}
