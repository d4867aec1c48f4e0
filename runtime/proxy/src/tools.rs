//! What a call to an agent's tool means for its result, the same at every entry point.
//!
//! The rules' `[[agent-tool]]` tables say which tool does what.

use serde_json::Value;
use squeeze_engine::{
    Budget, Fidelity, Id, Kind, Options, Route, Store, marked_ids, only_reads_files,
};
use squeeze_ruleset::{AgentTool, RuleSet};
use squeeze_settings::Settings;
use wildmatch::WildMatch;

pub use squeeze_ruleset::Action;

/// A tool call, as the rules read it.
#[derive(Clone, Debug, Default)]
pub struct ToolUse {
    /// The tool's name.
    pub tool: String,
    /// What it does, if a rule knows the tool. A command line that only shows files is a read.
    pub action: Option<Action>,
    /// The command line that it runs, or one that prints the same.
    pub command: Option<String>,
    /// The file that it reads or edits, where its input names one.
    pub path: Option<String>,
    /// Whether it may change files, as an edit or `sed -i` does.
    pub may_write: bool,
}

impl ToolUse {
    /// Reads a call. `input` is an object of arguments, or a script as a string.
    pub fn of(rules: &RuleSet, tool: &str, input: &Value) -> Self {
        let mut fitting = rules.agent_tools().filter(|it| fits(it, tool, input)).peekable();
        let is_named_expand = fitting.peek().is_some_and(|it| it.does == Action::Expand);
        // What mentions an expansion may still write: a patch, say, that holds a marker.
        let known = fitting.find(|it| it.does != Action::Expand);
        let mut found = Self::by(rules, known, tool, input);
        let runs_expand = found.action == Some(Action::Shell)
            && found.command.as_deref().is_some_and(expands_an_id);
        if runs_expand || (is_named_expand && found.action != Some(Action::Edit)) {
            found.action = Some(Action::Expand);
        }
        found
    }

    fn by(rules: &RuleSet, known: Option<&AgentTool>, tool: &str, input: &Value) -> Self {
        let mut found = Self { tool: tool.to_owned(), ..Self::default() };
        let Some(known) = known else { return found };
        let subject = known.fields.iter().find_map(|name| field(input, name));
        found.action = Some(known.does);
        if known.does != Action::Shell {
            let may_write = known.does == Action::Edit;
            return Self { command: known.like.clone(), path: subject, may_write, ..found };
        }
        if let Some(command) = &subject {
            found.may_write = known.writes.iter().any(|it| WildMatch::new(it).matches(command));
            if only_reads_files(rules, command) {
                found.action = Some(Action::Read);
            }
        }
        Self { command: subject, ..found }
    }

    /// Whether squeeze itself makes the result, as for `squeeze run` or a tool of `squeeze mcp`.
    pub fn runs_squeeze(&self) -> bool {
        let words: Vec<_> = words(self.command.as_deref().unwrap_or_default()).collect();
        let is_call = |pair: &[&str]| {
            pair[0].trim_end_matches(".exe").ends_with("squeeze")
                && ["run", "apply", "redact"].contains(&pair[1])
        };
        self.action == Some(Action::Expand)
            || self.tool.contains("squeeze")
            || words.windows(2).any(is_call)
    }

    /// The engine's options for the result.
    ///
    /// A budget in the settings binds only logs and JSON. Without a write guard a file read is not
    /// masked, since the agent might save a placeholder over the secret.
    pub fn options(&self, settings: &Settings, has_write_guard: bool) -> Options {
        let kind = match self.action {
            Some(Action::Read | Action::Edit | Action::Expand) => Some(Kind::Code),
            Some(Action::Search) => Some(Kind::Listing),
            Some(Action::Report) => Some(Kind::Prose),
            Some(Action::Shell) | None => None,
        };
        let about = Options { command: self.command.clone(), kind, ..Options::default() };
        let mut options = settings.options(about);
        if let Budget::Tokens(tokens) = options.budget {
            (options.budget, options.log_budget) = (Budget::ByKind, Some(tokens));
        }
        if kind == Some(Kind::Code) && options.fidelity == Fidelity::Aggressive {
            options.fidelity = Fidelity::Balanced;
        }
        if self.action == Some(Action::Expand) || settings.skips_tool(&self.tool) {
            options.min_size = usize::MAX;
        }
        options.no_redact |= self.action == Some(Action::Read) && !has_write_guard;
        options
    }
}

/// How a model with these tools gets omitted lines back: by a shell, or else by squeeze's tool.
pub fn route(rules: &RuleSet, tools: &[String]) -> Option<Route> {
    let doing = |action| {
        tools.iter().filter(move |it| ToolUse::of(rules, it, &Value::Null).action == Some(action))
    };
    // An MCP server's shell may run on another machine, which has no store.
    if doing(Action::Shell).any(|it| !it.starts_with("mcp")) {
        return Some(Route::OnPath);
    }
    doing(Action::Expand)
        .find(|it| it.to_ascii_lowercase().contains("squeeze"))
        .cloned()
        .map(Route::Tool)
}

/// Whether squeeze has shrunk `text` before: it holds a marker whose id the store knows.
pub fn has_own_marker(text: &str, store: &dyn Store) -> bool {
    marked_ids(text).any(|id| store.has(&id))
}

/// Whether a command has `expand` and then an id, whatever name the binary goes by.
fn expands_an_id(command: &str) -> bool {
    command.split([';', '|', '&', '\n']).any(|command| {
        let mut rest = words(command).skip(1).skip_while(|it| *it != "expand");
        rest.any(|it| it.parse::<Id>().is_ok())
    })
}

fn words(command: &str) -> impl Iterator<Item = &str> {
    command.split_whitespace().map(|it| it.trim_matches(['\'', '"']))
}

fn fits(known: &AgentTool, tool: &str, input: &Value) -> bool {
    let is_named = |pattern: &String| match pattern.contains(['*', '?']) {
        true => WildMatch::new_case_insensitive(pattern).matches(tool),
        false => pattern.eq_ignore_ascii_case(tool),
    };
    known.names.iter().any(is_named)
        && known.when.iter().all(|(name, patterns)| {
            let value = field(input, name);
            value.is_some_and(|value| patterns.iter().any(|it| WildMatch::new(it).matches(&value)))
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
            let words: Option<Vec<_>> = words.iter().map(|it| it.as_str().map(quoted)).collect();
            Some(words?.join(" "))
        }
        _ => None,
    }
}

fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "-_./=:,+@".contains(it);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// The values of each `name: "..."` in a script, a line for each.
fn fields_in_script(script: &str, name: &str) -> Option<String> {
    let values = script.match_indices(name).filter_map(|(at, _)| {
        let is_part_of_word = script[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_');
        let rest = &script[at + name.len()..];
        let rest = rest.strip_prefix('"').unwrap_or(rest).strip_prefix(':')?.trim_start();
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        (!is_part_of_word && rest.starts_with('"')).then(|| strings.next()?.ok())?
    });
    Some(values.collect::<Vec<_>>().join("\n")).filter(|it| !it.is_empty())
}
