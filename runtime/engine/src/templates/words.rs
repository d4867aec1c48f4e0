//! What a word means for a template, according to the rules.

use std::hash::Hasher;

use rustc_hash::FxHasher;
use squeeze_ruleset::{LogRole, RuleSet, WordListRef};

/// How many recent words are remembered, since logs repeat themselves.
const REMEMBERED: usize = 8192;
/// A shorter run of letters inside a longer word spells an outcome only by chance.
const MIN_INNER_OUTCOME: usize = 4;

/// What a word is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Word {
    #[default]
    Plain,
    /// Letters joined by dots, dashes or the like, or in single quotes.
    Compound,
    /// A participle, such as `opened`.
    State,
    /// A severity or a result.
    Outcome,
    /// An outcome that can be counted, such as `errors`.
    Tally,
    /// A value with an outcome inside, such as `job_7_failed`, by the hash of that outcome.
    ValueWithOutcome(u32),
    BeforeStatus,
    /// A value that a status follows, such as `HTTP/1.1`.
    ValueBeforeStatus,
    Request,
    BeforeName,
    BeforeMessage,
    Unit,
    Value,
    Number,
    Zero,
    ErrorStatus,
}

pub(super) fn hash_of(bytes: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish()
}

pub(super) struct Words<'r> {
    rules: &'r RuleSet,
    roles: Option<WordListRef<'r, LogRole>>,
    recent: Vec<(u64, Word)>,
}

impl<'r> Words<'r> {
    pub fn new(rules: &'r RuleSet) -> Self {
        Self { rules, roles: rules.log_words(), recent: vec![Default::default(); REMEMBERED] }
    }

    /// The hash and the meaning of a word.
    #[inline]
    pub fn look_up(&mut self, word: &[u8]) -> (u64, Word) {
        let hash = hash_of(word);
        let slot = hash as usize % REMEMBERED;
        if self.recent[slot].0 != hash {
            self.recent[slot] = (hash, self.meaning(word));
        }
        self.recent[slot]
    }

    /// Whether a line opens with a severity's letter and then digits, as in `E0102 15:04:05`.
    pub fn opens_with_level(&self, line: &[u8]) -> bool {
        matches!(line, [b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b' ', ..])
            && self.role(&line[..1]) == Some(LogRole::LevelLetter)
    }

    fn role(&self, letters: &[u8]) -> Option<LogRole> {
        self.roles?.look_up(letters).copied()
    }

    fn meaning(&self, word: &[u8]) -> Word {
        let is_quoted = matches!(word, [b'\'' | b'`', _, .., b'\'' | b'`']);
        let end = word.iter().rposition(|it| !b".!?'".contains(it)).map_or(0, |last| last + 1);
        let word = &word[..end];
        let unquoted = word.strip_prefix(b"'").unwrap_or(word);
        if matches!(unquoted, [b'/' | b'\\', _, ..] | [b'.' | b'~', b'/', ..]) {
            return Word::Value;
        }
        let mut variable = None;
        self.rules.variables_of(word, |name, range| {
            variable = Some(match name {
                _ if range.len() < word.len() => Word::Value,
                "zero" => Word::Zero,
                "error-status" => Word::ErrorStatus,
                "number" => Word::Number,
                _ => Word::Value,
            });
        });
        match variable {
            None if word.iter().all(u8::is_ascii_alphabetic) => self.meaning_of_letters(word),
            None => match self.role(unquoted) {
                Some(LogRole::Value) => self.meaning_of_parts(word, true),
                Some(LogRole::Unit) => Word::Unit,
                _ => match self.meaning_of_parts(word, false) {
                    Word::Plain if is_quoted => Word::Compound,
                    meaning => meaning,
                },
            },
            Some(Word::Value) => self.meaning_of_parts(word, true),
            Some(number) => number,
        }
    }

    fn meaning_of_letters(&self, letters: &[u8]) -> Word {
        match self.role(letters) {
            Some(LogRole::Outcome | LogRole::LevelLetter) => Word::Outcome,
            Some(LogRole::Tally) => Word::Tally,
            Some(LogRole::BeforeStatus) => Word::BeforeStatus,
            Some(LogRole::Request) => Word::Request,
            Some(LogRole::BeforeName) => Word::BeforeName,
            Some(LogRole::BeforeMessage) => Word::BeforeMessage,
            Some(LogRole::Value) => Word::Value,
            Some(LogRole::Unit) => Word::Unit,
            Some(LogRole::State) => Word::State,
            Some(LogRole::Plain) | None => Word::Plain,
        }
    }

    fn meaning_of_parts(&self, word: &[u8], varies: bool) -> Word {
        let is_compound = parts(word).nth(1).is_some();
        let mut meaning = match (varies, is_compound) {
            (true, _) => Word::Value,
            (false, true) => Word::Compound,
            (false, false) => Word::Plain,
        };
        // Before its last dot, a name says where something is: `info.example.com`, `app.error.Page`.
        let name =
            word.rsplit(|&it| it == b'.').find(|it| parts(it).next().is_some()).unwrap_or(word);
        for part in
            parts(name).filter(|it| it.len() >= MIN_INNER_OUTCOME || !(varies || is_compound))
        {
            meaning = match self.meaning_of_letters(part) {
                Word::Outcome | Word::Tally if varies => {
                    return Word::ValueWithOutcome(hash_of(part) as u32);
                }
                Word::Outcome | Word::Tally => return Word::Outcome,
                Word::BeforeStatus if varies => Word::ValueBeforeStatus,
                Word::BeforeStatus => Word::BeforeStatus,
                _ => meaning,
            };
        }
        meaning
    }
}

/// The runs of letters in a word.
fn parts(word: &[u8]) -> impl Iterator<Item = &[u8]> {
    word.split(|it| !it.is_ascii_alphabetic()).filter(|it| !it.is_empty())
}
