//! Playing an agent.
//!
//! `events/` was captured from Claude Code 2.1.358, Codex 0.177.4, Gemini CLI 0.72.0 and OpenCode
//! 1.19.5, the last in the form that the plugin passes on. Folders were renamed, and long output
//! shortened. Tests put their own input and output into these events.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

/// An agent, with its names for its events and its shell.
#[derive(Clone, Copy)]
pub struct Agent {
    pub name: &'static str,
    events: &'static str,
    before: &'static str,
    after: &'static str,
    pub shell: &'static str,
}

pub const CLAUDE: Agent = Agent {
    name: "claude",
    events: include_str!("events/claude.jsonl"),
    before: "PreToolUse",
    after: "PostToolUse",
    shell: "Bash",
};
pub const CODEX: Agent =
    Agent { name: "codex", events: include_str!("events/codex.jsonl"), ..CLAUDE };
pub const GEMINI: Agent = Agent {
    name: "gemini",
    events: include_str!("events/gemini.jsonl"),
    before: "BeforeTool",
    after: "AfterTool",
    shell: "run_shell_command",
};
pub const OPENCODE: Agent = Agent {
    name: "opencode",
    events: include_str!("events/opencode.jsonl"),
    before: "tool.execute.before",
    after: "tool.execute.after",
    shell: "bash",
};
pub const ALL: [Agent; 4] = [CLAUDE, CODEX, GEMINI, OPENCODE];

impl Agent {
    pub fn captured(self) -> impl Iterator<Item = Value> {
        self.events.lines().map(|it| serde_json::from_str(it).unwrap())
    }

    pub fn event(self, name: &str, tool: &str) -> Value {
        self.captured().find(|it| it["hook_event_name"] == name && it["tool_name"] == tool).unwrap()
    }

    /// The event before a call of `tool`, with these members of its input replaced.
    pub fn before(self, tool: &str, input: Value) -> Value {
        let mut event = self.event(self.before, tool);
        for (name, value) in input.as_object().unwrap() {
            event["tool_input"][name] = value.clone();
        }
        event
    }

    /// The event after a call of `tool`, with `text` at `pointer` in its result.
    pub fn after(self, tool: &str, pointer: &str, text: &str) -> Value {
        let mut event = self.event(self.after, tool);
        *event["tool_response"].pointer_mut(pointer).unwrap() = text.into();
        event
    }

    pub fn will_run(self, command: &str) -> Value {
        self.before(self.shell, json!({ "command": command }))
    }

    /// Where its shell's result has the output.
    pub fn output(self) -> &'static str {
        match self.name {
            "claude" => "/stdout",
            "codex" => "",
            "gemini" => "/llmContent",
            _ => "/output",
        }
    }

    pub fn ran(self, command: &str, output: &str) -> Value {
        let mut event = self.after(self.shell, self.output(), output);
        event["tool_input"]["command"] = command.into();
        event
    }

    /// Runs the hook in the sandbox's folder.
    pub fn send(self, sandbox: &Sandbox, event: &Value) -> Run {
        let mut event = event.clone();
        event["cwd"] = json!(sandbox.path(""));
        sandbox.run(&["hook", self.name], event.to_string())
    }

    #[track_caller]
    pub fn ask(self, sandbox: &Sandbox, event: &Value) -> Value {
        serde_json::from_str(&self.send(sandbox, event).text()).unwrap()
    }

    /// The tool's result, as the agent has it after the hook.
    #[track_caller]
    pub fn result(self, sandbox: &Sandbox, event: &Value) -> Value {
        let answer = self.ask(sandbox, event);
        let place =
            if self.name == "claude" { "/hookSpecificOutput/updatedToolOutput" } else { "/result" };
        answer.pointer(place).unwrap_or(&event["tool_response"]).clone()
    }

    /// What the model reads of a command's output.
    #[track_caller]
    pub fn shown(self, sandbox: &Sandbox, command: &str, output: &str) -> String {
        let result = self.result(sandbox, &self.ran(command, output));
        result.pointer(self.output()).unwrap().as_str().unwrap().to_owned()
    }

    /// The reason for which the call is refused. Any other answer must be empty.
    #[track_caller]
    pub fn refusal(self, sandbox: &Sandbox, event: &Value) -> Option<String> {
        let answer = Some(self.ask(sandbox, event)).filter(|it| *it != json!({}))?;
        let reason = match self.name {
            "opencode" => &answer["refusal"],
            "gemini" => {
                assert_eq!(answer["decision"], "deny");
                &answer["reason"]
            }
            _ => {
                assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
                &answer["hookSpecificOutput"]["permissionDecisionReason"]
            }
        };
        Some(reason.as_str().unwrap().to_owned())
    }
}

/// The id in the closing marker, whatever route it names.
#[track_caller]
pub fn marked_id(text: &str) -> String {
    squeeze_engine::marked_ids(text).last().expect("there is a closing marker").to_string()
}
