//! CiDiff: a `groundtruth` file of line numbers beside each `fail.log`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::Value;

use super::archive::Archive;
use super::record::labelled;

pub const FILES: &str = r"^data/.+/(groundtruth|fail\.log)$";

pub fn convert(archive: &Archive, group_of: &BTreeMap<String, String>) -> Result<Vec<Value>> {
    let mut records = Vec::new();
    for (folder, truth) in archive.ending_with("/groundtruth") {
        let Some(text) = archive.get(&format!("{folder}/fail.log")) else { continue };
        if folder.split('/').any(|part| part == "other_cases") {
            continue;
        }
        let (name, group) = name_and_group(folder);
        let group = group_of.get(group).map_or(group, String::as_str);
        let gold = error_lines(truth, text).with_context(|| format!("{folder}/groundtruth"))?;
        records.extend(labelled(&format!("cidiff/{name}"), group, text, gold));
    }
    Ok(records)
}

/// A folder ends in `PROJECT_NUMBER` or in `WORKFLOW/RUN`.
fn name_and_group(folder: &str) -> (String, &str) {
    let mut parts = folder.rsplit('/');
    let (last, parent) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    match last.rsplit_once('_') {
        Some((project, number)) if number.parse::<u64>().is_ok() => (last.to_owned(), project),
        _ => (format!("{parent}/{last}"), parent),
    }
}

/// The ranges of the lines `E a` and `E a-b`. These count a lone carriage return as a line end,
/// and the result does not.
fn error_lines(truth: &str, text: &str) -> Result<Vec<[usize; 2]>> {
    let parts = |line: &str| line.strip_suffix('\r').unwrap_or(line).split('\r').count();
    let lines = (1..).zip(text.split('\n'));
    let ours: Vec<usize> =
        lines.flat_map(|(n, line)| std::iter::repeat_n(n, parts(line))).collect();
    let renumber = |theirs: &str| {
        let number = theirs.trim().parse::<usize>();
        let number = number.with_context(|| format!("`{theirs}` is not a line number"))?;
        anyhow::Ok(ours.get(number.saturating_sub(1)).copied().unwrap_or(usize::MAX))
    };
    let ranges = truth.lines().filter_map(|line| line.strip_prefix("E ")).map(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Ok([renumber(first)?, renumber(last)?])
    });
    ranges.collect()
}
