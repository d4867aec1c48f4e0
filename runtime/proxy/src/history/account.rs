//! What was decided about a text. An account holds none of the text, and no argument or path.

use std::collections::BTreeSet;
use std::path::Path;

use squeeze_shrinker::Outcome;
use squeeze_state::{Event, Source, What};

/// One decision.
#[derive(Clone, Debug)]
pub struct Account {
    /// What became of the text.
    pub outcome: Outcome,
    /// Whether a secret was masked.
    pub has_secret: bool,
    /// Only in a dry run, which has no ledger: a number that the same result has in a retry.
    pub dry_key: Option<u128>,
    /// Its sizes and rules. A text that aged is compared with how it was sent until now.
    pub saving: Event,
}

impl Account {
    /// What the statistics record of it. What squeeze shrank before was recorded then.
    pub fn for_journal(&self, project: Option<&Path>) -> Option<Event> {
        let Event { before, after, tool, id, .. } = &self.saving;
        // An agent's empty header, or its note to the model after a result, is not another result.
        if after.bytes == 0 || (tool.is_empty() && before == after) {
            return None;
        }
        let event = match self.outcome {
            Outcome::AlreadyShrunk => return None,
            Outcome::Expanded => Event::expansion(Source::Proxy, id.clone()?, *after),
            _ => self.saving.clone(),
        };
        // The expansion of what a hook or `run` left out is real, even beside a dry run.
        let dry_run = self.dry_key.is_some() && event.what != What::Expansion;
        Some(Event { tool: tool.clone(), dry_run, ..event }.in_project(project))
    }
}

/// What the rewriting of one request has to tell.
#[derive(Default)]
pub(super) struct Findings {
    /// As [`super::Rewritten::must_wait`].
    pub must_wait: bool,
    pub events: Vec<Account>,
    pub problems: BTreeSet<String>,
}
