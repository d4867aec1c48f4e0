//! Finding an agent's login and base URLs, which takes more than a profile can say.

pub mod aider;
pub mod claude;
mod claude_clouds;
pub mod codex;
pub mod gemini;
pub mod network;
pub mod policy;

use anyhow::Result;

use crate::agent::Agent;
use crate::context::Context;
use crate::endpoint::Reach;
use crate::profile::Finder;

/// Where the agent's requests go now. A settings file that cannot be read is an error, since it may
/// name the only server that the user's key is meant for.
pub fn reach(agent: Agent, context: &Context) -> Result<Reach> {
    match agent.proxy.as_ref().map(|proxy| proxy.finder) {
        Some(Finder::ClaudeSettings) => claude::reach(agent, context),
        Some(Finder::CodexProviders) => codex::reach(agent, context),
        Some(Finder::GeminiEnvironment) => gemini::reach(agent, context),
        Some(Finder::AiderOptions) => aider::reach(context),
        None => Ok(Reach::Through(Vec::new())),
    }
}
