//! LogDx: gold is the evidence for the signals that a diagnosis cannot do without.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::archive::Archive;
use super::record::labelled;

pub const FILES: &str = r"^cases/.+/(ground_truth\.json|case\.json|raw\.log)$";

#[derive(Deserialize)]
struct About {
    case_id: String,
    repo: String,
}

#[derive(Deserialize)]
struct Truth {
    required_signals: Vec<Signal>,
}

#[derive(Deserialize)]
struct Signal {
    importance: String,
    #[serde(default)]
    evidence_lines: Vec<[usize; 2]>,
}

pub fn convert(archive: &Archive) -> Result<Vec<Value>> {
    let mut records = Vec::new();
    for (folder, truth) in archive.ending_with("/ground_truth.json") {
        let truth: Truth =
            serde_json::from_str(truth).with_context(|| format!("{folder}/ground_truth.json"))?;
        let path = format!("{folder}/case.json");
        let about: About = serde_json::from_str(archive.require(&path)?).context(path)?;
        let text = archive.require(&format!("{folder}/raw.log"))?;
        let critical = truth.required_signals.into_iter().filter(|it| it.importance == "critical");
        let gold = critical.flat_map(|it| it.evidence_lines).collect();
        records.extend(labelled(&format!("logdx/{}", about.case_id), &about.repo, text, gold));
    }
    Ok(records)
}
