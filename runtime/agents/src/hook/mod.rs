//! The hooks that agents call around each tool: `docs/agents.md` says what each agent allows.

mod call;
mod detour;
mod event;
mod failure;
mod guard;
mod loading;
mod register;
mod shape;
mod shrink;
mod status;

use std::io::Read;
use std::mem::ManuallyDrop;

use anyhow::Result;
use serde_json::Value;
use squeeze_shrinker::Action;

pub use failure::shrink_failure;
pub(crate) use register::Registration;

use crate::agent::Agent;
use call::HookedCall;
use event::HookEvent;
use loading::load;

/// The answer to the event in `input`; `None` leaves the call or its result alone.
pub fn answer(agent: Agent, input: impl Read) -> Result<Option<Value>> {
    let Some(hooks) = &agent.profile().hooks else { return Ok(None) };
    let mut event = HookEvent::read(input, hooks)?;
    if let Some(failures) = agent.failures() {
        failure::attend(agent, failures, &event)?;
    }
    let after = hooks.after.as_ref().filter(|after| {
        after.event == event.hook_event_name && event.tool_name.starts_with(&after.only_tools)
    });
    if after.is_none() && hooks.before.event != event.hook_event_name {
        return Ok(None);
    }
    let folder = event.cwd.take().or_else(|| std::env::current_dir().ok());
    let (settings, rules) = load(folder.as_deref())?;
    let tool = squeeze_shrinker::Call::of_tool(&rules, &event.tool_name, &event.tool_input);
    let (store, response) = (settings.store(), event.tool_response.take());
    let notes = settings.notes();
    // Freeing the rules just before the process ends would only take time.
    let call = ManuallyDrop::new(HookedCall {
        agent,
        hooks,
        event,
        tool,
        folder,
        settings,
        rules,
        store,
        notes,
    });
    Ok(match after {
        None => call.guard().map(|reason| hooks.before.answer.fill(reason)),
        Some(after) if after.skips_edits && call.tool.action == Some(Action::Edit) => None,
        Some(after) if let Some(detour) = &after.detour => {
            call.detour(after, detour, &response)?.map(|file| after.answer.fill(file))
        }
        Some(after) => call.shrink(after, response).map(|response| after.answer.fill(response)),
    })
}
