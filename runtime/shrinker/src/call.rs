//! What a call to an agent's tool means for its result, the same at every entry point.
//!
//! The rules' `[[agent-tool]]` tables say which tool does what.

use std::sync::Arc;

use serde_json::Value;
use squeeze_engine::{Command, Earlier, Kind, Treatment, glob};
use squeeze_ruleset::{AgentTool, Numbering, RuleSet};
use wildmatch::WildMatch;

pub use squeeze_ruleset::Action;

use crate::script::fields_in_script;

/// What made an output.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// The tool's name; empty if there is none, or it is not known.
    pub tool: String,
    /// What it does, if a rule knows the tool. A command line that only shows files is a read.
    pub action: Option<Action>,
    /// The command line that it runs, or one that prints the same.
    pub command: Option<Command>,
    /// The file that it reads or edits, where its input names one.
    pub path: Option<String>,
    /// How the tool itself numbers lines.
    pub numbers: Option<Numbering>,
    /// Whether it may change files, as an edit or `sed -i` does.
    pub may_write: bool,
    /// How the command exited.
    pub exit_code: Option<i32>,
    /// An earlier run of the same job, to compare with.
    pub against: Option<Arc<Earlier>>,
    /// What the output is, if the caller says so.
    pub kind: Option<Kind>,
    /// Whether the output may lose lines. One that a program reads may not.
    pub treatment: Treatment,
    /// Whether the user asked for this output to be shrunk, as with `squeeze apply`. The settings
    /// then hold for every kind, and squeeze's own markers do not spare it.
    pub is_direct: bool,
}

impl Call {
    /// An output that the user hands to squeeze, which `command` printed.
    pub fn direct(rules: &RuleSet, command: Option<&str>) -> Self {
        let command = command.map(|text| Command::parse(rules, text));
        Self { command, is_direct: true, ..Self::default() }
    }

    /// Reads an agent's call. `input` is an object of arguments, or a script as a string.
    pub fn of_tool(rules: &RuleSet, tool: &str, input: &Value) -> Self {
        let mut fitting = rules.agent_tools().filter(|known| fits(known, tool, input)).peekable();
        let is_named_expand = fitting.peek().is_some_and(|known| known.does == Action::Expand);
        // What mentions an expansion may still write: a patch, say, that holds a marker.
        let known = fitting.find(|known| known.does != Action::Expand);
        let mut found = Self::by(rules, known, tool, input);
        let runs_expand = found.action == Some(Action::Shell)
            && found.command.as_ref().is_some_and(Command::expands_an_id);
        if runs_expand || (is_named_expand && found.action != Some(Action::Edit)) {
            found.action = Some(Action::Expand);
        }
        found
    }

    fn by(rules: &RuleSet, known: Option<&AgentTool>, tool: &str, input: &Value) -> Self {
        let mut found = Self { tool: tool.to_owned(), ..Self::default() };
        let Some(known) = known else { return found };
        let subject = known.fields.iter().find_map(|name| field(input, name));
        let parse = |text: &String| Command::parse(rules, text);
        (found.action, found.numbers) = (Some(known.does), known.numbers);
        if known.does != Action::Shell {
            let (command, may_write) = (known.like.as_ref().map(parse), known.does == Action::Edit);
            return Self { command, path: subject, may_write, ..found };
        }
        found.command = subject.as_ref().map(parse);
        if let Some(command) = &found.command {
            let mut changing = known.edits.iter().chain(&known.writes);
            found.may_write = changing.any(|pattern| glob(pattern, command.text()));
            if command.only_reads_files() {
                found.action = Some(Action::Read);
            }
        }
        found
    }

    /// The command line as it was written.
    pub fn command_line(&self) -> Option<&str> {
        self.command.as_ref().map(Command::text)
    }

    /// Whether squeeze itself makes the result, as for `squeeze run` or a tool of `squeeze mcp`.
    pub fn runs_squeeze(&self) -> bool {
        self.action == Some(Action::Expand)
            || self.tool.contains("squeeze")
            || self.command.as_ref().is_some_and(Command::runs_squeeze)
    }
}

pub(crate) fn fits(known: &AgentTool, tool: &str, input: &Value) -> bool {
    let is_named = |pattern: &String| match pattern.contains(['*', '?']) {
        true => WildMatch::new_case_insensitive(pattern).matches(tool),
        false => pattern.eq_ignore_ascii_case(tool),
    };
    known.names.iter().any(is_named)
        && known.when.iter().all(|(name, patterns)| {
            let value = field(input, name);
            value.is_some_and(|value| patterns.iter().any(|pattern| glob(pattern, &value)))
        })
}

/// The text of an input field. A list of words is joined as a shell would read it.
fn field(input: &Value, name: &str) -> Option<String> {
    if let Value::String(script) = input {
        return fields_in_script(script, name);
    }
    match input.get(name)? {
        Value::String(text) => Some(text.clone()),
        Value::Array(words) => {
            let words: Option<Vec<_>> = words.iter().map(Value::as_str).collect();
            shlex::Quoter::new().allow_nul(true).join(words?).ok()
        }
        _ => None,
    }
}
