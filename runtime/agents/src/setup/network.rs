//! Fitting a proxied agent into a company's network: its requests for squeeze's proxy must not go
//! to the company's, and squeeze's proxy must take the way out that the agent took.

use std::path::PathBuf;

use anyhow::Result;
use squeeze_state::http::Network;

use super::edit::Addition;
use super::saved_network;
use super::shell::Shell;
use super::survey::Survey;
use crate::finders::network::{LOOPBACK, NO_PROXY, Variables, with_loopback};
use crate::finders::{codex, gemini};
use crate::profile::Finder;

impl Survey<'_> {
    pub fn network(&mut self) -> Result<()> {
        let variables = Variables::of(Some(self.client), self.context)?;
        for name in NO_PROXY {
            self.exempt_loopback(name, &variables);
        }
        // The list is saved as setup leaves it, so that a second run finds nothing to change.
        let network = Network::of(|name| match NO_PROXY.contains(&name) {
            true => Some(self.exempt_hosts(name, &variables)),
            false => variables.get(name),
        });
        if network != Network::default() {
            let text = serde_json::to_string_pretty(&network)? + "\n";
            self.want(&saved_network::file(self.client)?, Addition::File { text });
        }
        Ok(())
    }

    /// The agent's list and the shell's, which an entry in the agent's files would hide.
    fn exempt_hosts(&self, name: &str, variables: &Variables<'_>) -> String {
        let exported =
            [name].into_iter().chain(NO_PROXY).find_map(|name| self.context.variable(name));
        with_loopback(&[&variables.exempt_hosts(name), &exported.unwrap_or_default()])
    }

    fn exempt_loopback(&mut self, name: &str, variables: &Variables<'_>) {
        let (is_needed, list) = (variables.diverts_loopback(), self.exempt_hosts(name, variables));
        let finder = self.client.proxy.as_ref().map(|proxy| proxy.finder);
        let is_exported = self.context.variable(name).is_some();
        let entry = self.variable(finder, name, &list);
        let needs_shell =
            entry.is_none() || is_exported && matches!(finder, Some(Finder::GeminiEnvironment));
        if let Some((file, entry)) = entry {
            let before = self.variable(finder, name, &variables.exempt_hosts(name));
            let was_added =
                before.is_some_and(|(_, before)| self.record.has(self.client, &file, &before));
            self.keep(&file, entry, is_needed || was_added);
        }
        if let Some(shell) = Shell::detect() {
            let other = NO_PROXY[usize::from(name == NO_PROXY[0])];
            self.keep(&shell.file, shell.listing(name, other, LOOPBACK), is_needed && needs_shell);
        }
        if is_needed && needs_shell {
            self.note(format!(
                "{} reaches squeeze's proxy only once NO_PROXY has {LOOPBACK}, so start it from a new shell.",
                self.client.name()
            ));
        }
    }

    /// The entry that sets a variable in the agent's own files, if it has such a place.
    fn variable(
        &self,
        finder: Option<Finder>,
        name: &str,
        value: &str,
    ) -> Option<(PathBuf, Addition)> {
        let (agent, context) = (self.client, self.context);
        let (settings, pair) = (agent.settings_file(context), format!("{name}={value}"));
        let env_file = match finder {
            Some(Finder::ClaudeSettings) => {
                return Some((settings, Addition::value(&["env", name], value)));
            }
            Some(Finder::AiderOptions) => {
                return Some((settings, Addition::item(&["set-env"], pair)));
            }
            Some(Finder::CodexProviders) => codex::env_file(agent, context),
            Some(Finder::GeminiEnvironment) => gemini::own_env_file(agent, context),
            _ => return None,
        };
        Some((env_file, Addition::block(name, &pair)))
    }
}
