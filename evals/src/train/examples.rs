//! Turning a labelled case into rows to fit on.

use std::collections::BTreeSet;

use anyhow::Result;
use squeeze_engine::{Engine, Kind, Options};

use super::random::Random;
use crate::corpus::Case;
use crate::metrics::{is_exception, key, short_test_name};

/// Every line this close to the failure or to the end is kept: they are the hard ones.
const CLOSE: usize = 25;
/// About how many of a case's other lines are kept, each standing for those that are not.
const SAMPLED: usize = 150;
/// About how many lines of a long failure are kept.
const SAMPLED_GOLD: usize = 60;

/// What a case counts that only names its failed tests: its lines are guessed, and scattered.
const BY_NAMES: f32 = 0.25;

/// The sampled rows of one case.
pub(super) struct Example {
    pub group: String,
    /// What it counts beside other cases.
    pub weight: f32,
    /// Per feature, its value in each row.
    pub columns: Vec<Vec<u8>>,
    /// Each row's share of the failure; they add up to 1.
    pub targets: Vec<f32>,
    /// How many lines each row stands for.
    pub weights: Vec<f32>,
}

impl Example {
    /// `None` if no line of the failure is among those that the ranker scores.
    pub fn of(engine: &Engine<'_>, case: &Case) -> Result<Option<Self>> {
        let table = engine.features(case.text.as_bytes(), &options_for(case))?;
        let failure = failure_lines(case);
        let is_gold: Vec<bool> =
            table.lines.iter().map(|&number| failure.contains(&(number as usize))).collect();
        let (rows, golds) = (is_gold.len(), is_gold.iter().filter(|&&gold| gold).count());
        let mut random = Random::new(rows as u64);
        let mut kept = Vec::new();
        for at in 0..rows {
            let nearby = &is_gold[at.saturating_sub(CLOSE)..rows.min(at + CLOSE)];
            let one_in = match is_gold[at] {
                true => golds.div_ceil(SAMPLED_GOLD),
                false if nearby.contains(&true) || at + CLOSE >= rows => 1,
                false if at + 12 * CLOSE >= rows => rows.div_ceil(SAMPLED).min(3),
                false => rows.div_ceil(SAMPLED),
            };
            kept.extend((random.below(one_in) == 0).then_some((at, one_in as f32)));
        }
        let total: f32 =
            kept.iter().filter(|&&(row, _)| is_gold[row]).map(|&(_, weight)| weight).sum();
        let sampled = |column: &Vec<u8>| kept.iter().map(|&(row, _)| column[row]).collect();
        Ok((total > 0.0).then(|| Self {
            group: case.group.clone(),
            weight: if case.gold.is_empty() { BY_NAMES } else { 1.0 },
            columns: table.columns.iter().map(sampled).collect(),
            targets: kept
                .iter()
                .map(|&(row, weight)| if is_gold[row] { weight / total } else { 0.0 })
                .collect(),
            weights: kept.iter().map(|&(_, weight)| weight).collect(),
        }))
    }
}

/// How a case is read for fitting.
pub(super) fn options_for(case: &Case) -> Options {
    Options { command: case.command.clone(), kind: Some(Kind::Log), ..Options::default() }
}

/// The numbers of the lines to learn: the labelled ones or, where a case only names its failed
/// tests, the exceptions and the lines that report those tests.
pub(super) fn failure_lines(case: &Case) -> BTreeSet<usize> {
    let labelled = |number| {
        case.gold.iter().chain(&case.gold_alternatives).any(|range| range.contains(&number))
    };
    let reports_test = |line: &str| {
        ["FAIL", "ERROR", "___"].iter().any(|word| line.contains(word))
            && case.failed_tests.iter().any(|test| line.contains(short_test_name(test)))
    };
    let is_failure = |number, line| match case.gold.is_empty() {
        true => is_exception(line) || reports_test(line),
        false => labelled(number) && !key(line).is_empty(),
    };
    let lines = (1..).zip(case.text.split('\n'));
    lines.filter(|&(number, line)| is_failure(number, line)).map(|(number, _)| number).collect()
}
