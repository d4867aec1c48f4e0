//! How well a result keeps what matters in a case.
//!
//! Lines are compared by **key**: drop colour codes, take the last non-blank part after a carriage
//! return, drop a leading timestamp, keep ASCII letters and digits, and cut to 200. A case whose
//! gold has no key is left out of the scores that use gold.
//!
//! - recall at N: with a budget of N: the share of gold lines whose key is part of some output
//!   line, itself reduced to letters and digits.
//! - whole at N: the share of cases whose recall is 1.
//! - query: line precision, recall, F1: with the case's query, or "why did the build fail", and no
//!   `--budget`: the sets of keys of gold and output, markers left out. A case with `"gold": []`
//!   scores 1 for an empty output. Where the input is indented JSON, the output is indented again
//!   first.
//! - query: tokens gone: for the questions: one less the tokens of the result over those of the
//!   input.
//! - answerable: line F1, empty answers: over the cases with a query and gold lines: the same F1,
//!   and how many outputs have nothing but markers.
//! - no answer: empty answers: the same count over those with a query and `"gold": []`.
//! - against: recall at N, line F1: the same with `--against`, for a case that has `passing`.
//! - default: recall, tokens out: with no query and no `--budget`.
//! - tests named at N: on runs with one to ten failed tests: the share whose last name part
//!   (`test_x` of `a.py::C::test_x` or `test_x (m.C)`) is in the output.
//! - exceptions kept at N: on those runs: the recall of the distinct lines that match
//!   `^(E +)?[\w.]+(Error|Exception)\b` before any cleaning.
//! - exceptions located at N: of the kept exception lines, coloured ones too, that have a
//!   traceback: the share whose innermost frame's file name and line number are on one output line.
//! - recall at a tenth: for the suite `swe-files`, with a tenth of the file's tokens (at least 64):
//!   the share of gold lines whose key equals that of an output line.
//! - coverage of outputs: the share of outputs in which a tool's rule understood a line. The
//!   generic signals do not count.
//! - coverage of lines: the share of an output's non-blank lines that a tool's rule understood.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use squeeze_engine::{Budget, MIN_BUDGET};

use crate::corpus::Case;
use crate::results::{Metric, Role};

const KEY_LENGTH: usize = 200;
/// A run with more failed tests than this cannot be expected to name them all in a small budget.
const MAX_FAILED_TESTS: usize = 10;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a fixed pattern")
}

static COLOUR: LazyLock<Regex> = LazyLock::new(|| regex(r"\x1b\[[0-9;?]*[A-Za-z]"));
static TIMESTAMP: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^\x{feff}?\[?[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+Z\]? ?"));
static MARKER: LazyLock<Regex> = LazyLock::new(|| regex(r#"^( *")?\[squeeze"#));
static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| regex(r"^(E +)?[\w.]+(Error|Exception)\b"));

/// A line without colour codes, overwritten text or a leading timestamp. The metrics clean lines
/// themselves, so that a change in the engine cannot move them.
pub fn cleaned(line: &str) -> String {
    let line = COLOUR.replace_all(line, "");
    let last = line.rsplit('\r').find(|part| !part.trim().is_empty()).unwrap_or_default();
    TIMESTAMP.replace(last, "").into_owned()
}

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect()
}

/// What identifies a line, however it was cleaned or padded.
pub fn key(line: &str) -> String {
    let mut key = letters_and_digits(&cleaned(line));
    key.truncate(KEY_LENGTH);
    key
}

/// A result, prepared for asking whether it holds a line.
pub struct Shown {
    /// Its lines as letters and digits, with a newline between them.
    reduced: String,
}

impl Shown {
    /// Prepares a result.
    pub fn new(output: &str) -> Self {
        let lines =
            output.split('\n').map(|line| letters_and_digits(&COLOUR.replace_all(line, "")));
        Self { reduced: lines.collect::<Vec<_>>().join("\n") }
    }

    /// Whether some line holds this key.
    pub fn holds(&self, key: &str) -> bool {
        self.reduced.contains(key)
    }
}

/// The number and key of each gold line that has a key.
pub fn gold_keys(case: &Case) -> Vec<(usize, String)> {
    let last = case.gold.iter().map(|range| *range.end()).max().unwrap_or(0);
    let lines = (1..=last).zip(case.text.split('\n'));
    let gold = lines.filter(|(number, _)| case.gold.iter().any(|range| range.contains(number)));
    gold.map(|(number, line)| (number, key(line))).filter(|(_, key)| !key.is_empty()).collect()
}

pub(crate) fn share<T>(
    items: impl IntoIterator<Item = T>,
    holds: impl Fn(T) -> bool,
) -> Option<f64> {
    let held: Vec<bool> = items.into_iter().map(holds).collect();
    (!held.is_empty()).then(|| held.iter().filter(|&&it| it).count() as f64 / held.len() as f64)
}

/// The share of gold lines that `output` holds; `None` if no gold line has a key.
pub fn recall(case: &Case, output: &str) -> Option<f64> {
    let shown = Shown::new(output);
    share(gold_keys(case), |(_, key)| shown.holds(&key))
}

/// What reports call [`lines_shown`].
pub(crate) const AT_A_TENTH: Metric = Metric::new("recall at a tenth", Role::Quality);

/// The budget under which [`lines_shown`] is measured, for a file of so many tokens.
pub fn a_tenth_of(tokens: usize) -> Budget {
    Budget::Tokens(MIN_BUDGET.max(tokens / 10))
}

/// The share of gold lines whose key is that of a line of `output`. In source code a short line is
/// often part of a longer one, so [`recall`] would flatter.
pub fn lines_shown(case: &Case, output: &str) -> Option<f64> {
    let shown: BTreeSet<String> = output.split('\n').map(key).collect();
    share(gold_keys(case), |(_, key)| shown.contains(&key))
}

/// Precision and recall over sets of keys, with their harmonic mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineScore {
    /// The share of the result's lines that are gold.
    pub precision: f64,
    /// The share of gold lines that are lines of the result.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
    /// Whether the result has nothing but markers.
    pub is_empty: bool,
}

