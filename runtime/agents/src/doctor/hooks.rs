//! Calling a hook as its agent would.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::canary::{COMMAND, PLACEHOLDER, secret};
use super::exam::Exam;
use super::finding::{Finding, Status};
use super::program::{Program, scratch_folder};
use crate::agent::Agent;
use crate::context::read_text;
use crate::profile::{AfterCall, Failures, Hooks, WindowsShell};

/// A hook as it is registered.
#[derive(Clone, Copy)]
pub struct Hook<'a> {
    pub agent: Agent,
    pub hooks: &'a Hooks,
    pub start: Start<'a>,
}

/// How the agent starts a hook.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    /// By a line for the shell.
    Line(&'a str),
    /// By a plugin. The command that it would run is run in its place.
    Plugin(&'a Path),
}

impl Hook<'_> {
    fn shell_tool(self) -> &'static str {
        self.agent.profile().shell.as_ref().map_or("", |shell| &shell.tool)
    }

    /// An event with the usual names of members, as this agent would send it.
    fn in_agents_words(self, usual: &Value) -> Value {
        let mut members = usual.as_object().cloned().unwrap_or_default();
        let after = self.hooks.after.as_ref();
        if let Some(after) = after.filter(|after| usual["hook_event_name"] == after.event) {
            if !after.only_tools.is_empty() {
                members["tool_name"] = format!("{}run_command", after.only_tools).into();
            }
            if after.is_json_text {
                members["tool_response"] = usual["tool_response"].to_string().into();
            }
        }
        let mut event = Value::Null;
        for (name, value) in members {
            let own = self.hooks.members.get(&name).unwrap_or(&name).trim_start_matches('/');
            *own.split('/').fold(&mut event, |within, step| &mut within[step]) = value;
        }
        event
    }

    /// The command to run. It is an error if its binary is gone.
    pub fn command(self) -> Result<Command> {
        let (program, words) = match self.start {
            Start::Line(line) => {
                let shell = match (cfg!(windows), self.hooks.windows_shell) {
                    (false, _) => ["/bin/sh", "-c"],
                    (true, WindowsShell::Bash) => ["bash", "-c"],
                    (true, WindowsShell::PowerShell) => ["powershell", "-Command"],
                };
                let first = shlex::Shlex::new(line).find(|word| word != "&");
                // Any other word may be one that the shell expands.
                let program = first.filter(|word| Path::new(word).is_absolute());
                (program, [shell[0], shell[1], line].map(str::to_owned))
            }
            Start::Plugin(file) => {
                let program = self.agent.plugin_program(&read_text(file)?);
                let program =
                    program.with_context(|| format!("{} calls nothing", file.display()))?;
                (Some(program.clone()), [program, "hook".into(), self.agent.name().into()])
            }
        };
        if let Some(program) = program {
            ensure!(which::which(&program).is_ok(), "the hook runs {program}, which is not there");
        }
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        Ok(command)
    }
}

impl Exam {
    fn ask(&self, hook: Hook<'_>, event: &str, command: &str, response: Value) -> Result<Value> {
        let mut program = Program::start(hook.command()?)?;
        let usual = json!({
            "hook_event_name": event,
            "session_id": "squeeze-doctor",
            "tool_use_id": "squeeze-doctor",
            "cwd": self.context.folder.as_deref().and_then(Path::to_str),
            "transcript_path": scratch_folder()?.join("chats").join("doctor.jsonl").to_str(),
            "tool_name": hook.shell_tool(),
            "tool_input": { "command": command },
            "tool_response": response,
        });
        program.send(&hook.in_agents_words(&usual));
        program.close_input();
        program.read_json()
    }

    /// Announces a command, which never runs, that would save stand-ins over a secret.
    pub(super) fn guard(&self, hook: Hook<'_>) -> Result<Finding> {
        let event = &hook.hooks.before.event;
        let mut file = tempfile::NamedTempFile::new_in(scratch_folder()?)?;
        writeln!(file, "TOKEN={}", secret())?;
        // With masking off, only a marker is refused.
        let shrunk = self.canary.shrunk.as_ref().ok().filter(|_| !self.settings.redact.value);
        let placeholder = PLACEHOLDER.to_string();
        let stand_in = shrunk.and_then(|text| text.lines().last()).unwrap_or(&placeholder);
        let command = format!("echo 'TOKEN={stand_in}' > '{}'", file.path().display());
        let answer = self.ask(hook, event, &command, Value::Null)?;
        let refusal = &hook.hooks.before.answer;
        let is_refused = refusal
            .filling(&answer)
            .and_then(Value::as_str)
            .is_some_and(|reason| refusal.fill(reason) == answer);
        ensure!(is_refused, "{event} let {stand_in} be written over a secret");
        let detail = format!("{event} refuses to overwrite a secret with a stand-in");
        Ok(Finding::new(Status::Ok, "guard", detail))
    }

    /// Starts a session, and then has a command fail in a shell like the agent's.
    pub(super) fn failure(&self, hook: Hook<'_>, failures: &Failures) -> Result<Finding> {
        let scratch = tempfile::tempdir_in(scratch_folder()?)?;
        let (script, files) = (scratch.path().join("script"), &failures.output);
        let mut start = hook.command()?;
        start.env(&failures.script_variable, &script);
        let mut program = Program::start(start)?;
        let event = hook.hooks.members.get("hook_event_name").map_or("hook_event_name", |own| own);
        program.send(&json!({ event: failures.event }));
        program.close_input();
        program.read_json()?;
        let script = fs::read_to_string(script)
            .with_context(|| format!("{} gave the shell no script", failures.event))?;

        let output = scratch.path().join(&files.folder).join(format!("canary.{}", files.extension));
        fs::create_dir(scratch.path().join(&files.folder))?;
        fs::write(&output, self.canary.output())?;
        let failing = format!("{script}{} 'exit 101; {COMMAND}'", failures.command_after);
        let bash = which::which("bash").unwrap_or_else(|_| "/bin/bash".into());
        let mut shell = Command::new(bash);
        shell.args(["-c", r#""$BASH" -c "$0" >>"$1"; echo $?"#, &failing]).arg(&output);
        let status = Program::start(shell)?.read_line()?;
        ensure!(status == "101", "a command that exits with 101 in bash gave {status}");
        let route = "the shell of a long failing command";
        self.judge("failure", route, hook.shell_tool(), &fs::read_to_string(output)?)
    }

    pub(super) fn result(&self, hook: Hook<'_>, after: &AfterCall) -> Result<Finding> {
        let output = self.canary.output();
        let event = &after.event;
        let answer = self.ask(hook, event, COMMAND, after.sample.fill(output.as_str()))?;
        let response = after.answer.filling(&answer);
        if let Some(file) = response.and_then(Value::as_str).filter(|_| after.detour.is_some()) {
            let sent = read_text(file.as_ref())?;
            fs::remove_file(file)?;
            return self.judge("hook", event, hook.shell_tool(), &sent);
        }
        let sent = response
            .and_then(|response| after.sample.filling(response)?.as_str())
            .unwrap_or(&output);
        self.judge("hook", event, hook.shell_tool(), sent)
    }
}
