//! Working out every change in memory, and then making all of them or none.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use squeeze_engine::private;
use squeeze_settings::home;

use super::daemon::{Daemon, State};
use super::edit::Addition;
use super::file::{self, Encoding};
use super::record::{Record, Touched};
use super::saved_network;
use super::service::Service;
use super::survey::Wants;
use crate::agent::Agent;
use crate::terminal::{printable, say};

struct Change {
    path: PathBuf,
    target: PathBuf,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    lines: Vec<String>,
}

/// The changes to the user's files that one run of setup makes.
pub struct Plan {
    changes: Vec<Change>,
    before: Record,
    after: Record,
    /// Whether a client that is being set up goes through the proxy. Undoing never waits on one.
    needs_proxy: bool,
}

impl Plan {
    /// The changes after which `clients` have what they want and nothing else. Writes nothing.
    pub fn new(before: &Record, clients: &BTreeSet<Agent>, wants: &Wants) -> Result<Self> {
        let (mut after, wanted) = (before.clone(), &wants.entries);
        let targets: Vec<_> =
            wanted.iter().map(|want| file::resolve(&want.path)).collect::<Result<_>>()?;
        for (it, target) in wanted.iter().zip(&targets) {
            if !after.files.iter().any(|touched| {
                file::resolve(&touched.path).is_ok_and(|resolved| resolved == *target)
            }) {
                after.files.push(Touched::new(it.path.clone()));
            }
        }
        let mut changes = Vec::new();
        for touched in &mut after.files {
            let target = file::resolve(&touched.path)?;
            let here = wanted.iter().zip(&targets).filter(|pair| *pair.1 == target);
            let here: Vec<_> = here.map(|(it, _)| (it.client, &it.entry)).collect();
            if here.is_empty()
                && touched.entries.iter().all(|placed| placed.clients.is_disjoint(clients))
            {
                continue;
            }
            let change = Change::new(touched, target, clients, &here);
            let failure = || {
                format!("nothing was changed, since {} cannot be edited", touched.path.display())
            };
            changes.extend(
                Some(change.with_context(failure)?).filter(|change| change.before != change.after),
            );
        }
        after.files.retain(|touched| !touched.entries.is_empty());
        after.proxied.retain(|client| !clients.contains(client));
        after.proxied.extend(&wants.proxied);
        after.despite_policy.retain(|client| !clients.contains(client));
        after.despite_policy.extend(&wants.despite_policy);
        after.port = wants.port.or(before.port).filter(|_| !after.proxied.is_empty());

        let mut paths: Vec<_> =
            changes.iter().filter_map(|change| Some(change.target.parent()?.to_owned())).collect();
        paths.extend(home::state());
        paths.extend(
            Service::detect()
                .and_then(|service| service.links_folder())
                .filter(|_| after.port.is_some()),
        );
        paths.extend(after.port.map(Daemon::new).transpose()?.iter().flat_map(Daemon::files));
        let missing = paths.iter().flat_map(|path| path.ancestors()).filter(|path| !path.exists());
        after.made.extend(missing.map(Path::to_owned));
        Ok(Self { changes, before: before.clone(), after, needs_proxy: wants.port.is_some() })
    }

    /// Whether no file would change.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Prints each change.
    pub fn show(&self, out: &mut dyn Write) -> Result<()> {
        for change in &self.changes {
            let fate = match (&change.before, &change.after) {
                (None, _) => " (new)",
                (_, None) => " (removed)",
                _ => "",
            };
            writeln!(out, "{}{fate}", change.path.display())?;
            for line in change.lines.iter().flat_map(|line| line.lines()) {
                writeln!(out, "  {}", printable(line).trim_end())?;
            }
        }
        Ok(out.flush()?)
    }

    /// Makes the changes, and leaves the proxy running if it is needed and stopped if not.
    pub fn apply(&self) -> Result<()> {
        let daemon = |record: &Record| record.port.map(Daemon::new).transpose();
        let (old, new) = (daemon(&self.before)?, daemon(&self.after)?.filter(|_| self.needs_proxy));
        if let Some(new) = &new {
            ensure!(!matches!(new.state(), State::Taken), "nothing was changed: {}", new.taken());
        }
        for Change { path, target, before, .. } in &self.changes {
            let path = path.display();
            ensure!(
                file::read(target)? == *before,
                "{path} has just been changed; run setup again"
            );
        }
        let mut written = 0;
        let outcome = self.write(&mut written, old.as_ref(), new.as_ref());
        if outcome.is_err() {
            for change in &self.changes[..written] {
                file::write(&change.target, change.before.as_deref())?;
            }
            save(&self.before)?;
        }
        let now = if outcome.is_ok() { &self.after } else { &self.before };
        self.sweep(now);
        outcome.context("nothing was changed")
    }

