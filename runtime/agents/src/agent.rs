//! The agents that have a profile, and where their files are.

use std::cmp::Ordering;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, PoisonError, RwLock};

use anyhow::{Result, ensure};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;
use squeeze_shrinker::{Cap, Unit};
use squeeze_state::ShellCap;

use crate::context::Context;
use crate::folders::folder_in;
use crate::profile::{Failures, Place, Profile};

/// The name under which `squeeze mcp` is registered.
pub const MCP_SERVER: &str = "squeeze";

/// A profile, and what is known of it before it is read.
struct Listing {
    name: &'static str,
    variables: &'static [&'static str],
    has_hooks: bool,
    profile: Origin,
}

enum Origin {
    /// Gives the profile, which it reads on the first call.
    Embedded(fn() -> &'static Profile),
    Added(&'static Profile),
}

fn read_embedded(name: &str, json: &str) -> Box<Profile> {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("profiles/{name}.toml: {error}"))
}

include!(concat!(env!("OUT_DIR"), "/profiles.rs"));

static ADDED: RwLock<Vec<Agent>> = RwLock::new(Vec::new());

/// A coding agent or an editor. It is stored as its name, and reads its profile on first use.
#[derive(Clone, Copy)]
pub struct Agent(&'static Listing);

impl Agent {
    /// Every agent, in the order of their profiles.
    pub fn all() -> impl Iterator<Item = Self> {
        let added = ADDED.read().unwrap_or_else(PoisonError::into_inner).clone();
        BUILT_IN.iter().map(Self).chain(added)
    }

    /// Makes an agent known to this process, as if `text` were `profiles/NAME.toml`.
    pub fn add(name: &'static str, text: &str) -> Result<Self> {
        ensure!(Self::named(name).is_none(), "there is already an agent named {name}");
        let profile: &'static Profile = Box::leak(Box::new(toml::from_str(text)?));
        let variables = profile.shell.iter().flat_map(|shell| &shell.variables);
        let agent = Self(Box::leak(Box::new(Listing {
            name,
            variables: variables.map(String::as_str).collect::<Vec<_>>().leak(),
            has_hooks: profile.hooks.is_some(),
            profile: Origin::Added(profile),
        })));
        ADDED.write().unwrap_or_else(PoisonError::into_inner).push(agent);
        Ok(agent)
    }

    /// The agent of this name, in either case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|agent| agent.name().eq_ignore_ascii_case(name))
    }

    /// The agent in whose shell this process runs. Where one runs in another, it is the first.
    pub fn of_environment() -> Option<Self> {
        Self::all().find(|agent| agent.0.variables.iter().any(|name| folder_in(name).is_some()))
    }

    /// The agent that `program` starts in a terminal, whatever its folder and extension.
    pub(crate) fn of_program(program: &Path) -> Option<Self> {
        let name = program.file_stem()?;
        let is_named = |program| name.eq_ignore_ascii_case(program);
        Self::all().find(|agent| agent.terminal_program().is_some_and(is_named))
    }

    /// Its name on the command line and in what squeeze stores: that of its profile's file.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Whether `squeeze hook` answers it.
    pub fn has_hooks(self) -> bool {
        self.0.has_hooks
    }

    /// Its name, and how much it sends of a command's output, if that is known.
    pub fn shell_cap(self) -> Option<(&'static str, ShellCap)> {
        Some((self.name(), self.shell.as_ref()?.cap?))
    }

    /// What a result must keep to in its shell, if it counts exactly.
    pub fn exact_cap(self) -> Option<Cap> {
        // Room for the agent's own words, such as `Exit code 1`, and for a notice on standard error.
        const MARGIN: usize = 400;
        let cap = self.shell.as_ref().filter(|shell| shell.counts_utf16)?.cap?;
        let [of_success, of_failure] =
            [cap.of_success, cap.of_failure].map(|most| most.saturating_sub(MARGIN));
        Some(Cap { unit: Unit::Utf16, of_success, of_failure })
    }

    /// How its failed commands' output is reached, if that is needed and works on this system.
    pub(crate) fn failures(self) -> Option<&'static Failures> {
        self.profile().hooks.as_ref()?.failures.as_ref().filter(|_| cfg!(unix))
    }

    /// Whether its program is on the PATH, or it has left settings.
    pub fn is_installed(self, context: &Context) -> bool {
        let folder = self.folder(context);
        let trace = if folder == context.home { self.settings_file(context) } else { folder };
        which::which(self.program()).is_ok() || trace.exists()
    }

    pub(crate) fn profile(self) -> &'static Profile {
        match self.0.profile {
            Origin::Embedded(read) => read(),
            Origin::Added(profile) => profile,
        }
    }

    pub(crate) fn program(self) -> &'static str {
        self.profile().program.as_deref().unwrap_or(self.name())
    }

    /// The program that `wrap` starts. An editor may have none.
    pub(crate) fn terminal_program(self) -> Option<&'static str> {
        let own = self.profile().wrap.as_ref().and_then(|wrapping| wrapping.program.as_deref());
        own.or((!self.is_editor).then(|| self.program()))
    }

    /// The folder of the user's settings, whether or not it exists.
    pub(crate) fn folder(self, context: &Context) -> PathBuf {
        self.folder.find(&context.home, &context.home)
    }

    /// One of its files, whether or not it exists. With no `place`, that of the user's settings.
    pub(crate) fn file(self, place: Option<&Place>, context: &Context) -> PathBuf {
        place.unwrap_or(&self.settings).find(&context.home, &self.folder(context))
    }

    pub(crate) fn settings_file(self, context: &Context) -> PathBuf {
        self.file(None, context)
    }

    /// The file that holds its hooks, or is its plugin.
    pub(crate) fn hooks_file(self, context: &Context) -> PathBuf {
        self.file(self.hooks.as_ref().and_then(|hooks| hooks.file.as_ref()), context)
    }

    /// The file that holds the user's MCP servers.
    pub(crate) fn mcp_file(self, context: &Context) -> PathBuf {
        self.file(self.mcp.as_ref().and_then(|mcp| mcp.file.as_ref()), context)
    }

    /// The table of its MCP servers, and the member [`MCP_SERVER`] that starts `program mcp`.
    pub(crate) fn mcp_entry(self, program: &Path) -> Option<(&'static str, Value)> {
        let mcp = self.profile().mcp.as_ref()?;
        Some((&mcp.table, mcp.server.fill(program.to_string_lossy())))
    }
}

impl Deref for Agent {
    type Target = Profile;

    fn deref(&self) -> &Profile {
        self.profile()
    }
}

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Agent {}

impl PartialOrd for Agent {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Agent {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.order, self.name()).cmp(&(other.order, other.name()))
    }
}

impl Serialize for Agent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Agent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| de::Error::custom(format!("unknown agent `{name}`")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_profile_is_sound() {
        for agent in Agent::all() {
            let (name, profile) = (agent.name(), agent.profile());
            if let Some(hooks) = &profile.hooks {
                assert_ne!(hooks.handler.is_some(), hooks.plugin.is_some(), "{name}");
                assert!(profile.shell.is_some(), "{name} has hooks, so doctor needs its shell");
            }
        }
    }

    #[test]
    fn a_misspelt_key_is_refused() {
        let error = Agent::add("typo", "order = 9\nfolder = ['~']\nsetings = ['a.json']").err();
        assert!(error.unwrap().to_string().contains("setings"));
    }
}
