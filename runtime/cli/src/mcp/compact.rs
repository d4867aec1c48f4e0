//! The `compact` tool.

use std::path::PathBuf;

use anyhow::{Result, bail};
use rmcp::model::JsonObject;
use serde::Deserialize;
use squeeze_engine::{Budget, DEFAULT_BUDGET, Id, Options, Route, Selection, expand};
use squeeze_stats::{Size, Source};

use super::{Server, Tool, arguments};
use crate::expansions::record;
use crate::root;
use crate::shrinker::Shrinker;

pub(super) const TOOL: Tool = Tool {
    name: "compact",
    about: "Shrink text, a file's path or a marker's id to a token budget, or to the lines that answer query.",
    arguments: &[
        ("text", "string"),
        ("path", "string"),
        ("id", "string"),
        ("query", "string"),
        ("budget", "integer"),
    ],
    call,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    text: Option<String>,
    path: Option<PathBuf>,
    id: Option<String>,
    query: Option<String>,
    budget: Option<usize>,
}

fn call(server: &Server, given: JsonObject) -> Result<String> {
    let Arguments { text, path, id, query, budget } = arguments(given)?;
    let (config, rules) = squeeze_settings::load(Some(&server.root))?;
    let (settings, mut input) = (config.settings, Vec::new());
    let id: Option<Id> = id.map(|it| it.parse()).transpose()?;
    match (text, &path, &id) {
        (Some(text), None, None) => input = text.into_bytes(),
        (None, Some(path), None) => input = root::tree(&server.root)?.read(path, &rules)?.into(),
        (None, None, Some(id)) => expand(&settings.store(), id, &Selection::default(), &mut input)?,
        _ => bail!("give either text, path or id"),
    }
    let route = Route::Tool(super::expand::TOOL.name.to_owned());
    let mut options = settings.options(Options { query, route, ..Options::default() });
    options.budget = budget.map_or(options.budget, Budget::Tokens);
    // Source has no default budget, and a whole file may be more than a client takes.
    if path.is_some() && options.query.is_none() && options.budget == Budget::ByKind {
        options.budget = Budget::Tokens(DEFAULT_BUDGET);
    }
    let mut shrunk = Vec::new();
    Shrinker::new(&settings, rules, options)?.shrink(input.as_slice(), &mut shrunk)?;
    // Text that the model has sent is already paid for, so only an original's part is counted.
    if let Some(id) = id {
        record(Source::Mcp, id, Size::of(&shrunk));
    }
    Ok(String::from_utf8_lossy(&shrunk).into_owned())
}
