//! The `compact` tool.

use anyhow::{Result, bail};
use rmcp::model::JsonObject;
use serde::Deserialize;
use squeeze_engine::{Budget, Engine, Id, Options, Route, Selection, expand};
use squeeze_model::Model;
use squeeze_stats::{Size, Source};

use super::{Server, Tool, arguments};
use crate::commands::expand::record;
use crate::home;

pub(super) const TOOL: Tool = Tool {
    name: "compact",
    about: "Shrink text or a marker's id to a token budget, or to the lines that answer query.",
    arguments: &[("text", "string"), ("id", "string"), ("query", "string"), ("budget", "integer")],
    call,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    text: Option<String>,
    id: Option<String>,
    query: Option<String>,
    budget: Option<usize>,
}

fn call(server: &Server, given: JsonObject) -> Result<String> {
    let Arguments { text, id, query, budget } = arguments(given)?;
    let (config, rules) = squeeze_settings::load(Some(&server.root))?;
    let (settings, mut input) = (config.settings, Vec::new());
    let store = settings.store();
    let id: Option<Id> = id.map(|it| it.parse()).transpose()?;
    match (text, &id) {
        (Some(text), None) => input = text.into_bytes(),
        (None, Some(id)) => expand(&store, id, &Selection::default(), &mut input)?,
        _ => bail!("give either text or id"),
    }
    let route = Route::Tool(super::expand::TOOL.name.to_owned());
    let mut options = settings.options(Options { query, route, ..Options::default() });
    options.budget = budget.map_or(options.budget, Budget::Tokens);

    let model = Model::new(&settings, home::state().as_deref())?;
    let (engine, picker) = (Engine::new(&rules, &store), model.as_ref().map(|it| it.picker(None)));
    let engine = picker.as_ref().map_or(engine, |picker| engine.with_picker(picker));
    let mut shrunk = Vec::new();
    engine.apply(input.as_slice(), &mut shrunk, &options)?;
    // Text that the model has sent is already paid for, so only an original's part is counted.
    if let Some(id) = id {
        record(Source::Mcp, id, Size::of(&shrunk));
    }
    Ok(String::from_utf8_lossy(&shrunk).into_owned())
}
