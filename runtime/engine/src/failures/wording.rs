//! When two messages say the same.

use std::hash::Hasher;

use rustc_hash::FxHasher;

/// A run of this many hexadecimal digits, some of them decimal, is an id.
const ID_DIGITS: usize = 8;

/// Hashes of a failure's message, from the strictest to the loosest.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wording {
    /// Equal if only what changes from run to run differs: addresses, ids, times and positions.
    pub exact: u64,
    /// Equal if only numbers differ.
    pub numberless: u64,
    /// Equal if the first lines have the same plain words, outside quotes and brackets.
    pub loose: u64,
    /// How many words the message has.
    pub words: usize,
}

impl Wording {
    /// The words of a `test`'s own name do not count, unless they are plain words.
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>, test: Option<&str>) -> Self {
        let own: Vec<&str> =
            test.into_iter().flat_map(pieces).filter(|name| !is_plain(name)).collect();
        let own: Vec<&str> =
            own.into_iter().filter(|name| name.contains(char::is_alphabetic)).collect();
        let (mut exact, mut numberless) = (FxHasher::default(), FxHasher::default());
        let (mut loose, mut words) = (None, 0);
        for line in lines {
            loose.get_or_insert_with(|| outline(line));
            for word in line.split_whitespace() {
                let has_position = has_position(word);
                for piece in word.split_inclusive(|character| !is_of_piece(character)) {
                    let name = piece.trim_end_matches(|character| !is_of_piece(character));
                    let has_digit = name.contains(|character: char| character.is_ascii_digit());
                    if own.contains(&name) || (has_digit && (has_position || is_volatile(name))) {
                        continue;
                    }
                    exact.write(piece.as_bytes());
                    if !name.starts_with(|character: char| character.is_ascii_digit()) {
                        numberless.write(piece.as_bytes());
                    }
                }
                words += usize::from(word.contains(char::is_alphanumeric));
            }
        }
        let (exact, numberless) = (exact.finish(), numberless.finish());
        Self { exact, numberless, loose: loose.unwrap_or_default(), words }
    }
}

fn is_of_piece(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The names and numbers in a text.
pub(super) fn pieces(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|character| !is_of_piece(character)).filter(|piece| !piece.is_empty())
}

fn is_plain(word: &str) -> bool {
    word.chars().skip(1).all(char::is_lowercase)
}

/// Whether a word is a path, a place, an address with its port, a time or a duration.
fn has_position(word: &str) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    let has_colon = word.split(':').skip(1).any(|after| after.starts_with(is_digit));
    let bare = word.trim_matches(|character: char| character.is_ascii_punctuation());
    let unit = bare.trim_start_matches(|character| is_digit(character) || character == '.');
    let is_duration = unit.len() < bare.len() && matches!(unit, "s" | "ms" | "µs" | "us" | "ns");
    let is_uuid = bare.len() >= 36 && bare.matches('-').count() >= 4;
    let is_path = word.matches(['/', '\\']).count() >= 2;
    has_colon || is_duration || is_uuid || is_path
}

fn is_volatile(name: &str) -> bool {
    let is_hex = name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    name.starts_with("0x") || (is_hex && !is_number && name.len() >= ID_DIGITS)
}

/// A hash of the words of letters that stand outside quotes and brackets.
fn outline(line: &str) -> u64 {
    let (mut hasher, mut quote, mut depth) = (FxHasher::default(), None, 0_usize);
    let mut before = ' ';
    let outside = line.chars().map(|character| {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (Some(_), _) => {}
            (None, '"' | '`') => quote = Some(character),
            (None, '\'') if !before.is_alphanumeric() => quote = Some(character),
            (None, '(' | '[' | '{' | '<') => depth += 1,
            (None, ')' | ']' | '}' | '>') => depth = depth.saturating_sub(1),
            (None, _) => {}
        }
        before = character;
        if quote.is_none() && depth == 0 { character } else { ' ' }
    });
    let outside: String = outside.collect();
    let words = outside.split_whitespace().filter(|word| !word.contains(['/', '\\']));
    for piece in words.flat_map(pieces).filter(|piece| piece.chars().all(char::is_alphabetic)) {
        hasher.write(piece.as_bytes());
    }
    hasher.finish()
}
