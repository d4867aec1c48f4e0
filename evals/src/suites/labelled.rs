//! Scoring a suite of labelled outputs, in parallel.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::Settings;
use super::trial::Trial;
use crate::corpus::{Case, FILES, QUESTIONS, Suite};
use crate::excerpt::telling_lines;
use crate::progress;
use crate::results::{CaseResult, Excerpt, Role, SUBJECT, SuiteResult};
use crate::systems::run_squeeze;

/// The question of a case that has none of its own.
pub const FAILURE_QUERY: &str = "why did the build fail";

const WORST_CASES: usize = 5;

/// What a suite's labels ask of a filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// To keep the gold lines.
    Lines,
    /// To name the failed tests, and keep their exceptions.
    Tests,
    /// To find the gold lines of a source file within a tenth of its tokens.
    Files,
    /// To print the gold lines and no others, given a question and no budget.
    Questions,
}

impl Task {
    /// The task of a suite.
    pub fn of(suite: &Suite) -> Self {
        if suite.name == FILES {
            Self::Files
        } else if QUESTIONS.contains(&suite.name.as_str()) {
            Self::Questions
        } else if suite.cases.iter().any(|case| !case.failed_tests.is_empty()) {
            Self::Tests
        } else {
            Self::Lines
        }
    }
}

/// Scores every system on every case, with a progress bar if standard error is a terminal.
pub fn score_cases(
    suite: &Suite,
    is_held_out: &(dyn Fn(&str) -> bool + Sync),
    settings: Settings<'_>,
) -> Result<SuiteResult> {
    let task = Task::of(suite);
    let progress = progress::bar(&suite.name, suite.cases.len());
    let score = |case: &Case| {
        let result = Trial::new(case, task, settings).run();
        progress.inc(1);
        let result = result.with_context(|| format!("cannot score {}", case.id))?;
        Ok(CaseResult { is_held_out: is_held_out(&case.group), ..result })
    };
    // Sizes differ a thousandfold, so cases are handed out one by one.
    let cases = suite.cases.par_iter().with_max_len(1).map(score).collect::<Result<_>>()?;
    let mut result = SuiteResult::new(&suite.name, cases);
    if settings.for_page {
        result.worst = worst_cases(suite, task, &result, settings)?;
    }
    Ok(result)
}

/// The cases that did worst by the suite's first metric of quality. Held-out ones stay unread.
fn worst_cases(
    suite: &Suite,
    task: Task,
    result: &SuiteResult,
    settings: Settings<'_>,
) -> Result<Vec<Excerpt>> {
    let Some(metric) = result.metrics().into_iter().find(|it| it.role == Role::Quality) else {
        return Ok(Vec::new());
    };
    let open = suite.cases.iter().zip(&result.cases).filter(|(_, it)| !it.is_held_out);
    let scored = open.filter_map(|(case, it)| Some((case, it.value(SUBJECT, metric)?)));
    let mut flawed: Vec<(&Case, f64)> = scored.filter(|it| it.1 < 1.0).collect();
    flawed.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut groups = BTreeSet::new();
    flawed.retain(|(case, _)| groups.insert(&case.group));
    let excerpt = |(case, value): (&Case, f64)| {
        let request = Trial::new(case, task, settings).request_for(metric.budget);
        let output = run_squeeze(settings.rules, case, request)?;
        let title = format!("{}: {metric} is {value:.2}", case.id);
        Ok(Excerpt { title, lines: telling_lines(settings.rules, case, &output) })
    };
    flawed.into_iter().take(WORST_CASES).map(excerpt).collect()
}
