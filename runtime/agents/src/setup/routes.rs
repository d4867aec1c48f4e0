//! The ways in which a client reaches squeeze, read from its own files and not from the record.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::extras::{allow_rule, instructions};
use super::file;
use crate::agent::{Agent, MCP_SERVER};
use crate::context::Context;
use crate::endpoint::Reach;
use crate::finders::{policy, reach};
use crate::hook::Registration;
use crate::profile::{Switch, Trust};

const STARTS_PROXY: &str = " proxy start --quiet";

/// One way in which a client reaches squeeze.
#[derive(Debug)]
pub enum Route {
    /// `squeeze hook`, or on `SessionStart` `squeeze proxy start`, as a line for the shell.
    Hook {
        /// When it runs.
        event: String,
        /// The line.
        command: String,
    },
    /// The file of a plugin.
    Plugin(PathBuf),
    /// A base URL in force that names a squeeze proxy, under its variable or key.
    Proxy {
        /// The variable or key.
        key: String,
        /// Its value.
        url: String,
    },
    /// The program and arguments of the MCP server.
    Mcp(Vec<String>),
    /// The file that lets `squeeze expand` run unasked.
    AllowRule(PathBuf),
    /// The file that teaches `squeeze run`.
    Instructions(PathBuf),
}

impl Route {
    /// Whether it is the hook that starts the proxy.
    pub fn starts_proxy(&self) -> bool {
        matches!(self, Self::Hook { command, .. } if command.contains(STARTS_PROXY))
    }
}

/// What `client` has now. A file of its that cannot be read is an error.
pub fn routes(client: Agent, context: &Context) -> Result<Vec<Route>> {
    let mut routes = hooks(client, context)?;
    if let Reach::Through(endpoints) = reach(client, context)? {
        let proxied = endpoints.into_iter().filter(|endpoint| endpoint.proxied().is_some());
        routes.extend(proxied.filter_map(|endpoint| {
            Some(Route::Proxy { key: endpoint.key, url: endpoint.current? })
        }));
    }
    routes.extend(mcp(client, context)?);
    let extras = [
        (allow_rule(client, context), Route::AllowRule as fn(_) -> _),
        (instructions(client, context), Route::Instructions),
    ];
    for (extra, route) in extras {
        if let Some((path, entry)) = extra
            && file::holds(&path, &entry)?
        {
            routes.push(route(path));
        }
    }
    Ok(routes)
}

fn hooks(client: Agent, context: &Context) -> Result<Vec<Route>> {
    let Some(hooks) = &client.hooks else { return Ok(Vec::new()) };
    let path = client.hooks_file(context);
    if hooks.plugin.is_some() {
        return Ok(path.is_file().then_some(Route::Plugin(path)).into_iter().collect());
    }
    let (settings, mut found) = (file::settings(&path)?, Vec::new());
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for handler in items(groups).flat_map(|group| items(&group["hooks"]).chain([group])) {
            let command = handler["command"].as_str().unwrap_or_default();
            if command.contains(STARTS_PROXY)
                || client.owns(&serde_json::json!({ "hooks": [handler] }))
            {
                found.push(Route::Hook { event: event.clone(), command: command.to_owned() });
            }
        }
    }
    Ok(found)
}

/// Why `client` would skip squeeze's hooks although they are registered, if it would.
pub fn why_hooks_are_off(client: Agent, context: &Context) -> Result<Option<&'static str>> {
    let settings = file::settings(&client.settings_file(context))?;
    let Some(hooks) = &client.profile().hooks else { return Ok(None) };
    let managed = policy::managed_settings(client, context);
    let is_off = |switch: &&Switch| {
        managed.iter().chain([&settings]).filter_map(|layer| layer.pointer(&switch.at)).any(|set| {
            *set == switch.off
                || items(set).any(|member| items(&switch.off).any(|off| off == member))
        })
    };
    if let Some(trust) = &hooks.trust
        && !trusts_guard(client, trust, &hooks.before.event, &settings, context)?
    {
        return Ok(Some("it is disabled or not trusted under `hooks.state`"));
    }
    Ok(hooks.switches.iter().find(is_off).map(|switch| switch.why.as_str()))
}

fn trusts_guard(
    client: Agent,
    trust: &Trust,
    event: &'static str,
    settings: &Value,
    context: &Context,
) -> Result<bool> {
    let name = trusted_hooks_name(client, trust, context)?;
    let saved = file::settings(&client.hooks_file(context))?;
    let groups = items(&saved["hooks"][event]).enumerate();
    let mut own = groups.filter(|numbered| client.owns(numbered.1)).peekable();
    Ok(own.peek().is_none()
        || own.any(|(index, group)| {
            let entry = Registration { event, group: group.clone() };
            let (key, hash) = entry.trust(Some(&name), index);
            let state = &settings["hooks"]["state"][key];
            // Only Codex can hash a hook to which the user has added members.
            let sizes = [group, &group["hooks"][0]]
                .map(|value| value.as_object().map(|members| members.len()));
            let is_edited = sizes != [Some(1), Some(3)];
            let trusted = state["trusted_hash"].as_str();
            state["enabled"] != false && trusted.is_some_and(|trusted| is_edited || trusted == hash)
        }))
}

/// The path by which an agent that must trust its hooks knows their file.
pub(super) fn trusted_hooks_name(
    client: Agent,
    trust: &Trust,
    context: &Context,
) -> Result<PathBuf> {
    let path = client.hooks_file(context);
    Ok(match context.path(&trust.resolved_variable).filter(|_| cfg!(unix)) {
        Some(moved) => file::resolve(&moved)?.join(path.strip_prefix(&moved)?),
        None => path,
    })
}

fn mcp(client: Agent, context: &Context) -> Result<Option<Route>> {
    let Some(mcp) = &client.mcp else { return Ok(None) };
    let settings = file::settings(&client.mcp_file(context))?;
    let server = &settings[&mcp.table][MCP_SERVER];
    let words = [&server["command"]]
        .into_iter()
        .chain(items(&server["command"]))
        .chain(items(&server["args"]));
    let words: Vec<_> = words.filter_map(Value::as_str).map(str::to_owned).collect();
    Ok((!words.is_empty()).then_some(Route::Mcp(words)))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hook { event, command } => write!(f, "hook: {event} runs {command}"),
            Self::Plugin(file) => write!(f, "plugin: {}", file.display()),
            Self::Proxy { key, url } => write!(f, "proxy: {key} = {url}"),
            Self::Mcp(words) => write!(f, "MCP server: {}", words.join(" ")),
            Self::AllowRule(file) => write!(f, "allow rule: {}", file.display()),
            Self::Instructions(file) => write!(f, "instructions: {}", file.display()),
        }
    }
}
