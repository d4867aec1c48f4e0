//! Claude Code adds `--settings` and `--mcp-config` to what its files say.

use anyhow::Result;
use serde_json::json;

use super::launch::{Launch, append, member};
use crate::agent::{Agent, MCP_SERVER};
use crate::context::Context;
use crate::finders::claude::{BASE_URL, TOOL_SEARCH, flag_settings, layers, variable};
use crate::setup::edit::Addition;

pub fn equip(
    agent: Agent,
    launch: &mut Launch,
    context: &Context,
    urls: &[(String, String)],
) -> Result<()> {
    // It reads only the last `--settings`, so the user's and ours become one.
    let (mut settings, layers) = (flag_settings(context)?, layers(agent, context)?);
    for given in context.given(&["--settings"]).into_iter().rev() {
        launch.arguments.drain(given.span);
    }
    for (name, url) in urls {
        // A gateway of the user's may not know tool search, which was off for it before.
        let was_direct = variable(context, &layers, name).is_none_or(|value| value.is_empty());
        if name == BASE_URL && was_direct && variable(context, &layers, TOOL_SEARCH).is_none() {
            launch.set(TOOL_SEARCH, "true");
        }
        *member(&mut settings, &["env", name])? = url.as_str().into();
        launch.set(name, url);
    }
    for (name, list) in &launch.exemptions {
        *member(&mut settings, &["env", name])? = list.as_str().into();
    }
    for entry in agent.registrations(&launch.squeeze) {
        let lists =
            layers.iter().filter_map(|layer| layer.settings["hooks"][entry.event].as_array());
        if !lists.flatten().any(|group| agent.owns(group)) {
            append(&mut settings, &["hooks", entry.event], entry.group)?;
        }
    }
    if let Some(Addition::Item { at, value }) = agent.allow.as_ref().map(|rule| &rule.entry) {
        let at: Vec<_> = at.iter().map(String::as_str).collect();
        append(&mut settings, &at, value.clone())?;
    }
    let mut options = vec![("settings", settings)];
    if let Some((table, entry)) = agent.mcp_entry(&launch.squeeze) {
        options.push(("mcp-config", json!({ table: { MCP_SERVER: entry } })));
    }
    for (option, value) in options {
        let file = launch.write(&format!("{option}.json"), &value.to_string())?;
        // With `=`, a list option cannot swallow the prompt.
        launch.insert(0, [format!("--{option}={file}")]);
    }
    Ok(())
}
