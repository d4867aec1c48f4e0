//! Finding suites, and choosing how each is scored.

mod bill;
mod conversations;
mod coverage;
mod issues;
mod labelled;
mod loghub;
mod purpose;
mod redaction;
mod settings;
mod task;
mod trial;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

pub use labelled::score_cases;
pub use settings::{RuleLoader, Settings};
pub use task::{FAILURE_QUERY, Task};

use crate::corpus::{PAIRS, QuestionSet, Suite, files_in};
use crate::issues::is_suite as has_issues;
use crate::results::SuiteResult;
use crate::upstream::is_unseen;
use crate::workdays;

/// The name of the suite of test runs in other languages than Python.
const MANY_RUNNERS: &str = "tests-multi";

/// A suite that can be scored.
#[derive(Clone, Debug)]
pub enum Source {
    /// The project's own captures.
    Captures,
    /// The project's own questions.
    Questions(QuestionSet),
    /// Made-up secrets and look-alikes.
    Redaction,
    /// A name, and a file of cases.
    Cases(String, PathBuf),
    /// A file of issues, each about a whole source tree.
    Issues(String, PathBuf),
    /// A file of logs with the template of each line.
    Loghub(PathBuf),
    /// A file of conversations, for how much of their shell output the rules understand.
    Coverage(PathBuf),
    /// A file of workdays, for the same.
    WorkdayCoverage(PathBuf),
    /// A file of conversations, to replay through the proxy.
    Conversations(PathBuf),
    /// Some of a file's workdays, to replay through the proxy and price.
    Bill(&'static bill::Column, PathBuf),
}

/// The suites to score.
#[derive(Debug)]
pub struct Selection {
    /// In order.
    pub sources: Vec<Source>,
    /// The suites that were passed over, each with the reason.
    pub left_out: Vec<String>,
}

/// The suites called `names`, among the built-in ones and the files of `folder`; without names,
/// all that need no download, except the blind questions.
pub fn select(names: &[String], folder: Option<&Path>) -> Result<Selection> {
    let (mut sources, mut left_out) = (vec![Source::Captures, Source::Redaction], Vec::new());
    sources.extend(QuestionSet::ALL.map(Source::Questions));
    if let Some(folder) = folder {
        let files = corpora_in(folder)?;
        ensure!(!files.is_empty(), "there is no *.jsonl or *.jsonl.zst in {}", folder.display());
        for (name, path) in files {
            if has_issues(&name)
                && names.is_empty()
                && let Some(lack) = issues::lack(&name, &path)?
            {
                left_out.push(lack);
                continue;
            }
            if name == conversations::NAME {
                sources.push(Source::Conversations(path.clone()));
            }
            if name == workdays::NAME {
                sources.extend(
                    bill::columns_of(&path)?.map(|column| Source::Bill(column, path.clone())),
                );
            }
            let source = match name.as_str() {
                _ if has_issues(&name) => Source::Issues(name, path.clone()),
                loghub::NAME => Source::Loghub(path.clone()),
                conversations::NAME => Source::Coverage(path.clone()),
                workdays::NAME => Source::WorkdayCoverage(path.clone()),
                _ => Source::Cases(name, path.clone()),
            };
            if sources.iter().any(|other| other.name() == source.name()) {
                bail!("{}: there is another suite called `{}`", path.display(), source.name());
            }
            sources.push(source);
        }
    }
    let known: Vec<&str> = sources.iter().map(Source::name).collect();
    for name in names {
        ensure!(known.contains(&name.as_str()), "no suite `{name}`; there is {}", known.join(", "));
    }
    if names.is_empty() {
        // A score that is seen on every run gets tuned on.
        sources.retain(|source| !matches!(source, Source::Questions(QuestionSet::Blind)));
    } else {
        sources.retain(|source| names.iter().any(|name| name == source.name()));
    }
    Ok(Selection { sources, left_out })
}

/// The files of `folder`, and the workdays and pairs if it keeps them apart under `more`.
fn corpora_in(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let (mut files, more) = (files_in(folder)?, folder.join("more"));
    if more.is_dir() {
        files.extend(
            files_in(&more)?
                .into_iter()
                .filter(|(name, _)| [workdays::NAME, MANY_RUNNERS, PAIRS].contains(&name.as_str())),
        );
    }
    Ok(files)
}

impl Source {
    /// What reports and the command line call it.
    pub fn name(&self) -> &str {
        match self {
            Self::Captures => "captures",
            Self::Questions(set) => set.name(),
            Self::Redaction => redaction::NAME,
            Self::Cases(name, _) => name,
            Self::Issues(name, _) => name,
            Self::Loghub(_) => loghub::NAME,
            Self::Conversations(_) => conversations::NAME,
            Self::Bill(column, _) => column.name,
            Self::Coverage(_) => coverage::NAME,
            Self::WorkdayCoverage(_) => coverage::WORKDAYS_NAME,
        }
    }

    /// Reads and scores it.
    pub fn score(&self, settings: Settings<'_>) -> Result<SuiteResult> {
        match self {
            // The rules were written from the captures, so none of them is held out.
            Self::Captures => score_cases(&Suite::captures(), &|_| false, settings),
            Self::Issues(name, path) => issues::score(name, path, settings.rules),
            Self::Questions(set) => {
                score_cases(&Suite::questions(*set), &|_| set.is_held_out(), settings)
            }
            Self::Loghub(path) => loghub::score(path, settings.rules),
            Self::Conversations(path) => conversations::score(path, settings),
            Self::Bill(column, path) => bill::score(column, path, settings),
            Self::Coverage(path) => coverage::score(path, settings.rules),
            Self::WorkdayCoverage(path) => coverage::score_workdays(path, settings.rules),
            Self::Redaction => redaction::score(settings.rules),
            Self::Cases(name, path) => {
                let suite = Suite::read(name, path)?;
                ensure!(!suite.cases.is_empty(), "there is no case in {}", path.display());
                score_cases(&suite, &|group| is_unseen(name, group), settings)
            }
        }
    }
}
