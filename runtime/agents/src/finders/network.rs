//! The variables by which an agent finds its way through a company's network.

use anyhow::Result;
use squeeze_state::http::Network;

use super::{aider, claude, codex, gemini};
use crate::agent::Agent;
use crate::context::{Context, dotenv, read_text};
use crate::profile::Finder;

/// The host of the base URLs that lead to squeeze's proxy.
pub const LOOPBACK: &str = "127.0.0.1";
/// Programs differ in which of these they read first.
pub const NO_PROXY: [&str; 2] = ["NO_PROXY", "no_proxy"];

type Lookup<'a> = Box<dyn Fn(&str) -> Option<String> + 'a>;

/// The variables that an agent will have, from the environment and from its own files.
pub struct Variables<'a>(Lookup<'a>);

impl<'a> Variables<'a> {
    /// With no `agent`, they are the environment's.
    pub fn of(agent: Option<Agent>, context: &'a Context) -> Result<Self> {
        let finder = agent.and_then(|agent| Some((agent, agent.proxy.as_ref()?.finder)));
        Ok(Self(match finder {
            Some((agent, Finder::ClaudeSettings)) => {
                let layers = claude::accepted_layers(agent, context)?;
                Box::new(move |name| claude::variable(context, &layers, name))
            }
            Some((agent, Finder::CodexProviders)) => {
                let text = read_text(&codex::env_file(agent, context))?;
                Box::new(move |name| dotenv(&text, name).or_else(|| context.variable(name)))
            }
            Some((agent, Finder::GeminiEnvironment)) => {
                let text = gemini::loaded_env_text(agent, context)?;
                Box::new(move |name| context.variable(name).or_else(|| dotenv(&text, name)))
            }
            Some((_, Finder::AiderOptions)) => {
                let sources = aider::Sources::read(context)?;
                Box::new(move |name| sources.in_force(name))
            }
            _ => Box::new(|name| context.variable(name)),
        }))
    }

    /// The value of a variable, unless it is empty.
    pub fn get(&self, name: &str) -> Option<String> {
        self.0(name).filter(|value| !value.is_empty())
    }

    pub fn network(&self) -> Network {
        Network::of(&self.0)
    }

    /// The list that a program which reads `name` first goes by.
    pub fn exempt_hosts(&self, name: &str) -> String {
        let lists = [name].into_iter().chain(NO_PROXY);
        lists.into_iter().find_map(|name| self.get(name)).unwrap_or_default()
    }

    /// Whether requests for squeeze's proxy may go to the network's proxy instead.
    pub fn diverts_loopback(&self) -> bool {
        let exempts = |name| has_loopback(&self.exempt_hosts(name));
        self.network().has_proxy() && !NO_PROXY.into_iter().all(exempts)
    }
}

/// Why no variable or option can keep `agent`'s requests for loopback off the network's proxy.
pub fn why_always_diverted(agent: Agent, context: &Context) -> Result<Option<String>> {
    if !matches!(agent.proxy.as_ref().map(|proxy| proxy.finder), Some(Finder::CodexProviders)) {
        return Ok(None);
    }
    let file = codex::env_file(agent, context);
    let text = read_text(&file)?;
    let is_pinned =
        NO_PROXY.iter().filter_map(|name| dotenv(&text, name)).any(|list| !has_loopback(&list));
    let is_diverted = is_pinned && Variables::of(Some(agent), context)?.diverts_loopback();
    Ok(is_diverted.then(|| format!("NO_PROXY in {} lacks {LOOPBACK}", file.display())))
}

fn has_loopback(list: &str) -> bool {
    hosts(list).any(|host| ["*", LOOPBACK].contains(&host))
}

/// The members of a list in the form of `NO_PROXY`.
pub fn hosts(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ']).map(str::trim).filter(|host| !host.is_empty())
}

/// One list with loopback and the hosts of all of `lists`, each once.
pub fn with_loopback(lists: &[&str]) -> String {
    let mut all = Vec::new();
    for host in lists.iter().flat_map(|list| hosts(list)).chain([LOOPBACK]) {
        if !all.contains(&host) {
            all.push(host);
        }
    }
    // To most programs a star means every host only if it stands alone.
    if all.contains(&"*") { "*".to_owned() } else { all.join(",") }
}
