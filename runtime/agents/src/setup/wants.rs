//! What each client's files must hold.

use std::collections::BTreeSet;
use std::env;
use std::path::Path;

use anyhow::{Context as _, Result};
use serde_json::Value;
use squeeze_settings::Config;

use super::edit::Addition;
use super::extras::{Extras, allow_rule, instructions};
use super::file;
use super::record::Record;
use super::routes::trusted_hooks_name;
use super::shell::Shell;
use super::survey::{Survey, Wants};
use crate::agent::{Agent, MCP_SERVER};
use crate::context::Context;
use crate::hook::Registration;
use crate::profile::Trust;

impl Wants {
    /// Clients that name another port than the settings do are added to `clients`.
    pub fn of(clients: &mut BTreeSet<Agent>, record: &Record, extras: Extras) -> Result<Self> {
        let (context, settings) = (&Context::of_user()?, &Config::read(None)?.settings);
        if record.port != Some(settings.port.value.0) {
            clients.extend(&record.proxied);
        }
        let own = env::current_exe()?;
        // The link on the PATH outlasts an upgrade, and the file behind it may not.
        let on_path = which::which("squeeze").ok();
        let link =
            on_path.clone().filter(|link| link.canonicalize().ok() == own.canonicalize().ok());
        let program = std::path::absolute(link.unwrap_or(own))?;
        let squeeze = program.to_str().context("the path of squeeze is not Unicode")?;

        let mut wants = Self::default();
        for &client in &*clients {
            if extras.despite_policy || record.despite_policy.contains(&client) {
                wants.despite_policy.insert(client);
            }
            let mut survey =
                Survey { client, context, record, settings, squeeze, wants: &mut wants };
            let failure =
                || format!("nothing was changed, since {} cannot be set up", client.name());
            survey.gather(extras).with_context(failure)?;
            if client.shell.is_some() || client.mcp.is_some() {
                survey.path(program.parent().unwrap_or(&program), on_path.is_some());
            }
        }
        Ok(wants)
    }
}

impl Survey<'_> {
    fn gather(&mut self, extras: Extras) -> Result<()> {
        let (client, context) = (self.client, self.context);
        let is_proxied = self.proxy()?;
        if client.mcp.as_ref().is_some_and(|mcp| mcp.is_set_up)
            && let Some((table, server)) = client.mcp_entry(Path::new(self.squeeze))
        {
            self.want(&client.mcp_file(context), Addition::value(&[table, MCP_SERVER], server));
        }
        self.hooks(is_proxied)?;
        if let Some((path, rule)) = allow_rule(client, context) {
            // A rule that the user has taken out does not come back unasked.
            let is_there = file::holds(&path, &rule)?;
            if is_there || extras.allow_rule {
                self.want(&path, rule);
            } else {
                self.wants.unallowed.push(client);
            }
        }
        match instructions(client, context) {
            Some((path, entry)) if extras.instructions || file::holds(&path, &entry)? => {
                self.want(&path, entry)
            }
            None if extras.instructions => self
                .note(format!("{} has no file of instructions for all projects.", client.name())),
            _ => {}
        }
        Ok(())
    }

    fn hooks(&mut self, is_proxied: bool) -> Result<()> {
        let (client, program) = (self.client, Path::new(self.squeeze));
        let Some(hooks) = &client.profile().hooks else { return Ok(()) };
        let path = client.hooks_file(self.context);
        if let Some(text) = client.plugin(program) {
            self.want(&path, Addition::File { text });
        }
        let mut entries = client.registrations(program);
        if let Some(event) = hooks.start_event.as_ref().filter(|_| is_proxied) {
            entries.extend(client.registration(event, program, &self.start_arguments()));
        }
        for entry in entries {
            if let Some(trust) = &hooks.trust {
                self.trust(trust, &path, &entry)?;
            }
            self.want(&path, Addition::item(&["hooks", entry.event], entry.group));
        }
        for (key, value) in &hooks.required {
            self.want(&path, Addition::Required { key: key.clone(), value: value.clone() });
        }
        Ok(())
    }

    /// Codex skips a hook unless `config.toml` has its hash, under its place in `path`.
    fn trust(&mut self, trust: &Trust, path: &Path, hook: &Registration) -> Result<()> {
        let (event, group) = (hook.event, &hook.group);
        let saved = file::settings(path)?;
        let groups = saved["hooks"][event].as_array().cloned().unwrap_or_default();
        let is_outdated = |saved: &&Value| {
            saved != &group
                && self.record.has(
                    self.client,
                    path,
                    &Addition::item(&["hooks", event], (*saved).clone()),
                )
        };
        let is_own = |saved: &Value| saved["hooks"][0]["command"] == group["hooks"][0]["command"];
        if groups.iter().any(|saved| is_own(saved) && saved != group) {
            // The user has changed it, and Codex asks them.
            return Ok(());
        }
        let index = groups
            .iter()
            .filter(|saved| !is_outdated(saved))
            .take_while(|saved| !is_own(saved))
            .count();

        let (key, hash) =
            hook.trust(Some(&trusted_hooks_name(self.client, trust, self.context)?), index);
        let entry = Addition::value(&["hooks", "state", &key, "trusted_hash"], hash);
        self.want(&self.client.settings_file(self.context), entry);
        Ok(())
    }

    /// Markers and instructions name `squeeze`, which the agent's shell must find.
    fn path(&mut self, folder: &Path, is_on_path: bool) {
        let shell = Shell::detect().filter(|_| !self.client.is_editor);
        if let Some(shell) = &shell {
            self.keep(&shell.file, shell.extending_path(folder), !is_on_path);
        }
        let is_login = self.client.shell.as_ref().is_some_and(|shell| shell.is_login);
        let is_standard =
            ["/usr/bin", "/usr/local/bin"].iter().any(|standard| folder == Path::new(standard));
        if let Some(login) = Shell::login_bash().filter(|_| is_login) {
            self.keep(&login.file, login.extending_path(folder), !is_standard);
        }
        if !is_on_path {
            let how = match shell {
                Some(_) => "Start agents from a new shell, which will have it",
                None => &format!("Add {} to the PATH", folder.display()),
            };
            self.note(format!(
                "squeeze is not on the PATH, where agents look for `squeeze expand`. {how}."
            ));
        }
    }
}
