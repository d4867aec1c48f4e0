//! Starting an agent with squeeze in place for one run. `docs/agents.md` describes it.
//!
//! Nothing here writes to the user's settings: all goes by flags, variables and temporary files.
//! An agent that loads plugins only from its own folder has such a file there.
//!
//! The agent gets the terminal, the signals and the arguments, and `wrap` exits as it does. Any
//! notice is printed before it starts. If `squeeze` is not on the `PATH`, it is added at the end.
//! Codex runs commands in a login shell, which may reset the `PATH`, so it also gets a `BASH_ENV`
//! file that does so, unless the user has one.
//!
//! A URL of a running squeeze proxy, with `/u/NAME`, is kept. If that proxy has stopped, the
//! private one serves the same name. A settings file that cannot be parsed is an error, and the
//! agent does not start.
//!
//! Claude Code's subscription token is relayed as it is. For Codex, the login in `auth.json`, or
//! else `codex login status`, chooses between the `chatgpt` and `openai` upstreams.

mod aider;
mod claude;
mod codex;
mod gemini;
mod guest;
mod launch;
mod opencode;
mod other;
mod plugin;
mod routing;

use std::path::Path;

use anyhow::Result;
use squeeze_settings::Settings;

pub use launch::Launch;

use crate::agent::Agent;
use crate::context::Context;
use crate::endpoint::Reach;
use crate::finders::network::{Variables, why_always_diverted};
use crate::finders::{self, policy};
use crate::profile::Carrier;
use routing::Routed;

/// Makes everything ready for `program`. The proxy and the files last as long as the result.
///
/// A proxy that would switch off an organisation's policy is used only `despite_policy`.
pub fn prepare(
    program: &Path,
    context: &Context,
    settings: &Settings,
    despite_policy: bool,
) -> Result<Launch> {
    let agent = Agent::of_program(program);
    let name = agent.map_or_else(|| program.display().to_string(), |agent| agent.name().to_owned());
    let mut launch = Launch::new(context)?;
    let wrapped = agent.and_then(|agent| Some((agent, agent.profile().wrap.as_ref()?)));
    let mut detaching = wrapped.iter().flat_map(|(_, wrapping)| &wrapping.detaching_flags);
    if detaching.any(|flag| context.has_flag(&[flag])) {
        launch.notify("a background session outlives wrap, so it runs without squeeze");
        return Ok(launch);
    }
    let reach = wrapped
        .map_or_else(|| other::reach(context), |(agent, _)| finders::reach(agent, context))?;
    let reach = match agent.and_then(|agent| policy::at_stake(agent, context, &reach)) {
        Some(sign) if !despite_policy && !reach.is_proxied() => {
            Reach::Unserved(policy::objection(sign))
        }
        Some(_) => {
            launch.notify(format!(
                "through the proxy, {name} does not fetch its organisation's managed settings"
            ));
            reach
        }
        None => reach,
    };
    let diverted = agent.map(|agent| why_always_diverted(agent, context)).transpose()?.flatten();
    let reach = diverted.map_or(reach, Reach::Unserved);
    let variables = Variables::of(agent, context)?;
    variables.network().adopt();
    if matches!(&reach, Reach::Through(endpoints) if !endpoints.is_empty()) {
        launch.exempt_loopback(&variables);
    }
    let routed = match reach {
        Reach::Through(endpoints) => routing::start(endpoints, context, settings)?,
        Reach::Unserved(why) => Routed::refused(why),
    };
    if let Some(why) = routed.refusals.first() {
        let rest = match wrapped.and_then(|(_, wrapping)| wrapping.without_proxy.as_deref()) {
            _ if !routed.urls.is_empty() => "those requests go direct",
            Some(rest) => rest,
            None => "only `squeeze run` shrinks",
        };
        launch.notify(format!("the proxy cannot serve {name}, as {why}; {rest}"));
    }
    match wrapped {
        Some((agent, wrapping)) => equip(agent, &wrapping.by, &mut launch, context, &routed.urls)?,
        None => other::equip(&mut launch, &name, agent.is_some(), &routed.urls),
    }
    if agent.is_some_and(|agent| agent.shell.as_ref().is_some_and(|shell| shell.is_login)) {
        launch.put_squeeze_on_login_path()?;
    }
    launch.put_squeeze_on_path()?;
    launch.keep(routed.relay);
    Ok(launch)
}

fn equip(
    agent: Agent,
    carrier: &Carrier,
    launch: &mut Launch,
    context: &Context,
    urls: &[(String, String)],
) -> Result<()> {
    match carrier {
        Carrier::SettingsFlag => claude::equip(agent, launch, context, urls),
        Carrier::OverrideFlags => codex::equip(agent, launch, context, urls),
        Carrier::PolicyFlag { policy, subcommands } => {
            gemini::equip(agent, policy, subcommands, launch, context, urls)
        }
        Carrier::SettingsVariable { variable, pure_variable } => {
            opencode::equip(agent, variable, pure_variable, launch, context)
        }
        Carrier::PluginFlag(flag) => plugin::by_flag(agent, flag, launch, context),
        Carrier::PluginFile { variables } => plugin::by_file(agent, variables, launch, context),
        Carrier::VariableOptions => aider::equip(launch, context, urls),
    }
}
