//! Who reads a result, and what they can take.

use serde_json::Value;
use squeeze_engine::{Budget, Route};
use squeeze_ruleset::RuleSet;

use crate::{Action, Call};

/// Whoever a result is for.
#[derive(Clone, Debug)]
pub struct Reader {
    /// How they get omitted lines back. With `None` they cannot, so only recognised noise goes.
    pub route: Option<Route>,
    /// What the program in between lets through.
    pub cap: Option<Cap>,
    /// What they are looking for.
    pub query: Option<String>,
    /// A limit for this result, whatever its kind and the settings.
    pub budget: Option<Budget>,
    /// What logs and JSON get, if less than [`crate::log_budget`].
    pub log_budget: Option<usize>,
    /// Whether they want the input's tokens counted exactly, which takes time.
    pub counts_input: bool,
    /// Whether they want to know what became of each line, which takes time too.
    pub wants_spans: bool,
    /// Whether they want the causes of failure listed, which takes another pass.
    pub wants_failures: bool,
}

impl Default for Reader {
    /// One who has a shell, and no cap.
    fn default() -> Self {
        let (cap, query, budget, log_budget, counts_input, wants_spans) = Default::default();
        Self {
            route: Some(Route::OnPath),
            cap,
            query,
            budget,
            log_budget,
            counts_input,
            wants_spans,
            wants_failures: false,
        }
    }
}

/// The most that an agent passes on of a result.
#[derive(Clone, Copy, Debug)]
pub struct Cap {
    /// What the limits count.
    pub unit: Unit,
    /// The limit for a command that succeeds. The agent saves a longer result to a file, so source
    /// and the other kinds without a default budget may stay whole.
    pub of_success: usize,
    /// The limit for one that fails. The agent drops the excess for good, whatever its kind.
    pub of_failure: usize,
}

/// How an agent measures a text.
#[derive(Clone, Copy, Debug)]
pub enum Unit {
    /// In bytes of UTF-8.
    Bytes,
    /// In units of UTF-16, as JavaScript does.
    Utf16,
}

impl Unit {
    pub(crate) fn length(self, text: &[u8]) -> usize {
        match self {
            Self::Bytes => text.len(),
            Self::Utf16 => String::from_utf8_lossy(text).encode_utf16().count(),
        }
    }
}

/// How a model with these tools gets omitted lines back: by a shell, or else by squeeze's tool.
pub fn route(rules: &RuleSet, tools: &[String]) -> Option<Route> {
    let doing = |action| {
        let does =
            move |tool: &&String| Call::of_tool(rules, tool, &Value::Null).action == Some(action);
        tools.iter().filter(does)
    };
    // An MCP server's shell may run on another machine, which has no store.
    if doing(Action::Shell).any(|tool| !tool.starts_with("mcp")) {
        return Some(Route::OnPath);
    }
    let own = doing(Action::Expand).find(|tool| tool.to_ascii_lowercase().contains("squeeze"));
    own.cloned().map(Route::Tool)
}
