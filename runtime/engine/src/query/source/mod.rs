//! The lines of source that a query is about.
//!
//! A line's odds are e to a weighted sum of its features. Those of its definition say how well its
//! words, its name and its class's name match the query, whether a stack frame lies in it, and
//! whether it calls a match or is called by one. Its own say which rare words, names and phrases of
//! the query stand in it or near it, and whether it is a comment. What an issue's author wrote is
//! weighed apart from what they pasted. Tests that share a file with their code match nothing unless
//! the query asks for them. How rare a word is in general
//! comes from its rank in the tokenizer's vocabulary.

mod answer;
mod comments;
mod coverage;
mod definitions;
mod file;
mod lines;
mod outline;
mod places;
mod reread;
mod units;

pub use crate::linear::{Features, place_scores, relative};
pub(crate) use answer::answer;
pub use file::Source;
pub use outline::Definition;
