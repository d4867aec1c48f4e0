//! What the rules say of a word that tells of values.

use squeeze_ruleset::{RuleSet, ValueRole, ValueWord, WordListRef};

/// No listed word is longer.
const MAX_WORD: usize = 31;

#[derive(Clone, Copy)]
pub(crate) struct ValueWords<'r>(Option<WordListRef<'r, ValueWord>>);

impl<'r> ValueWords<'r> {
    pub fn of(rules: &'r RuleSet) -> Self {
        Self(rules.value_words())
    }

    fn look_up(self, before: &[u8], word: &str, folds_case: bool) -> Option<ValueWord> {
        let (mut buffer, len) = ([0; MAX_WORD + 1], before.len() + word.len());
        let text = buffer.get_mut(..len)?;
        text[..before.len()].copy_from_slice(before);
        text[before.len()..].copy_from_slice(word.as_bytes());
        if folds_case {
            text.make_ascii_lowercase();
        }
        self.0?.look_up(text).copied()
    }

    pub fn word(self, word: &str) -> Option<ValueWord> {
        self.look_up(b"", word, true)
    }

    pub fn with_role(self, word: &str, role: ValueRole) -> Option<ValueWord> {
        self.word(word).filter(|listed| listed.role == role)
    }

    /// A letter alone keeps its case, since `5m` is a time and `5M` a size.
    pub fn unit(self, word: &str) -> Option<ValueWord> {
        self.look_up(b"#", word, word.len() > 1)
    }
}
