//! LogChunks: each label is text that was pasted from a log, and has to be found there again.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::archive::Archive;
use super::record::labelled;

pub const FILES: &str =
    r"^tool/(example-sets/BuildFailureReason/[^/]+/[^/]+\.xml|samples/.+\.log)$";

/// A colour code, whose escape character may have been lost in pasting.
static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]|\[[0-9;]+[mK]").expect("a fixed pattern"));

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ExampleSet {
    learning_data: LearningData,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct LearningData {
    examples: Examples,
}

#[derive(Deserialize)]
struct Examples {
    #[serde(rename = "ExampleDataOfString", default)]
    all: Vec<Example>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Example {
    input_path: String,
    #[serde(default)]
    output: String,
}

pub fn convert(archive: &Archive) -> Result<Vec<Value>> {
    let mut records: Vec<Value> = Vec::new();
    for (path, xml) in archive.ending_with(".xml") {
        let set: ExampleSet =
            quick_xml::de::from_str(xml).with_context(|| format!("{path}.xml"))?;
        for record in set.learning_data.examples.all.iter().filter_map(|it| record(archive, it)) {
            if records.iter().all(|other| other["id"] != record["id"]) {
                records.push(record);
            }
        }
    }
    Ok(records)
}

/// `None` if the log is missing, or the label is not in it.
fn record(archive: &Archive, example: &Example) -> Option<Value> {
    let text = archive.get(&format!("tool/samples/{}", example.input_path))?;
    let repository = example.input_path.split('/').nth(1)?;
    let job = example.input_path.rsplit('/').next()?.trim_end_matches(".log");
    let mut places = places_of(&example.output, text);
    if places.is_empty() {
        places = places_of(&COLOUR.replace_all(&example.output, ""), &COLOUR.replace_all(text, ""));
    }
    let (&first, others) = places.split_first()?;
    let id = format!("logchunks/{repository}/{job}");
    let mut record = labelled(&id, &repository.replace('@', "/"), text, vec![first])?;
    record["gold_alternatives"] = json!(others);
    Some(record)
}

/// The lines of each occurrence of `label`, white space and control characters aside.
fn places_of(label: &str, text: &str) -> Vec<[usize; 2]> {
    let is_visible = |it: &char| !it.is_whitespace() && !it.is_control();
    let label: String = label.chars().filter(is_visible).collect();
    if label.is_empty() {
        return Vec::new();
    }
    let (mut visible, mut starts) = (String::new(), Vec::new());
    for line in text.split('\n') {
        starts.push(visible.len());
        visible.extend(line.chars().filter(is_visible));
    }
    let line_at = |offset| starts.partition_point(|&start| start <= offset);
    let found = visible.match_indices(&label);
    found.map(|(at, _)| [line_at(at), line_at(at + label.len() - 1)]).collect()
}
