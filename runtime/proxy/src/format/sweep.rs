//! Gathers the strings that no reader has taken, so that what is not understood is masked.

use std::borrow::Cow;

use super::media::{self, File};
use super::spelling::{Encoding, Spelling};
use super::tree::{Json, Kind};

/// Members that only the provider can read, and links that it fetches.
const OPAQUE: [&str; 13] = [
    "signature",
    "thoughtSignature",
    "thought_signature",
    "encrypted_content",
    "encrypted_index",
    "encrypted_stdout",
    "redactedContent",
    "image_url",
    "file_url",
    "fileUri",
    "file_uri",
    "file_id",
    "media_type",
];
/// The objects whose `url` is such a link.
const LINKS: [&str; 4] = ["source", "image_url", "audio_url", "video_url"];
/// The members whose names say nothing of what they hold.
const TEXT_KEYS: [&str; 12] = [
    "text", "content", "output", "result", "error", "stdout", "stderr", "data", "prompt", "suffix",
    "input", "",
];
/// A longer value is read without its name.
const MAX_NAMED: usize = 512;
/// A shorter key is no secret.
const MIN_SECRET_KEY: usize = 16;

/// Who chose the names of the members.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Names {
    /// The provider, so that they tell what is opaque.
    Provider,
    /// A tool, whose `signature` may be anything.
    Tool,
    /// The JSON is damaged, so that any name may be a value.
    InDoubt,
}

/// A slice of the body that is to be masked.
pub type Found<'a> = (&'a str, Spelling);

/// A value, and where it stands. The items of an array stand where the array does.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    value: Json<'a>,
    key: Json<'a>,
    parent: Json<'a>,
    parent_key: Json<'a>,
    /// The `name` beside a member that is called `value`.
    name: Json<'a>,
}

/// Takes all that is left of `value`. `read` may first take what it knows of each object.
pub fn sweep<'a>(value: Json<'a>, names: Names, mut read: impl FnMut(Json<'a>)) -> Vec<Found<'a>> {
    let (mut found, mut pending) = (Vec::new(), vec![Place { value, ..Place::default() }]);
    while let Some(place) = pending.pop() {
        let (value, first_child) = (place.value, pending.len());
        if value.kind() == Kind::Object && !value.is_taken() {
            read(value);
        }
        match value.kind() {
            _ if value.is_taken() => {}
            Kind::Scalar => {}
            Kind::Junk => found.push((value.source(), Spelling::Bare(Encoding::Plain))),
            Kind::String => found.extend(string(place, names)),
            Kind::Array => pending.extend(value.items().map(|value| Place { value, ..place })),
            Kind::Object => {
                let (parent, parent_key) = (value, place.key);
                let name = parent.any(&["name", "Name", "key", "Key"]);
                for (key, value) in parent.members() {
                    if names == Names::InDoubt || may_be_secret(key) {
                        pending.push(Place { value: key, ..Place::default() });
                    }
                    let is_setting = names == Names::Provider && key.source() == "cache_control";
                    if !value.is_taken() && !is_setting {
                        pending.push(Place { value, key, parent, parent_key, name });
                    }
                }
            }
        }
        pending[first_child..].reverse();
        value.take();
    }
    found
}

fn may_be_secret(key: Json<'_>) -> bool {
    let is_word = || key.source().bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    key.kind() != Kind::String || (key.source().len() >= MIN_SECRET_KEY && !is_word())
}

fn string(place: Place<'_>, names: Names) -> Option<Found<'_>> {
    let (escaped, key) = (place.value.source(), short_text(place.key).unwrap_or_default());
    let is_word = || escaped.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    if escaped.is_empty() || (key == "type" && (is_word() || escaped == "base64")) {
        return None;
    }
    // Bedrock's `count-tokens` takes a whole request in base64.
    let is_request = key == "body" && place.parent_key.source() == "invokeModel";
    match media::file_in(escaped, if is_request { "bytes" } else { &key }, place.parent) {
        Some(File::Opaque) => return None,
        Some(File::Text(payload, encoding)) => return Some((payload, Spelling::Quoted(encoding))),
        None => {}
    }
    let is_link = key == "url" && LINKS.contains(&place.parent_key.source());
    if names == Names::Provider && (is_link || OPAQUE.contains(&&*key)) {
        return None;
    }
    let beside = key.eq_ignore_ascii_case("value").then(|| short_text(place.name)).flatten();
    let name = beside.unwrap_or(key);
    let spelling = match is_named(&name, place.value) {
        true => Spelling::Named(name.into()),
        false => Spelling::Escaped(1),
    };
    Some((escaped, spelling))
}

/// The text of a name, unless it is too long to read again for each item that stands under it.
fn short_text(name: Json<'_>) -> Option<Cow<'_, str>> {
    (name.escaped()?.len() <= MAX_NAMED).then(|| name.text())
}

/// Whether a string is to be masked together with its name, as a password must be.
pub fn is_named(name: &str, value: Json<'_>) -> bool {
    let fits_in_quotes = |text: &str| !text.contains(['"', '\n', '\r']);
    value.escaped().is_some_and(|escaped| escaped.len() <= MAX_NAMED)
        && name.len() <= MAX_NAMED
        && !TEXT_KEYS.contains(&name)
        && fits_in_quotes(name)
        && fits_in_quotes(&value.text())
}
