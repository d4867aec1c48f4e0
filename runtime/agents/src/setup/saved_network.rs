//! The network of each proxied agent, as setup found it, for a proxy that has no shell's variables.
//!
//! `network/v1/AGENT.network` in the state folder is a [`Network`] as JSON.

use std::path::PathBuf;

use anyhow::Result;
use squeeze_state::http::Network;

use crate::agent::Agent;
use crate::context::read_text;
use crate::folders::state_folder;

pub(super) fn folder() -> Result<PathBuf> {
    Ok(state_folder()?.join("network").join("v1"))
}

pub(super) fn file(agent: Agent) -> Result<PathBuf> {
    Ok(folder()?.join(format!("{}.network", agent.name())))
}

/// What setup saved for `agent`, which is a direct connection if it saved nothing.
pub(crate) fn of(agent: Agent) -> Network {
    let text = file(agent).and_then(|file| read_text(&file)).unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}

/// Makes this process trust what any agent trusts, and take an agent's proxy if it has none itself.
pub fn adopt() {
    Agent::all().map(of).fold(Network::of_environment(), Network::or).adopt();
}
