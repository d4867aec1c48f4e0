//! Labelled cases, read from JSON Lines.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use squeeze_engine::decode;

/// The names of the suites of questions: those that were tuned on, and the others.
pub const QUESTIONS: [&str; 2] = ["questions", "questions-untuned"];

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
}

/// The cases of one file.
#[derive(Clone, Debug)]
pub struct Suite {
    /// The file's name without `.jsonl` or `.jsonl.zst`.
    pub name: String,
    /// Its cases.
    pub cases: Vec<Case>,
}

/// A number that depends on the group's name alone, from which its part and its fold follow.
fn lot(group: &str) -> usize {
    let hash = blake3::hash(group.as_bytes());
    usize::from(u16::from_le_bytes([hash.as_bytes()[0], hash.as_bytes()[1]]))
}

/// Whether a group is in the fifth that neither the weights nor the rules have seen.
pub fn is_held_out(group: &str) -> bool {
    lot(group).is_multiple_of(5)
}

/// Whether the questions about an output are in the third that nothing was tuned on.
pub fn is_untuned(capture: &str) -> bool {
    lot(capture).is_multiple_of(3)
}

/// Which of `folds` folds a group belongs to.
pub fn fold_of(group: &str, folds: usize) -> usize {
    lot(group) / 5 % folds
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
}

/// The name and path of each JSON Lines file in `folder`, in order of name.
pub fn files_in(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?
    {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if let Some(name) = name.trim_end_matches(".zst").strip_suffix(".jsonl") {
            files.push((name.to_owned(), path));
        }
    }
    files.sort();
    Ok(files)
}

/// Reads each line of a `.jsonl` or `.jsonl.zst` file, and passes it with its number to `convert`.
/// An error names the file, the line and the field.
pub fn read_records<R: DeserializeOwned, T>(
    path: &Path,
    convert: impl Fn(R, usize) -> Result<T>,
) -> Result<Vec<T>> {
    let converted = each_record(path)?.map(|line| {
        let (number, record) = line?;
        let converted = record.and_then(|it| convert(it, number));
        converted.with_context(|| format!("{}:{number}", path.display()))
    });
    converted.collect()
}

/// The number of each line that is not blank, and its record or what is wrong with it. An item is
/// an error only if the file cannot be read on.
pub(crate) fn each_record<R: DeserializeOwned>(
    path: &Path,
) -> Result<impl Iterator<Item = Result<(usize, Result<R>)>>> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let bytes: Box<dyn Read> = match path.extension().is_some_and(|it| it == "zst") {
        true => Box::new(zstd::Decoder::new(file)?),
        false => Box::new(file),
    };
    let lines = (1..).zip(BufReader::new(decode(bytes)).split(b'\n'));
    let records = lines.map(move |(number, line)| {
        let line = line.with_context(|| format!("{}:{number}", path.display()))?;
        Ok(match str::from_utf8(&line).map(|it| it.trim_start_matches('\u{feff}').trim()) {
            Ok("") => None,
            line => Some((number, line.context("not UTF-8").and_then(parse))),
        })
    });
    Ok(records.filter_map(Result::transpose))
}

fn parse<R: DeserializeOwned>(line: &str) -> Result<R> {
    let value: serde_json::Value = serde_json::from_str(line).context("not JSON")?;
    serde_path_to_error::deserialize(value).map_err(|error| match error.path().iter().next() {
        Some(_) => anyhow!("field `{}`: {}", error.path(), error.inner()),
        None => anyhow!(error.into_inner()),
    })
}

impl Suite {
    /// Reads a file of cases.
    pub fn read(name: &str, path: &Path) -> Result<Self> {
        let ids = RefCell::new(BTreeSet::new());
        let cases = read_records(path, |record: Record, number| {
            if record.gold.is_none() && record.failed_tests.is_none() {
                bail!("missing field `gold`");
            }
            let lines = record.text.split('\n').count();
            let id = record.id.unwrap_or_else(|| format!("{name}:{number}"));
            ensure!(ids.borrow_mut().insert(id.clone()), "field `id`: `{id}` is used twice");
            Ok(Case {
                group: record.group.unwrap_or_else(|| id.clone()),
                id,
                gold: ranges("gold", record.gold.unwrap_or_default(), lines)?,
                gold_alternatives: ranges("gold_alternatives", record.gold_alternatives, lines)?,
                text: record.text,
                command: record.command,
                query: record.query,
                failed_tests: record.failed_tests.unwrap_or_default(),
            })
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

    /// The questions about the project's own captures, grouped by capture: the untuned third, or
    /// the others.
    pub fn questions(untuned: bool) -> Self {
        let questions = squeeze_corpora::questions().into_iter();
        let cases = questions.filter(|it| is_untuned(it.capture.name) == untuned).map(|it| Case {
            id: format!("{}: {}", it.capture.name, it.text),
            group: it.capture.name.to_owned(),
            text: String::from_utf8_lossy(it.capture.output).into_owned(),
            gold: it.answer,
            command: Some(it.capture.command),
            query: Some(it.text),
            ..Case::default()
        });
        Self { name: QUESTIONS[usize::from(untuned)].to_owned(), cases: cases.collect() }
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
