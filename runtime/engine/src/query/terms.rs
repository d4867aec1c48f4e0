//! The terms by which a text is found: `parseHttpHeaders` by `parse`, `http`, `header` and itself.

use std::borrow::Cow;
use std::hash::Hasher;
use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

/// A longer run of letters and digits is data, not a name.
pub(crate) const MAX_IDENTIFIER: usize = 80;
/// From here on, scripts put no space between words, and a character is taken for one.
const IDEOGRAPHS: char = '\u{2e80}';

/// A hash of a word's stem, in lower case. It is the same on every platform, so it may be stored.
pub type Term = u32;

/// Each run of letters, digits and underscores in `text`, with its offset.
pub fn identifiers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let runs = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    let runs =
        runs.filter(|run| !run.is_empty() && (run.len() <= MAX_IDENTIFIER || !run.is_ascii()));
    runs.map(|run| (run.as_ptr().addr() - text.as_ptr().addr(), run))
}

/// The words of an identifier in lower case and, if it has several, last of all their join.
pub(crate) fn words(identifier: &str) -> Vec<String> {
    Words::default().split(identifier).map(str::to_owned).collect()
}

/// Takes identifiers apart, with the same memory for each.
#[derive(Default)]
pub(crate) struct Words {
    letters: Vec<Letter>,
    joined: String,
    words: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
struct Letter {
    character: char,
    is_lower: bool,
    is_upper: bool,
    is_digit: bool,
}

impl Letter {
    fn of(character: char) -> Self {
        // Looking up a property is slow outside ASCII, and these have none of them.
        let has_any = !matches!(character, '\u{3400}'..='\u{9fff}');
        Self {
            character,
            is_lower: has_any && character.is_lowercase(),
            is_upper: has_any && character.is_uppercase(),
            is_digit: has_any && character.is_numeric(),
        }
    }
}

impl Words {
    /// What [`words`] gives.
    pub fn split(&mut self, identifier: &str) -> impl ExactSizeIterator<Item = &str> {
        self.take_apart(identifier);
        self.found()
    }

    /// The same, but one word in ASCII lower case if `is_one`.
    pub fn split_unless(
        &mut self,
        is_one: bool,
        identifier: &str,
    ) -> impl ExactSizeIterator<Item = &str> {
        if is_one {
            identifier.clone_into(&mut self.joined);
            self.joined.make_ascii_lowercase();
            self.words.clear();
            self.words.push(0..identifier.len());
        } else {
            self.take_apart(identifier);
        }
        self.found()
    }

    fn found(&self) -> impl ExactSizeIterator<Item = &str> {
        self.words.iter().map(|word| &self.joined[word.clone()])
    }

    fn take_apart(&mut self, identifier: &str) {
        let Self { letters, joined, words } = self;
        letters.clear();
        letters.extend(identifier.chars().map(Letter::of));
        joined.clear();
        words.clear();
        let mut start = 0;
        for (at, letter) in letters.iter().enumerate() {
            let before = letters[at.saturating_sub(1)];
            let ends_capitals = || {
                letters.get(at + 1).is_some_and(|next| next.is_lower) && !is_plural(&letters[at..])
            };
            if letter.character == '_'
                || letter.is_digit != before.is_digit
                || letter.is_upper && (before.is_lower || ends_capitals())
                || letter.character.max(before.character) >= IDEOGRAPHS
            {
                words.extend((start < joined.len()).then_some(start..joined.len()));
                start = joined.len();
            }
            match letter.character {
                '_' => {}
                plain @ ('\0'..='\x7f' | '\u{3400}'..='\u{9fff}') => {
                    joined.push(plain.to_ascii_lowercase());
                }
                other => joined.extend(other.to_lowercase()),
            }
        }
        words.extend((start < joined.len()).then_some(start..joined.len()));
        let whole = (words.len() > 1).then_some(0..joined.len());
        words.retain(|word| word.len() > 1);
        words.extend(whole);
    }
}

/// Whether `rest` is the last capital of `URLs` or `IDs`.
fn is_plural(rest: &[Letter]) -> bool {
    rest.get(1).is_some_and(|next| next.character == 's')
        && !rest.get(2).is_some_and(|after| after.is_lower)
}

/// Finds the terms of identifiers, and remembers them, since most recur.
pub struct Terms {
    stemmer: Stemmer,
    known: FxHashMap<Box<str>, Box<[Term]>>,
}

impl Default for Terms {
    fn default() -> Self {
        Self { stemmer: Stemmer::create(Algorithm::English), known: FxHashMap::default() }
    }
}

impl Terms {
    /// The terms of an identifier's words and, if it has several, last of all that of the whole.
    pub fn of(&mut self, identifier: &str) -> &[Term] {
        if !self.known.contains_key(identifier) {
            let terms = words(identifier).iter().map(|word| self.of_word(word)).collect();
            self.known.insert(identifier.into(), terms);
        }
        &self.known[identifier]
    }

    /// The terms of a text, in order and with repeats.
    pub fn in_text(&mut self, text: &str) -> Vec<Term> {
        let mut terms = Vec::new();
        identifiers(text).for_each(|(_, identifier)| terms.extend(self.of(identifier)));
        terms
    }

    pub(crate) fn of_word(&self, word: &str) -> Term {
        crc32fast::hash(self.stem(word).as_bytes())
    }

    /// What all words start with that have the term of `word`, which is not empty.
    pub(crate) fn opening(&self, word: &str) -> Vec<u8> {
        // A stem is the start of its word, but for its last two letters at most.
        let stem = self.stem(word);
        stem.as_bytes()[..stem.len().saturating_sub(2).max(1)].to_vec()
    }

    fn stem<'w>(&self, word: &'w str) -> Cow<'w, str> {
        // The stemmer's work is quadratic, and words that are not ASCII may have any length.
        if word.len() > MAX_IDENTIFIER { word.into() } else { self.stemmer.stem(word) }
    }
}

/// A hash of some identifiers in a row, whatever their ASCII case.
pub(super) fn phrase(identifiers: &[&str]) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    for byte in identifiers.iter().flat_map(|identifier| identifier.bytes().chain([b' '])) {
        hasher.write_u8(byte.to_ascii_lowercase());
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_come_apart_into_words() {
        for (identifier, expected) in [
            ("parseHTTPHeader", "parse http header parsehttpheader"),
            ("__init__", "init"),
            ("MAX_URLs", "max urls maxurls"),
            ("utf8", "utf utf8"),
            ("größeÄndern", "größe ändern größeändern"),
            ("接続", "接 続 接続"),
        ] {
            assert_eq!(words(identifier).join(" "), expected);
        }
    }

    #[test]
    fn every_word_starts_with_the_opening_of_its_term() {
        let terms = Terms::default();
        let odd = ["dying", "skies", "sensibility", "hoping", "ugly", "relational", "yes", "größe"];
        let captured = squeeze_corpora::captures().flat_map(|capture| {
            let text = String::from_utf8_lossy(capture.output);
            Vec::from_iter(identifiers(&text).flat_map(|(_, identifier)| words(identifier)))
        });
        for word in rustc_hash::FxHashSet::from_iter(captured.chain(odd.map(String::from))) {
            assert!(word.as_bytes().starts_with(&terms.opening(&word)), "{word}");
        }
    }

    #[test]
    fn spellings_and_endings_share_their_terms() {
        let mut terms = Terms::default();
        assert_eq!(terms.in_text("validate_headers"), terms.in_text("ValidateHeaders"));
        assert_eq!(terms.in_text("validates headers"), terms.in_text("validation, header"));
        assert_ne!(terms.in_text("header"), terms.in_text("footer"));
    }
}
