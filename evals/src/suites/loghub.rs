//! How well mined templates agree with labelled ones.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use squeeze_engine::templates::{Detail, mine};
use squeeze_ruleset::RuleSet;

use crate::corpus::{Ids, read_records};
use crate::results::{CaseResult, Metric, Role, SUBJECT, SuiteResult};
use crate::upstream::is_unseen;

pub(super) const NAME: &str = "loghub";
const OF_MESSAGES: Metric = Metric::new("grouping accuracy", Role::Quality);
const OF_LINES: Metric = Metric::new("grouping accuracy, with headers", Role::Quality);

/// One system's log.
#[derive(Deserialize)]
struct Log {
    id: String,
    text: String,
    /// Each line without its header.
    messages: Vec<String>,
    /// The labelled template of each.
    events: Vec<String>,
}

pub(super) fn score(path: &Path, rules: &RuleSet) -> Result<SuiteResult> {
    let mut ids = Ids::default();
    let cases = read_records(path, |log: Log, _| {
        ids.add(&log.id)?;
        ensure!(!log.events.is_empty(), "field `events`: it is empty");
        let mut case = CaseResult::new(&log.id, &log.id, is_unseen(NAME, &log.id));
        let messages = log.messages.join("\n") + "\n";
        for (metric, field, text) in
            [(OF_MESSAGES, "messages", &messages), (OF_LINES, "text", &log.text)]
        {
            let mined = mine(rules, text.as_bytes(), Detail::Lines)?.lines;
            let (lines, events) = (mined.len(), log.events.len());
            ensure!(lines == events, "field `{field}`: {lines} lines for {events} events");
            case.record(SUBJECT, metric, grouping_accuracy(&mined, &log.events));
        }
        Ok(case)
    })?;
    ensure!(!cases.is_empty(), "there is no log in {}", path.display());
    Ok(SuiteResult::new(NAME, cases))
}

/// The share of lines whose mined group has exactly the members of their labelled one.
fn grouping_accuracy(mined: &[u32], labelled: &[String]) -> f64 {
    let (mut by_id, mut by_label, mut by_both) = (HashMap::new(), HashMap::new(), HashMap::new());
    for (id, label) in mined.iter().zip(labelled) {
        *by_id.entry(id).or_insert(0_usize) += 1;
        *by_label.entry(label).or_insert(0) += 1;
        *by_both.entry((id, label)).or_insert(0) += 1;
    }
    let exact =
        by_both.iter().filter(|((id, label), n)| by_id[id] == **n && by_label[label] == **n);
    exact.map(|it| it.1).sum::<usize>() as f64 / labelled.len() as f64
}
