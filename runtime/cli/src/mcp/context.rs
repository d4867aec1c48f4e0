//! The `context` tool.

use anyhow::Result;
use rmcp::model::JsonObject;
use serde::Deserialize;
use squeeze_repo::context::{DEFAULT_BUDGET, context};

use super::tool::{Server, Tool, arguments};
use crate::root;

pub(super) const TOOL: Tool = Tool {
    name: "context",
    about: "The repository's excerpts for a question, issue, trace or failing test output.",
    arguments: &[("query", "string"), ("budget", "integer")],
    call,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    query: String,
    budget: Option<usize>,
}

fn call(server: &Server, given: JsonObject) -> Result<String> {
    let Arguments { query, budget } = arguments(given)?;
    let (_, rules) = squeeze_settings::load(Some(&server.root))?;
    let repository = root::open(&server.root, &rules)?;
    Ok(context(&repository, &rules, &query, budget.unwrap_or(DEFAULT_BUDGET))?.text)
}
