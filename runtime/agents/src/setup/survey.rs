//! The wants of clients, and noting them down.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use squeeze_settings::Settings;

use super::edit::Addition;
use super::record::Record;
use crate::agent::Agent;
use crate::context::Context;

/// All that some clients need.
#[derive(Default)]
pub struct Wants {
    pub(super) entries: Vec<Wanted>,
    /// The clients that go through the proxy, and its port.
    pub(super) proxied: BTreeSet<Agent>,
    pub(super) port: Option<u16>,
    /// The clients for which the user takes the proxy at the cost of a policy.
    pub(super) despite_policy: BTreeSet<Agent>,
    /// The clients that could have an allow rule, and have none.
    pub unallowed: Vec<Agent>,
    /// What the user should know, in sentences.
    pub notes: Vec<String>,
}

pub(super) struct Wanted {
    pub client: Agent,
    pub path: PathBuf,
    pub entry: Addition,
}

/// Gathers the wants of one client.
pub(super) struct Survey<'a> {
    pub client: Agent,
    pub context: &'a Context,
    pub record: &'a Record,
    pub settings: &'a Settings,
    /// This binary.
    pub squeeze: &'a str,
    pub wants: &'a mut Wants,
}

impl Survey<'_> {
    pub fn want(&mut self, path: &Path, entry: Addition) {
        self.wants.entries.push(Wanted { client: self.client, path: path.to_owned(), entry });
    }

    /// Wants `entry` if it is needed, or if setup added it before and so met the need.
    pub fn keep(&mut self, path: &Path, entry: Addition, is_needed: bool) -> bool {
        let is_wanted = is_needed || self.record.has(self.client, path, &entry);
        if is_wanted {
            self.want(path, entry);
        }
        is_wanted
    }

    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.wants.notes.contains(&note) {
            self.wants.notes.push(note);
        }
    }
}
