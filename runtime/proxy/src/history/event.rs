//! What was decided about a text. An event holds none of the text, and no argument or path.

use std::path::Path;

use squeeze_engine::{Id, Kind};
use squeeze_stats::{Size, Source, What};

/// One decision.
#[derive(Clone, Debug)]
pub struct Event {
    /// The name of the tool; empty if the request does not give it.
    pub tool: String,
    /// What became of the text.
    pub outcome: Outcome,
    /// What the text was taken for, if it was read.
    pub kind: Option<Kind>,
    /// The rules that understood it.
    pub rules: Vec<String>,
    /// The program that printed it, if no rule is for that.
    pub program: Option<String>,
    /// The stored original, if something was left out or asked back.
    pub id: Option<Id>,
    /// Its o200k_base tokens as it came or, for a text that aged, as it was sent until now.
    pub tokens_in: usize,
    /// Its tokens as it is sent.
    pub tokens_out: usize,
    /// Its bytes as it came, less the white space at its end.
    pub bytes_in: usize,
    /// The same as it is sent.
    pub bytes_out: usize,
    /// Whether a secret was masked.
    pub is_masked: bool,
    /// Only in a dry run, which has no ledger: a number that the same result has in a retry.
    pub dry_key: Option<u128>,
}

impl Event {
    /// What the statistics record of it. What squeeze shrank before was recorded then.
    pub fn for_journal(&self, project: Option<&Path>) -> Option<squeeze_stats::Event> {
        let size = |bytes: usize, tokens: usize| Size {
            bytes: bytes as u64,
            tokens: tokens as u64,
            ..Size::default()
        };
        let (before, after) =
            (size(self.bytes_in, self.tokens_in), size(self.bytes_out, self.tokens_out));
        // An agent's empty header, or its note to the model after a result, is not another result.
        if self.bytes_in == 0 || (self.tool.is_empty() && before == after) {
            return None;
        }
        let event = match self.outcome {
            Outcome::AlreadyShrunk => return None,
            Outcome::Expanded => {
                squeeze_stats::Event::expansion(Source::Proxy, self.id.clone()?, after)
            }
            outcome => squeeze_stats::Event {
                what: if outcome == Outcome::Aged { What::Aged } else { What::Result },
                kind: self.kind,
                rules: self.rules.clone(),
                program: self.program.clone(),
                id: self.id.clone(),
                ..squeeze_stats::Event::result(Source::Proxy, before, after)
            },
        };
        // The expansion of what a hook or `run` left out is real, even beside a dry run.
        let dry_run = self.dry_key.is_some() && event.what != What::Expansion;
        Some(squeeze_stats::Event { tool: self.tool.clone(), dry_run, ..event }.in_project(project))
    }
}

/// What became of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
