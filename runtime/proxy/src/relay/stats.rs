//! Counts since the proxy started. They hold nothing of any request.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;

use crate::history::{Account, Outcome};

/// Counts of requests, and of the results that were new in them.
#[derive(Clone, Default, Serialize)]
pub(super) struct Counts {
    pub requests: u64,
    pub errors: u64,
    pub results: u64,
    pub results_shrunk: u64,
    pub results_masked: u64,
    pub tokens_in: u64,
    pub tokens_out: u64,
    #[serde(skip)]
    pub rewrite_seconds: f64,
}

impl Counts {
    pub fn add<'a>(&mut self, events: impl IntoIterator<Item = &'a Account>) {
        for event in events {
            self.results += 1;
            self.results_shrunk += u64::from(event.outcome == Outcome::Shrunk);
            self.results_masked += u64::from(event.has_secret);
            self.tokens_in += event.saving.before.tokens;
            self.tokens_out += event.saving.after.tokens;
        }
    }
}

#[derive(Default)]
pub(super) struct Stats(Mutex<Counts>);

impl Stats {
    pub fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A line about what one request saved, if it saved anything.
pub(super) fn saving(events: &[Account], dry_run: bool) -> Option<String> {
    let mut counts = Counts::default();
    counts.add(events);
    let Counts { results_shrunk: shrunk, tokens_in, tokens_out, .. } = counts;
    let verb = if dry_run { "would shrink" } else { "shrank" };
    let noun = if shrunk == 1 { "result" } else { "results" };
    (shrunk > 0).then(|| format!("{verb} {shrunk} {noun}: {tokens_in} -> {tokens_out} tokens"))
}
