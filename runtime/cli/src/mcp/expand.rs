//! The `expand` tool.

use std::path::PathBuf;

use anyhow::{Error, Result, bail, ensure};
use rmcp::model::JsonObject;
use serde::Deserialize;
use squeeze_engine::{Id, Route, Selection};
use squeeze_settings::Settings;
use squeeze_shrinker::page::{Original, within_page};
use squeeze_shrinker::{Call, Reader};
use squeeze_state::{Size, Source};

use super::tool::{Server, Tool, arguments};
use crate::direct::Direct;
use crate::expansions::record;
use crate::root;

pub(super) const TOOL: Tool = Tool {
    name: "expand",
    about: "Get what a [squeeze] marker left out, by id, or a file by path. Ranges are A-B,C-D.",
    arguments: &[
        ("id", "string"),
        ("path", "string"),
        ("lines", "string"),
        ("bytes", "string"),
        ("grep", "string"),
        ("context", "integer"),
        ("query", "string"),
        ("pointer", "string"),
        ("budget", "integer"),
    ],
    call,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    id: Option<String>,
    path: Option<PathBuf>,
    lines: Option<String>,
    bytes: Option<String>,
    grep: Option<String>,
    context: Option<u64>,
    query: Option<String>,
    pointer: Option<String>,
    budget: Option<usize>,
}

fn call(server: &Server, given: JsonObject) -> Result<String> {
    let Arguments { id, path, lines, bytes, grep, context, query, pointer, budget } =
        arguments(given)?;
    let context = context.unwrap_or(0);
    ensure!(context == 0 || grep.is_some(), "context goes with grep");
    // A marker quotes the empty pointer for a shell.
    let pointer = pointer.map(|pointer| pointer.replace("''", ""));
    let lines = lines.as_deref().map(Selection::parse_lines).transpose().map_err(Error::msg)?;
    let bytes = bytes.map(|range| Selection::parse_range(range.trim()));
    let bytes = bytes.transpose().map_err(Error::msg)?;
    let selection = Selection { bytes, grep, context, pointer, ..lines.unwrap_or_default() };
    let give = |original: Original<'_>| match &query {
        Some(query) => answer(server, &original, &selection, query, budget),
        None => Ok(original.page(&selection, budget)?),
    };
    let store = Settings::for_reading().store();
    let id = match (id, path) {
        (Some(id), None) => Id::find(&store, &id)?,
        (None, Some(path)) => {
            let (_, rules) = squeeze_settings::load(Some(&server.root))?;
            return give(Original::Text(&root::tree(&server.root)?.read(&path, &rules)?));
        }
        _ => bail!("give either id or path"),
    };
    let page = give(Original::Stored(&store, &id))?;
    record(Source::Mcp, id, Size::of(page.as_bytes()));
    Ok(page)
}

/// The lines of a selection that answer `query`. An answer has no second page.
fn answer(
    server: &Server,
    original: &Original<'_>,
    selection: &Selection,
    query: &str,
    budget: Option<usize>,
) -> Result<String> {
    let mut part = Vec::new();
    original.write(selection, &mut part)?;
    let (config, rules) = squeeze_settings::load(Some(&server.root))?;
    let (call, route) = (Call::direct(&rules, None), Some(Route::Tool(TOOL.name.to_owned())));
    let reader = Reader { route, query: Some(query.to_owned()), ..Reader::default() };
    let mut direct = Direct::new(config.settings, rules, call, reader)?;
    within_page(budget, |budget| {
        let mut text = Vec::new();
        direct.reader.budget = budget;
        direct.shrink(&mut part.as_slice(), &mut text)?;
        Ok(text)
    })
}
