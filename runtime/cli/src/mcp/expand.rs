//! The `expand` tool.

use std::ops::RangeInclusive;

use anyhow::{Error, Result};
use rmcp::model::JsonObject;
use serde::Deserialize;
use squeeze_engine::Selection;
use squeeze_stats::{Size, Source};

use super::page::Original;
use super::{Server, Tool, arguments};
use crate::commands::expand::record;
use crate::home;

pub(super) const TOOL: Tool = Tool {
    name: "expand",
    about: "Get what a [squeeze] marker left out, by id. Ranges are A-B.",
    arguments: &[
        ("id", "string"),
        ("lines", "string"),
        ("bytes", "string"),
        ("grep", "string"),
        ("pointer", "string"),
    ],
    call,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    id: String,
    lines: Option<String>,
    bytes: Option<String>,
    grep: Option<String>,
    pointer: Option<String>,
}

fn call(_: &Server, given: JsonObject) -> Result<String> {
    let Arguments { id, lines, bytes, grep, pointer } = arguments(given)?;
    // A marker quotes the empty pointer for a shell.
    let pointer = pointer.map(|it| it.replace("''", ""));
    let selection = Selection { lines: range(lines)?, bytes: range(bytes)?, grep, pointer };
    let id = id.parse()?;
    let page = Original(&home::store(), &id).page(&selection)?;
    record(Source::Mcp, id, Size::of(page.as_bytes()));
    Ok(page)
}

fn range(text: Option<String>) -> Result<Option<RangeInclusive<u64>>> {
    text.map(|it| Selection::parse_range(it.trim()).map_err(Error::msg)).transpose()
}
