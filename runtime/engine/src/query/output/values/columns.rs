//! Telling a table's header, and which of its columns a value stands in.

use std::ops::Range;

use super::amounts::amounts;
use super::words::ValueWords;

/// A column's name is no longer than this.
const MAX_NAME: usize = 32;
const DELIMITERS: [char; 5] = ['|', '│', '\t', ',', ';'];

/// The header of a table.
pub(super) struct Columns {
    /// The index of its line.
    pub line: usize,
    delimiter: Option<char>,
    /// Each name, with the characters that it stands over.
    names: Vec<(Range<usize>, String)>,
}

/// Whether a line only draws a table's border.
pub(super) fn is_rule(text: &str) -> bool {
    text.chars().count() > 2
        && !text.contains(char::is_alphanumeric)
        && text.contains(['-', '=', '─'])
}

/// The bytes of each part of `text` between delimiters that stand outside quotes.
fn split(text: &str, is_delimiter: impl Fn(char) -> bool) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for (at, character) in text.char_indices() {
        is_quoted ^= character == '"';
        if !is_quoted && is_delimiter(character) {
            parts.push(start..at);
            start = at + character.len_utf8();
        }
    }
    parts.push(start..text.len());
    parts
}

/// The bytes of each word of a line. A quoted text is one word.
pub(super) fn words_of(text: &str) -> Vec<Range<usize>> {
    let mut words = split(text, char::is_whitespace);
    words.retain(|word| !word.is_empty());
    words
}

fn characters(text: &str, bytes: &Range<usize>) -> Range<usize> {
    let start = text[..bytes.start].chars().count();
    start..start + text[bytes.clone()].chars().count()
}

impl Columns {
    /// The header that `text` is, if it looks like one. `opens` says that nothing but a border
    /// stands above it, and `next` is the line below.
    pub fn of(
        words: ValueWords<'_>,
        line: usize,
        text: &str,
        opens: bool,
        next: &str,
    ) -> Option<Self> {
        let is_shouted = || !text.contains(char::is_lowercase) && text.contains("  ");
        if is_rule(text) || !(opens || is_rule(next) || is_shouted()) {
            return None;
        }
        let delimiter = DELIMITERS.into_iter().find(|&mark| text.contains(mark));
        let parts = match delimiter {
            Some(delimiter) => split(text, |character| character == delimiter),
            None => words_of(text),
        };
        let is_name = |part: &Range<usize>| {
            text[part.clone()].trim().len() <= MAX_NAME && !text[part.clone()].contains([':', '='])
        };
        let is_spaced = delimiter.is_some_and(|mark| next.contains(mark) || is_rule(next))
            || text.trim().contains("  ");
        if parts.len() < 2
            || !is_spaced
            || !parts.iter().all(is_name)
            || !amounts(words, text).is_empty()
        {
            return None;
        }
        let name =
            |part: &Range<usize>| (characters(text, part), text[part.clone()].trim().to_owned());
        Some(Self { line, delimiter, names: parts.iter().map(name).collect() })
    }

    /// The cells of a row, each with the index of its column. They are `None` where spaces part
    /// them, since a value may then be several words.
    pub fn cells(&self, text: &str) -> Option<Vec<Range<usize>>> {
        self.delimiter.map(|delimiter| split(text, |character| character == delimiter))
    }

    /// The column of the value at `bytes` of a row with these `words`.
    pub fn over(&self, text: &str, words: &[Range<usize>], bytes: &Range<usize>) -> Option<usize> {
        if words.len() == self.names.len() {
            return words.iter().position(|word| word.end > bytes.start);
        }
        let own = characters(text, bytes);
        let overlap = |name: &Range<usize>| {
            name.end.min(own.end) as isize - name.start.max(own.start) as isize
        };
        let best = self
            .names
            .iter()
            .enumerate()
            .rev()
            .max_by_key(|(_, (name, _))| overlap(name).min(1))?;
        (overlap(&best.1.0) >= -1).then_some(best.0)
    }

    pub fn name(&self, column: usize) -> Option<&str> {
        self.names.get(column).map(|(_, name)| name.as_str())
    }
}
