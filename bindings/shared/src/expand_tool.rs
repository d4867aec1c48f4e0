//! The tool by which a model gets back what a marker stands for.

use serde_json::json;
use squeeze_engine::Id;
use squeeze_shrinker::page::{Original, within_page};
use squeeze_shrinker::{Action, Call, Reader};

use crate::arguments::{Arguments, Spelling};
use crate::fault::{Fault, FaultKind};
use crate::job::Reply;
use crate::middleware::Middleware;

/// Its words are few, since a model reads them on every turn.
pub(crate) fn describe(middleware: &Middleware<'_>, _: &[u8]) -> Result<Reply, Fault> {
    let text = |about: &str| json!({"type": "string", "description": about});
    let tool = json!({
        "name": middleware.expand_tool,
        "description": "Get what a [squeeze] marker left out of a tool's result.",
        "schema": {
            "type": "object",
            "properties": {
                "id": text("The id in the marker"),
                "lines": text("Ranges such as 2-40,310-325"),
                "bytes": text("A range such as 1-900"),
                "grep": text("Only lines that match this regular expression"),
                "context": {"type": "integer", "description": "Lines around each match"},
                "query": text("Only lines that answer this question"),
                "pointer": text("A JSON pointer such as /items/3-99"),
            },
            "required": ["id"],
            "additionalProperties": false,
        },
    });
    Ok(Reply::text(tool.to_string()))
}

/// One page, which ends with how to ask for the next.
pub(crate) fn call(middleware: &Middleware<'_>, input: &[u8]) -> Result<Reply, Fault> {
    let mut input = Arguments::parse(input, Spelling::Snake)?;
    // Models fill the arguments that they do not need with an empty string.
    input.given.retain(|_, value| value != "");
    let id = input.text("id")?;
    let (query, mut selection) = (input.text("query")?, input.selection("bytes")?);
    input.finish()?;
    // Only a whole id will do: by its start, one user's model could find what another's stored.
    let id: Id =
        id.ok_or_else(|| FaultKind::Value.because("give the `id` in the marker"))?.parse()?;
    // A marker quotes the empty pointer for a shell.
    selection.pointer = selection.pointer.map(|pointer| pointer.replace("''", ""));

    let (shrinker, mut warnings) = (&middleware.shrinker, Vec::new());
    let original = Original::Stored(shrinker.store, &id);
    let page = if query.is_none() {
        original.page(&selection, None)?
    } else {
        let mut part = Vec::new();
        original.write(&selection, &mut part)?;
        within_page(None, |budget| {
            let reader = Reader { query: query.clone(), budget, ..middleware.reader() };
            let (call, mut text) = (Call::direct(shrinker.rules, None), Vec::new());
            warnings = shrinker.shrink(&call, &reader, &mut part.as_slice(), &mut text)?.problems;
            Ok::<_, Fault>(text)
        })?
    };
    let call = Call { action: Some(Action::Expand), ..Call::default() };
    warnings.extend(shrinker.tell_guard(&call, "", &page).err());
    Ok(Reply { warnings, ..Reply::text(page) })
}
