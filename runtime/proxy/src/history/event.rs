//! What was decided about a text. An event holds none of the text, and no command or path.

use serde::Serialize;
use squeeze_engine::{Id, Kind};

/// One decision.
#[derive(Clone, Debug, Serialize)]
pub struct Event {
    /// The name of the tool; empty if the request does not give it.
    pub tool: String,
    /// What became of the text.
    pub outcome: Outcome,
    /// What the text was taken for, if it was read.
    pub kind: Option<Kind>,
    /// The rules that understood it.
    pub rules: Vec<String>,
    /// The stored original, if something was left out.
    pub id: Option<Id>,
    /// Its o200k_base tokens as it came or, for a text that aged, as it was sent until now.
    pub tokens_in: usize,
    /// Its tokens as it is sent.
    pub tokens_out: usize,
    /// How many runs of lines point backward.
    pub pointers: usize,
    /// Whether a secret was masked.
    pub is_masked: bool,
    /// Whether this is only what would have happened.
    pub is_dry_run: bool,
}

/// What became of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It is sent in fewer tokens.
    Shrunk,
    /// It had nothing to lose.
    Whole,
    /// A setting or a comment spares it.
    Skipped,
    /// It holds a marker of squeeze's.
    AlreadyShrunk,
    /// It is what the model asked to have back.
    Expanded,
    /// It grew old, and was shrunk further.
    Aged,
    /// It goes whole, because shrinking it or recording that failed.
    Failed,
}
