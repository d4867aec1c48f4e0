//! Loghub: 2,000 lines of each system, and a table of their messages and templates.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::archive::Archive;

pub const FILES: &str = r"^[^/]+/[^/]+_2k\.log(_structured\.csv)?$";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Row {
    content: String,
    event_id: String,
}

pub fn convert(archive: &Archive) -> Result<Vec<Value>> {
    let systems = archive.ending_with("_2k.log").map(|(stem, text)| {
        let path = format!("{stem}_2k.log_structured.csv");
        let table = csv::Reader::from_reader(archive.require(&path)?.as_bytes());
        let rows = table.into_deserialize().map(|row| row.map(|it: Row| (it.content, it.event_id)));
        let (messages, events): (Vec<_>, Vec<_>) = rows.collect::<Result<_, _>>().context(path)?;
        let id = stem.split('/').next();
        Ok(json!({ "id": id, "text": text, "messages": messages, "events": events }))
    });
    systems.collect()
}