    fn write(&self, written: &mut usize, old: Option<&Daemon>, new: Option<&Daemon>) -> Result<()> {
        // If this is cut short, the record must name every entry that may be in a file.
        if self.after.placed().count() >= self.before.placed().count() {
            save(&self.after)?;
        }
        let service = Service::detect()
            .filter(|service| self.changes.iter().any(|change| change.path == service.file));
        for change in &self.changes {
            if let Some(service) = service
                .as_ref()
                .filter(|service| service.file == change.path && change.before.is_some())
            {
                warn(service.unregister());
            }
            let done = file::write(&change.target, change.after.as_deref());
            done.with_context(|| format!("cannot write {}", change.path.display()))?;
            *written += 1;
        }
        save(&self.after)?;

        // A proxy reads its upstreams and its network once.
        let (settings, networks) = (home::settings_file(), saved_network::folder()?);
        let is_outdated = self.changes.iter().any(|change| {
            Some(&change.path) == settings.as_ref() || change.path.starts_with(&networks)
        });
        if let Some(old) = old.filter(|_| self.before.port != self.after.port) {
            warn(old.stop().map(drop));
        }
        if let Some(new) = new {
            if let Some(why) = new.why_out_of_reach() {
                service.iter().for_each(|service| warn(service.register()));
                if is_outdated || !new.is_claimed() {
                    say(format_args!(
                        "Note: {why}. Outside it, run `squeeze proxy stop` and `squeeze proxy start`."
                    ));
                }
                return Ok(());
            }
            if is_outdated || service.is_some() {
                new.stop()?;
            }
            if let Some(service) = service.as_ref().filter(|service| service.file.exists()) {
                warn(service.register());
            }
            new.start(true)
                .inspect_err(|_| service.iter().for_each(|service| warn(service.unregister())))?;
        }
        Ok(())
    }

    /// Removes what was made and is not needed by `now`. A folder that holds anything stays.
    fn sweep(&self, now: &Record) {
        let in_use = now.port.and_then(|port| Daemon::new(port).ok());
        let in_use = in_use.iter().flat_map(Daemon::files).collect::<Vec<_>>();
        let ports = [self.before.port, self.after.port].into_iter().flatten();
        let leftovers =
            ports.filter_map(|port| Daemon::new(port).ok()).filter(|daemon| !daemon.is_claimed());
        for path in leftovers.flat_map(|daemon| daemon.files()) {
            if self.after.made.contains(&path) && !in_use.contains(&path) {
                let _ = fs::remove_file(path);
            }
        }
        for folder in self.after.made.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}

impl Change {
    fn new(
        touched: &mut Touched,
        target: PathBuf,
        clients: &BTreeSet<Agent>,
        wanted: &[(Agent, &Addition)],
    ) -> Result<Self> {
        let before = file::read(&target)?;
        let (encoding, mut text) = match &before {
            Some(bytes) => Encoding::decode(bytes)?,
            None => (Service::encoding(&touched.path), String::new()),
        };
        touched.is_new |= before.is_none();
        let lines = touched.reconcile(&mut text, clients, wanted)?;
        let is_gone = text.is_empty() && touched.is_new;
        let after = match lines.is_empty() {
            true => before.clone(),
            false => (!is_gone).then(|| encoding.encode(&text)),
        };
        ensure!(after == before || !file::is_read_only(&target), "it is read-only");
        Ok(Self { path: touched.path.clone(), target, before, after, lines })
    }
}

fn save(record: &Record) -> Result<()> {
    let path = Record::path()?;
    let bytes =
        (!record.files.is_empty()).then(|| serde_json::to_vec_pretty(record)).transpose()?;
    let write = || {
        if file::read(&path)? != bytes {
            path.parent().map_or(Ok(()), private::create)?;
            file::write(&path, bytes.as_deref())?;
        }
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn warn(outcome: Result<()>) {
    if let Err(error) = outcome {
        say(format_args!("squeeze: {error:#}"));
    }
}