/// `output` with a value to a line, if it and `input` are each one JSON value and `input` has lines.
fn indented_like(input: &str, output: &str) -> Option<String> {
    let parse = |text| serde_json::from_str::<serde_json::Value>(text).ok();
    parse(input).filter(|_| input.trim().contains('\n'))?;
    serde_json::to_string_pretty(&parse(output)?).ok()
}

/// Compares the keys of the gold lines with those of `output`, markers left out.
pub fn line_score(case: &Case, output: &str) -> LineScore {
    let gold: BTreeSet<String> = gold_keys(case).into_iter().map(|(_, key)| key).collect();
    let indented = indented_like(&case.text, output);
    let lines = indented.as_deref().unwrap_or(output).split('\n').filter(|it| !MARKER.is_match(it));
    let shown: BTreeSet<String> = lines.map(key).filter(|key| !key.is_empty()).collect();
    if gold.is_empty() && shown.is_empty() {
        return LineScore { precision: 1.0, recall: 1.0, f1: 1.0, is_empty: true };
    }
    let common = gold.intersection(&shown).count() as f64;
    LineScore {
        precision: common / shown.len().max(1) as f64,
        recall: common / gold.len().max(1) as f64,
        f1: 2.0 * common / (gold.len() + shown.len()) as f64,
        is_empty: shown.is_empty(),
    }
}

/// `test_x` of `a.py::C::test_x` or of `test_x (m.C)`.
pub fn short_test_name(test: &str) -> &str {
    let name = test.split(" (").next().unwrap_or(test);
    name.rsplit("::").next().unwrap_or(name)
}

/// Whether a line, as it stands, reports an exception. One that starts with a colour code does not:
/// the published baselines were measured so.
pub fn is_exception(line: &str) -> bool {
    EXCEPTION.is_match(line)
}

pub(crate) fn is_scored_by_tests(case: &Case) -> bool {
    (1..=MAX_FAILED_TESTS).contains(&case.failed_tests.len())
}

/// The share of the failed tests that `output` names; `None` unless one to ten failed.
pub fn tests_named(case: &Case, output: &str) -> Option<f64> {
    let tests = case.failed_tests.iter().filter(|_| is_scored_by_tests(case));
    share(tests, |test| output.contains(short_test_name(test)))
}

/// The share of the distinct exception lines that `output` holds; `None` as for [`tests_named`].
pub fn exceptions_kept(case: &Case, output: &str) -> Option<f64> {
    if !is_scored_by_tests(case) {
        return None;
    }
    let lines = case.text.split('\n').filter(|line| is_exception(line));
    let shown = Shown::new(output);
    share(lines.map(key).collect::<BTreeSet<_>>(), |key| shown.holds(&key))
}
