//! Word lists: what single words mean in a log or in a question.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::matcher::Matcher;

/// What a word of a log says about its line's template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LogRole {
    /// Nothing, as if it were not listed.
    Plain,
    /// It is a severity or a result.
    Outcome,
    /// It is an outcome that can be counted.
    Tally,
    /// It is a severity's letter, alone or before four digits at the start of a line.
    LevelLetter,
    /// It has a status within the next two words.
    BeforeStatus,
    /// It has a target and then a status after it.
    Request,
    /// It has a name after it.
    BeforeName,
    /// It is a key whose value is the message.
    BeforeMessage,
    /// It always varies.
    Value,
    /// It belongs to the value before it.
    Unit,
    /// It is a participle, such as `opened`.
    State,
}

/// What a word does in a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum QuestionRole {
    /// It is not looked for.
    Filler,
    /// It asks for a failure.
    Failure,
    /// It tells between answers, but need not stand in one.
    Hint,
    /// It is what the question is about, as is any word that is not listed.
    Subject,
}

/// What a list says of a word in a question.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QuestionWord {
    /// What it does.
    pub role: QuestionRole,
    /// The name that it shares with its synonyms.
    pub meaning: Option<String>,
}

/// What a word says of values, in a question or in output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ValueRole {
    /// It asks for the greatest.
    Most,
    /// It asks for the least.
    Least,
    /// It asks for the earliest.
    First,
    /// It asks for the latest.
    Last,
    /// It asks for those above the value that follows.
    Above,
    /// It asks for those below it.
    Below,
    /// The same as `above`, with the value itself.
    AtLeast,
    /// The same as `below`, with the value itself. It also ends a range.
    AtMost,
    /// It takes in the value before it, and those above.
    OrMore,
    /// It takes in the value before it, and those below.
    OrLess,
    /// It starts a range.
    From,
    /// It asks for the date or time that follows.
    During,
    /// It is a unit, and is looked up with `#` before it. Its value is in bytes or seconds.
    Unit,
    /// It is a month.
    Month,
    /// It is a number.
    Number,
    /// It is yes, with the value 1, or no.
    Truth,
    /// It is a class of statuses, with their first digit as its value.
    Status,
    /// It names a column or key of its measure.
    Name,
    /// It names a row that adds up the others.
    Total,
}

impl ValueRole {
    /// Whether such a word stands for a number.
    pub fn has_value(self) -> bool {
        matches!(self, Self::Unit | Self::Month | Self::Number | Self::Truth | Self::Status)
    }
}

/// What a value measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// Bytes.
    Size,
    /// How long something took.
    Duration,
    /// How long ago it was.
    Age,
    /// A date or a time of day. As a unit's measure, the hours that it adds.
    Time,
    /// A share of a hundred.
    Percent,
    /// A price or a sum.
    Money,
    /// How many there are.
    Count,
    /// The status of a response.
    Status,
    /// A number that only names something.
    Identifier,
}

/// What a list says of a word about values.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ValueWord {
    /// What it does.
    pub role: ValueRole,
    /// What sort of value it is about, if it says.
    pub measure: Option<Measure>,
    /// The number that it stands for.
    pub value: f64,
}

/// Patterns that compete for a word; the first declared wins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WordList<T> {
    /// An index into the library's matchers; absent if the list is empty.
    pub matcher: Option<usize>,
    /// Per pattern, what the list says of its words.
    pub senses: Vec<T>,
}

/// A word list with its matcher.
pub struct WordListRef<'a, T> {
    matcher: &'a Matcher,
    senses: &'a [T],
}

impl<T> WordList<T> {
    /// The list with the `matchers` of its library, unless it is empty.
    pub(crate) fn with<'a>(&'a self, matchers: &'a [Matcher]) -> Option<WordListRef<'a, T>> {
        Some(WordListRef { matcher: &matchers[self.matcher?], senses: &self.senses })
    }
}

impl<'a, T> WordListRef<'a, T> {
    /// What the list says of `word`.
    #[inline]
    pub fn look_up(self, word: &[u8]) -> Option<&'a T> {
        self.matcher.first(word).map(|hit| &self.senses[hit.pattern])
    }
}

impl<T> Clone for WordListRef<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for WordListRef<'_, T> {}
