//! Labelled cases, read from JSON Lines.

mod groups;
mod records;

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

pub(crate) use groups::fold_of;
pub use groups::is_held_out;
use groups::is_untuned;
pub(crate) use records::{Ids, each_record};
pub use records::{files_in, read_records};

/// The name of the suite of source files.
pub const FILES: &str = "swe-files";

/// How the names of further such suites start, such as `files-multilingual`.
pub const FILES_PREFIX: &str = "files-";

/// The name of the suite of failing jobs that each have a passing run.
pub const PAIRS: &str = "ci-pairs";

/// A built-in suite of questions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuestionSet {
    /// Those about the captures that the ranking was tuned on.
    Tuned,
    /// The other third of those about the captures.
    Untuned,
    /// Those written without knowledge of the ranking, about outputs of their own.
    Blind,
}

impl QuestionSet {
    /// Every set.
    pub const ALL: [Self; 3] = [Self::Tuned, Self::Untuned, Self::Blind];

    /// The name of its suite.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tuned => "questions",
            Self::Untuned => "questions-untuned",
            Self::Blind => "questions-blind",
        }
    }

    /// Whether it stays out of baselines, and its lines out of reports.
    pub fn is_held_out(self) -> bool {
        self != Self::Tuned
    }
}

/// One output and what matters in it.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// Its name within its suite.
    pub id: String,
    /// Cases of one group are alike, so they are never both fitted on and scored.
    pub group: String,
    /// The output.
    pub text: String,
    /// The lines that matter, counting from 1 over `text` split on `\n`.
    pub gold: Vec<RangeInclusive<usize>>,
    /// Other places where the same text stands.
    pub gold_alternatives: Vec<RangeInclusive<usize>>,
    /// The command that printed it.
    pub command: Option<String>,
    /// The question that the gold lines answer, if not why the run failed.
    pub query: Option<String>,
    /// The tests that failed, for cases that are labelled by name and not by line.
    pub failed_tests: Vec<String>,
    /// A passing run of the same job.
    pub passing: Option<String>,
}

/// The cases of one file.
#[derive(Clone, Debug)]
pub struct Suite {
    /// The file's name without `.jsonl` or `.jsonl.zst`.
    pub name: String,
    /// Its cases.
    pub cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a range of lines, as [first, last] or {start_line, end_line}")]
enum Span {
    Pair([usize; 2]),
    Named { start_line: usize, end_line: usize },
}

/// A case as it is written, in squeeze's own form or in that of the squeez benchmark.
#[derive(Deserialize)]
struct Record {
    id: Option<String>,
    group: Option<String>,
    #[serde(alias = "tool_output")]
    text: String,
    #[serde(alias = "gold_spans")]
    gold: Option<Vec<Span>>,
    #[serde(default)]
    gold_alternatives: Vec<Span>,
    command: Option<String>,
    query: Option<String>,
    failed_tests: Option<Vec<String>>,
    passing: Option<String>,
}

impl Suite {
    /// Reads a file of cases.
    pub fn read(name: &str, path: &Path) -> Result<Self> {
        Self::read_checked(name, path, |_| Ok(()))
    }

    /// Reads a file of cases that must each pass `check`, whose error then names the line.
    pub fn read_checked(name: &str, path: &Path, check: fn(&Case) -> Result<()>) -> Result<Self> {
        let mut ids = Ids::default();
        let cases = read_records(path, |record: Record, number| {
            if record.gold.is_none() && record.failed_tests.is_none() {
                bail!("missing field `gold`");
            }
            let lines = record.text.split('\n').count();
            let id = record.id.unwrap_or_else(|| format!("{name}:{number}"));
            ids.add(&id)?;
            let case = Case {
                group: record.group.unwrap_or_else(|| id.clone()),
                id,
                gold: ranges("gold", record.gold.unwrap_or_default(), lines)?,
                gold_alternatives: ranges("gold_alternatives", record.gold_alternatives, lines)?,
                text: record.text,
                command: record.command,
                query: record.query,
                failed_tests: record.failed_tests.unwrap_or_default(),
                passing: record.passing,
            };
            check(&case).map(|()| case)
        })?;
        Ok(Self { name: name.to_owned(), cases })
    }

    /// The failing runs among the project's own captures, grouped by tool.
    pub fn captures() -> Self {
        let labelled = squeeze_corpora::captures().filter(|capture| !capture.failure.is_empty());
        let cases = labelled.map(|capture| Case {
            id: capture.name.to_owned(),
            group: capture.name.split('/').next().unwrap_or_default().to_owned(),
            text: String::from_utf8_lossy(capture.output).into_owned(),
            gold: capture.failure,
            command: Some(capture.command),
            ..Case::default()
        });
        Self { name: "captures".to_owned(), cases: cases.collect() }
    }

    /// One of the project's own sets of questions, grouped by the output that they are about.
    pub fn questions(set: QuestionSet) -> Self {
        let mut questions = match set {
            QuestionSet::Blind => squeeze_corpora::blind_questions(),
            QuestionSet::Tuned | QuestionSet::Untuned => squeeze_corpora::questions(),
        };
        if set != QuestionSet::Blind {
            questions.retain(|question| is_untuned(question.about) == set.is_held_out());
        }
        let cases = questions.into_iter().map(|question| Case {
            id: format!("{}: {}", question.about, question.text),
            group: question.about.to_owned(),
            text: String::from_utf8_lossy(question.output).into_owned(),
            gold: question.answer,
            command: Some(question.command),
            query: Some(question.text),
            ..Case::default()
        });
        Self { name: set.name().to_owned(), cases: cases.collect() }
    }
}

fn ranges(field: &str, spans: Vec<Span>, lines: usize) -> Result<Vec<RangeInclusive<usize>>> {
    let checked = spans.into_iter().map(|span| {
        let (Span::Pair([first, last]) | Span::Named { start_line: first, end_line: last }) = span;
        ensure!(
            1 <= first && first <= last && last <= lines,
            "field `{field}`: {first}-{last} is not a range of the text's {lines} lines"
        );
        Ok(first..=last)
    });
    checked.collect()
}
