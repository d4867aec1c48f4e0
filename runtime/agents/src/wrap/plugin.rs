//! Agents that take their hooks for one run as a plugin, and need no proxy.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context as _, Result};
use serde_json::json;

use super::guest::GuestFile;
use super::launch::{Launch, append};
use crate::agent::Agent;
use crate::context::Context;
use crate::profile::PluginFlag;
use crate::setup::{Route, routes, why_hooks_are_off};

/// What tells a plugin in the agent's own folder that this is its run. `plugins/ask.js` reads it.
const RUN_VARIABLE: &str = "SQUEEZE_WRAP_RUN";
const HOOKS_FILE: &str = "hooks/hooks.json";

pub fn by_flag(
    agent: Agent,
    carrier: &PluginFlag,
    launch: &mut Launch,
    context: &Context,
) -> Result<()> {
    let first = context.arguments.first();
    if first.is_some_and(|word| carrier.subcommands.iter().any(|name| word == name.as_str())) {
        return Ok(());
    }
    if let Some(why) = why_hooks_are_off(agent, context)? {
        launch.notify(format!("{} may skip squeeze's hooks, since {why}", agent.name()));
    }
    if is_set_up(agent, context)? {
        return Ok(());
    }
    let plugin = match &carrier.manifest {
        Some(manifest) => write_folder(agent, manifest, launch)?,
        None => launch.write("squeeze.js", &agent.plugin(&launch.squeeze).unwrap_or_default())?,
    };
    launch.insert(0, [carrier.flag.clone(), plugin]);
    Ok(())
}

/// Other runs of the agent load this file too, as may later ones if `wrap` is killed. In those it
/// does nothing.
pub fn by_file(
    agent: Agent,
    variables: &BTreeMap<String, String>,
    launch: &mut Launch,
    context: &Context,
) -> Result<()> {
    if is_set_up(agent, context)? {
        return Ok(());
    }
    let usual = agent.hooks_file(context);
    let failure = || format!("cannot write a plugin beside {}", usual.display());
    let mut guest = GuestFile::beside(&usual).with_context(failure)?;
    let plugin = agent.plugin_for_run(&launch.squeeze, &guest.name()).unwrap_or_default();
    guest.write(&plugin).with_context(failure)?;
    launch.set(RUN_VARIABLE, guest.name());
    variables.iter().for_each(|(name, value)| launch.set(name, value));
    launch.guest = Some(guest);
    Ok(())
}

/// Whether it has squeeze's hooks already, which would otherwise run twice.
fn is_set_up(agent: Agent, context: &Context) -> Result<bool> {
    let routes = routes(agent, context)?;
    Ok(routes.iter().any(|route| matches!(route, Route::Hook { .. } | Route::Plugin(_))))
}

/// Writes a plugin that holds only the hooks, and gives its folder.
fn write_folder(agent: Agent, manifest: &str, launch: &mut Launch) -> Result<String> {
    let mut hooks = json!(agent.hooks.as_ref().map(|hooks| &hooks.required));
    for entry in agent.registrations(&launch.squeeze) {
        append(&mut hooks, &["hooks", entry.event], entry.group)?;
    }
    let about = json!({ "name": "squeeze", "hooks": HOOKS_FILE });
    launch.write(&format!("plugin/{manifest}"), &about.to_string())?;
    let file = launch.write(&format!("plugin/{HOOKS_FILE}"), &hooks.to_string())?;
    let folder = Path::new(&file).ancestors().nth(2).context("the plugin has no folder")?;
    Ok(folder.display().to_string())
}
