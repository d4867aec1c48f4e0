//! What setup has changed, kept so that it can be taken back. It holds no copy of any file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::edit::{Addition, Container, Syntax, newline};
use super::file;
use crate::agent::Agent;
use crate::folders::state_folder;

/// Format 1 lacks some agents and sorts of entry, and otherwise reads alike.
const FORMAT: u32 = 2;

/// All that setup has changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    format: u32,
    /// The port that the base URLs name, if any client goes through the proxy.
    pub(super) port: Option<u16>,
    pub(super) proxied: BTreeSet<Agent>,
    /// The clients for which the user took the proxy at the cost of a policy.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) despite_policy: BTreeSet<Agent>,
    pub(super) files: Vec<Touched>,
    /// Folders, and files of the proxy, that were not there before.
    pub(super) made: BTreeSet<PathBuf>,
}

/// A file that holds entries.
#[derive(Clone, Serialize, Deserialize)]
pub struct Touched {
    /// As the client knows it, which may be a link.
    pub path: PathBuf,
    syntax: Syntax,
    pub is_new: bool,
    /// The hash of a last line that had no line ending, and was given one.
    unended: Option<String>,
    pub entries: Vec<Placed>,
    containers: Vec<Container>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Placed {
    /// It goes with the last of them.
    pub clients: BTreeSet<Agent>,
    pub entry: Addition,
    /// The user's text that stood in its place.
    pub replaced: Option<String>,
}

impl Record {
    pub(super) fn path() -> Result<PathBuf> {
        Ok(state_folder()?.join("setup.json"))
    }

    /// The record in the state folder, which is empty before the first setup.
    pub fn read() -> Result<Self> {
        let path = Self::path()?;
        if !path.exists() {
            return Ok(Self { format: FORMAT, ..Self::default() });
        }
        let value: Value = file::settings(&path)?;
        let (path, format) = (path.display(), &value["format"]);
        ensure!(!format.is_null(), "{path} is damaged");
        ensure!(
            (1..=FORMAT).any(|known| *format == known),
            "{path} has format {format}; this squeeze reads formats up to {FORMAT}"
        );
        let record = serde_json::from_value(value).with_context(|| format!("{path} is damaged"))?;
        Ok(Self { format: FORMAT, ..record })
    }

    pub(super) fn placed(&self) -> impl Iterator<Item = &Placed> {
        self.files.iter().flat_map(|touched| &touched.entries)
    }

    /// The clients that are set up.
    pub fn clients(&self) -> BTreeSet<Agent> {
        self.placed().flat_map(|placed| placed.clients.iter().copied()).collect()
    }

    /// Whether something was written for `client` in the place of `entry`.
    pub(super) fn has(&self, client: Agent, path: &Path, entry: &Addition) -> bool {
        let mut placed = self
            .files
            .iter()
            .filter(|touched| touched.path == path)
            .flat_map(|touched| &touched.entries);
        placed.any(|placed| placed.clients.contains(&client) && placed.entry.has_place_of(entry))
    }
}

impl Touched {
    pub fn new(path: PathBuf) -> Self {
        let syntax = Syntax::of(&path);
        Self {
            path,
            syntax,
            is_new: false,
            unended: None,
            entries: Vec::new(),
            containers: Vec::new(),
        }
    }

    /// Makes `text` hold what `clients` now want and nothing else of theirs, and gives a line for
    /// each change. An entry that the user wrote is left to the user.
    pub fn reconcile(
        &mut self,
        text: &mut String,
        clients: &BTreeSet<Agent>,
        wanted: &[(Agent, &Addition)],
    ) -> Result<Vec<String>> {
        let (syntax, mut changes) = (self.syntax, Vec::new());
        if syntax != Syntax::Json && !text.is_empty() && !text.ends_with('\n') {
            self.unended = Some(last_line(text));
            *text += newline(text);
        }
        let mut wanted = wanted.to_vec();
        // Whether a required key may go depends on what the other entries leave.
        self.entries.sort_by_key(|placed| matches!(placed.entry, Addition::Required { .. }));
        for mut placed in std::mem::take(&mut self.entries) {
            placed.clients.retain(|client| !clients.contains(client));
            let successor = wanted
                .iter()
                .map(|want| want.1)
                .find(|addition| addition.has_place_of(&placed.entry));
            let is_current =
                successor.map_or(!placed.clients.is_empty(), |next| *next == placed.entry);
            if is_current && placed.entry.is_in(text, syntax)? {
                self.entries.push(placed);
                continue;
            }
            let before = text.clone();
            placed.entry.remove(text, syntax, placed.replaced.as_deref())?;
            if *text != before {
                changes.push(describe('-', &placed));
            }
            wanted
                .extend(placed.clients.into_iter().filter_map(|client| Some((client, successor?))));
        }
        syntax.tidy(text, &mut self.containers);

        for (client, entry) in wanted {
            if let Some(placed) = self.entries.iter_mut().find(|placed| placed.entry == *entry) {
                placed.clients.insert(client);
                continue;
            }
            // Marked lines are setup's, even if they came with dotfiles from another machine.
            if let Addition::Block { .. } = entry {
                entry.remove(text, syntax, None)?;
            }
            if !entry.is_in(text, syntax)? {
                let replaced = entry.add(text, syntax, &mut self.containers)?;
                let placed = Placed { clients: [client].into(), entry: entry.clone(), replaced };
                changes.push(describe('+', &placed));
                self.entries.push(placed);
            }
        }
        let unended =
            text.strip_suffix(newline(text)).filter(|rest| Some(last_line(rest)) == self.unended);
        if let Some(unended) = unended.filter(|_| self.entries.is_empty()) {
            text.truncate(unended.len());
        }
        Ok(changes)
    }
}

fn last_line(text: &str) -> String {
    blake3::hash(text.rsplit('\n').next().unwrap_or(text).as_bytes()).to_string()
}

fn describe(sign: char, placed: &Placed) -> String {
    let lines: Vec<_> =
        placed.entry.to_string().lines().map(|line| format!("{sign} {line}")).collect();
    let note = match (&placed.entry, placed.replaced.as_deref().map(str::trim), sign) {
        (Addition::File { .. }, ..) | (_, None, _) => String::new(),
        (_, Some(old), '+') => format!(" (in place of {old})"),
        (_, Some(old), _) => format!(" (back to {old})"),
    };
    lines.join("\n") + &note
}
