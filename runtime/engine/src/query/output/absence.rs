//! When a question may be answered with nothing.
//!
//! That its words are missing shows nothing, since the output may say the same in others. It takes
//! a name that is nowhere, or a condition on values that no row meets.

use std::fmt;

use bstr::ByteSlice;

/// A longer text is no name, and would not fit in the least budget.
const MAX_LITERAL: usize = 48;
/// A longer query is a report, whose names need not all be there.
const MAX_QUESTION: usize = 300;
/// The fewest digits of a number that names something.
const MIN_DIGITS: usize = 4;

/// Why nothing answers a question. It displays as a marker says it.
#[derive(Clone, Debug)]
pub(crate) enum Absence {
    Literal(String),
    Condition,
}

impl fmt::Display for Absence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(literal) => write!(f, "`{literal}` is not in the output"),
            Self::Condition => f.write_str("no row meets the condition"),
        }
    }
}

/// The quoted texts of a question, and its words that are written as only a name is. `is_taken`
/// tells the offsets of words that have been read otherwise.
pub(super) fn literals(question: &str, is_taken: impl Fn(usize) -> bool) -> Vec<String> {
    if question.len() > MAX_QUESTION {
        return Vec::new();
    }
    let quoted = ['"', '`'].into_iter().flat_map(|mark| {
        let parts = question.split(mark).count();
        question.split(mark).take(parts - 1).skip(1).step_by(2)
    });
    let words = question.split_whitespace().filter_map(|word| {
        let bare = word
            .trim_end_matches(['?', '!', '.', ',', ':', ';', ')'])
            .trim_start_matches(['(', '#', '$', '€', '£']);
        let in_quotes = bare.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        let offset = bare.as_ptr().addr() - question.as_ptr().addr();
        in_quotes.or((is_name(bare) && !is_taken(offset)).then_some(bare))
    });
    let fits = |literal: &&str| {
        let is_plain = |character: char| !character.is_control() && !"[]`\"".contains(character);
        (1..=MAX_LITERAL).contains(&literal.len()) && literal.chars().all(is_plain)
    };
    quoted.chain(words).filter(fits).map(str::to_owned).collect()
}

fn is_name(word: &str) -> bool {
    let bytes = word.as_bytes();
    let has_hump = bytes.windows(3).any(|three| {
        three[0].is_ascii_lowercase()
            && three[1].is_ascii_uppercase()
            && three[2].is_ascii_lowercase()
    });
    let has_extension = word.rsplit_once('.').is_some_and(|(stem, end)| {
        stem.len() > 1 && end.len() > 1 && end.starts_with(char::is_alphabetic)
    });
    let digits = bytes.iter().filter(|byte| byte.is_ascii_digit()).count();
    let is_numbered = digits >= MIN_DIGITS
        || word.contains("::")
        || (digits > 0
            && word.starts_with(char::is_alphabetic)
            && word.contains('-')
            && !word.starts_with("non"));
    word.contains('_') || word.starts_with('/') || has_hump || has_extension || is_numbered
}

/// The first of `literals` that `text` lacks, in any ASCII case.
pub(super) fn missing(literals: &[String], text: &[u8]) -> Option<Absence> {
    let text = (!literals.is_empty()).then(|| text.to_ascii_lowercase())?;
    let lacks = |literal: &&String| !text.contains_str(literal.to_ascii_lowercase());
    literals.iter().find(lacks).cloned().map(Absence::Literal)
}
