//! What an agent tells a hook.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};
use squeeze_engine::decode;
use squeeze_shrinker::guard::replace_lone_surrogates;
use squeeze_shrinker::notes::Witness;

use crate::profile::{Hooks, WitnessedBy};

/// The largest event, in bytes.
const MAX_EVENT: u64 = 128 << 20;

/// The members of an event, by the names that most agents give them.
#[derive(Deserialize)]
pub struct HookEvent {
    pub hook_event_name: String,
    session_id: Option<String>,
    tool_use_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub transcript_path: Option<PathBuf>,
    #[serde(default)]
    pub tool_name: String,
    #[serde(default)]
    pub tool_input: Value,
    #[serde(default)]
    pub tool_response: Value,
}

impl HookEvent {
    pub fn read(input: impl Read, hooks: &Hooks) -> Result<Self> {
        let mut bytes = Vec::with_capacity(8 << 10);
        decode(input).take(MAX_EVENT + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_EVENT, "the event is over {} MiB", MAX_EVENT >> 20);
        replace_lone_surrogates(&mut bytes);
        let text = String::from_utf8_lossy(&bytes);
        Self::parse(text.trim_start_matches('\u{feff}'), hooks).context("cannot read the event")
    }

    fn parse(text: &str, hooks: &Hooks) -> serde_json::Result<Self> {
        if hooks.members.is_empty() && hooks.workspace.is_none() {
            return serde_json::from_str(text);
        }
        let mut event = Value::Object(serde_json::from_str::<Map<_, _>>(text)?);
        let lacks_folder = event["cwd"].as_str().is_none_or(str::is_empty);
        let workspace = hooks.workspace.iter().filter(|_| lacks_folder).map(|at| ("cwd", at));
        let places = hooks.members.iter().map(|(usual, own)| (usual.as_str(), own));
        let renamed = places.chain(workspace).filter_map(|(usual, own)| {
            let pointer = format!("/{}", own.trim_start_matches('/'));
            Some((usual, event.pointer_mut(&pointer)?.take()))
        });
        for (usual, value) in renamed.collect::<Vec<_>>() {
            event[usual] = value;
        }
        serde_json::from_value(event)
    }

    /// What the proxy will know this call by.
    pub fn witness<'a>(&'a self, by: WitnessedBy, folder: Option<&'a Path>) -> Option<Witness<'a>> {
        match by {
            WitnessedBy::Call => self.tool_use_id.as_deref().map(Witness::Call),
            WitnessedBy::Session => self.session_id.as_deref().map(Witness::Session),
            WitnessedBy::Folder => folder.map(Witness::Folder),
        }
    }
}
