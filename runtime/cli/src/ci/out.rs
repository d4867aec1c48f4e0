//! The files that `--out` asks for.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::explanation::{Cause, Explanation};
use super::log::Log;
use super::summary::{MAX_SUMMARY, summary};

pub struct OutFolder(PathBuf);

impl OutFolder {
    /// Makes the folder now, so that a bad name is refused before a long job.
    pub fn new(path: PathBuf) -> Result<Self> {
        let folder = Self(path);
        folder.create().map(|()| folder)
    }

    pub fn write(&self, log: &mut Log, explanation: &Explanation) -> Result<()> {
        // The job may have cleaned it away.
        self.create()?;
        self.write_file("full.log", log.rewound()?)?;
        self.write_file("short.log", explanation.short_log.as_bytes())?;
        self.write_file("summary.md", summary(explanation, None, MAX_SUMMARY).as_bytes())?;
        self.write_file("report.json", format!("{:#}\n", report(explanation)).as_bytes())
    }

    fn create(&self) -> Result<()> {
        fs::create_dir_all(&self.0)
            .with_context(|| format!("cannot make the folder {}", self.0.display()))
    }

    fn write_file(&self, name: &str, mut content: impl Read) -> Result<()> {
        let path = self.0.join(name);
        let written = File::create(&path).and_then(|mut file| io::copy(&mut content, &mut file));
        written.map(drop).with_context(|| format!("cannot write {}", path.display()))
    }
}

fn report(explanation: &Explanation) -> Value {
    json!({
        "command": explanation.command,
        "exit_code": explanation.outcome.exit_code(),
        "failures": Vec::from_iter(explanation.causes.iter().map(entry)),
        "flaky": explanation.flaky,
        "problems": explanation.problems,
        "text": explanation.short_log,
        "id": explanation.id,
    })
}

/// The entry of `apply --json`, with what a program needs to annotate it.
fn entry(cause: &Cause) -> Value {
    let mut entry = json!(cause.failure);
    if !cause.is_in_log {
        entry["lines"] = Value::Null;
    }
    entry["message"] = json!(cause.failure.message);
    entry["example"] = json!(cause.failure.example);
    entry["file"] = json!(cause.place.as_ref().map(|place| &place.path));
    entry["line"] = json!(cause.place.as_ref().map(|place| place.line));
    entry
}
