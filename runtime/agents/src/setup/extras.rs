//! What setup adds only on request: an allow rule, and instructions.

use std::path::PathBuf;

use super::edit::{Addition, lookup};
use super::file;
use crate::agent::Agent;
use crate::context::Context;

const INSTRUCTIONS: &str = include_str!("templates/instructions.md");

/// What is added only on request. Once added, it stays until it is undone.
#[derive(Clone, Copy)]
pub struct Extras {
    /// The rule that lets `squeeze expand` run unasked.
    pub allow_rule: bool,
    /// The lines that teach the model `squeeze run`.
    pub instructions: bool,
    /// The proxy, even where its base URL switches off an organisation's policy.
    pub despite_policy: bool,
}

/// The rule that lets `squeeze expand` run unasked, if it would be asked for.
pub fn allow_rule(agent: Agent, context: &Context) -> Option<(PathBuf, Addition)> {
    let rule = agent.profile().allow.as_ref()?;
    let path = agent.file(rule.file.as_ref(), context);
    if let Addition::Value { at, .. } = &rule.entry
        && rule.only_among_others
    {
        lookup(&file::settings(&path).ok()?, at.split_last()?.1)?.as_object()?;
    }
    Some((path, rule.entry.clone()))
}

/// What teaches the model `squeeze run`, in the file that the agent reads in every project.
pub fn instructions(agent: Agent, context: &Context) -> Option<(PathBuf, Addition)> {
    let wanted = agent.profile().instructions.as_ref()?;
    let lines = INSTRUCTIONS.replace("\r\n", "\n");
    let addition = match &wanted.heading {
        Some(heading) => Addition::File { text: format!("{heading}{lines}") },
        None => Addition::Block { lines },
    };
    Some((agent.file(Some(&wanted.file), context), addition))
}
