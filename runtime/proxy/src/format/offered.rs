//! The tools that a request offers.

use serde::Deserialize;

use super::json::Json;

/// A tool, or a group of tools, in any format.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Tool<'a> {
    name: Json<'a>,
    r#type: Json<'a>,
    function: Option<Box<Tool<'a>>>,
    environment: Option<Box<Tool<'a>>>,
    #[serde(alias = "functionDeclarations", alias = "function_declarations")]
    tools: Option<Vec<Tool<'a>>>,
}

/// The names of the tools in a list that run on the user's side. An MCP server's come after its own.
pub fn names(tools: Json<'_>) -> Vec<String> {
    tools.items::<Tool<'_>>().iter().flat_map(names_in).collect()
}

fn names_in(tool: &Tool<'_>) -> Vec<String> {
    let tool = tool.function.as_deref().unwrap_or(tool);
    let name = tool.name.or(tool.r#type).text().into_owned();
    if let Some(members) = &tool.tools {
        let server = if name.starts_with("mcp") { name + "__" } else { String::new() };
        return members.iter().flat_map(names_in).map(|it| format!("{server}{it}")).collect();
    }
    // A shell in the provider's container has no store to expand from.
    let is_local = tool.environment.as_ref().is_none_or(|it| it.r#type.text() == "local");
    is_local.then_some(name).into_iter().collect()
}
