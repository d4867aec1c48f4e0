//! Getting to the whole output of a failed command, which the agent would cut before any hook.
//!
//! The agent sends a command's output to a file, and reads that once the shell has ended. It also
//! lets a hook add to a script that the shell runs first. There squeeze sets a trap on exit, which
//! after a failure replaces a long output by its shrunk form. So squeeze is in no pipe and is no
//! parent of the command, and whatever goes wrong, the agent finds the file as the command left it.

mod background;
mod command;
mod output;
mod trap;

use anyhow::Result;
use serde_json::json;
use squeeze_shrinker::{Call, Reader, Shrinker};
use squeeze_state::Source;

use super::event::HookEvent;
use super::loading::load;
use super::shrink::route;
use crate::agent::Agent;
use crate::profile::{Failures, WindowsShell};
use output::Output;

/// What the agent's `Exit code 127` and its newline take of the cap.
const HEADING: usize = 14;

/// Does what an event means for failures. Only the start of a session can give an error.
pub(super) fn attend(agent: Agent, failures: &Failures, event: &HookEvent) -> Result<()> {
    if event.hook_event_name == failures.event {
        return trap::set(agent, failures);
    }
    if agent.shell.as_ref().is_some_and(|shell| shell.tool == event.tool_name) {
        background::note(&failures.background, event);
    }
    Ok(())
}

/// Shrinks the file that standard output leads to, if `agent` is about to cut it. A shell that was
/// given `script` is exiting with `status`.
pub fn shrink_failure(agent: Agent, status: i32, script: &str) -> Result<()> {
    let Some((failures, shell)) = agent.failures().zip(agent.shell.as_ref()) else { return Ok(()) };
    let room = shell.cap.map_or(usize::MAX, |cap| cap.of_failure.saturating_sub(HEADING));
    let Some(output) = Output::longer_than(room, &failures.output)? else { return Ok(()) };
    let command = command::in_script(script, &failures.command_after).unwrap_or_default();
    let has_succeeded =
        status == 0 || status == 1 && command::ends_with_any(&command, &failures.succeed_with_1);
    if has_succeeded || background::is_noted(&command, &output.path) {
        return Ok(());
    }

    let folder = std::env::current_dir().ok();
    let (settings, rules) = load(folder.as_deref())?;
    let (store, notes) = (settings.store(), settings.notes());
    let shrinker = Shrinker { notes: notes.as_deref(), ..Shrinker::new(&settings, &rules, &store) };
    let call = Call::of_tool(&rules, &shell.tool, &json!({ "command": command }));
    let call = Call { exit_code: Some(status), ..call };
    let route = Some(route(WindowsShell::Bash));
    let reader = Reader { route, cap: agent.exact_cap(), ..Reader::default() };
    let (mut failed, mut text) = (output.bytes.as_slice(), Vec::new());
    let shrunk = shrinker.shrink(&call, &reader, &mut failed, &mut text)?;
    if text == output.bytes || !output.replace(&text)? {
        return Ok(());
    }
    if let Some(journal) = settings.journal() {
        let event = shrunk.event(Source::Hook, &call, &rules).capped(agent.shell_cap(), true);
        journal.record(&[event.in_project(folder.as_deref())]);
    }
    let [came, sent] = [&output.bytes, &text].map(|bytes| String::from_utf8_lossy(bytes));
    shrinker.tell_guard(&call, &came, &sent).map_err(anyhow::Error::msg)
}
