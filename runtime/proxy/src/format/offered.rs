//! What the tools that a request offers let the model do.

use serde::Deserialize;

use super::ExpandRoute;
use super::json::Json;

/// The agents' names for a shell on the user's machine, in lower case.
const SHELLS: [&str; 15] = [
    "bash",
    "bash_execute",
    "exec",
    "exec_command",
    "execute_bash",
    "execute_command",
    "local_shell",
    "powershell",
    "run_command",
    "run_in_terminal",
    "run_shell_command",
    "run_terminal_cmd",
    "shell",
    "shell_command",
    "terminal",
];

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

/// The way to expand that a list of tools gives. A shell comes first, since markers name a command.
pub fn expand_route(tools: Json<'_>) -> Option<ExpandRoute> {
    best(tools.items::<Tool<'_>>().iter().map(|tool| route_of(tool, "")))
}

/// The best of several ways.
pub fn best(routes: impl IntoIterator<Item = Option<ExpandRoute>>) -> Option<ExpandRoute> {
    routes.into_iter().flatten().min_by_key(|&route| route != ExpandRoute::Shell)
}

fn route_of(tool: &Tool<'_>, namespace: &str) -> Option<ExpandRoute> {
    let tool = tool.function.as_deref().unwrap_or(tool);
    let name = tool.name.or(tool.r#type).text().to_ascii_lowercase();
    if let Some(members) = &tool.tools {
        return best(members.iter().map(|member| route_of(member, &name)));
    }
    // A shell in the provider's container has no store to expand from.
    let is_local = tool.environment.as_ref().is_none_or(|it| it.r#type.text() == "local");
    if SHELLS.contains(&name.as_str()) && is_local && !namespace.starts_with("mcp") {
        return Some(ExpandRoute::Shell);
    }
    let is_ours = name.contains("squeeze") || namespace.contains("squeeze");
    (is_ours && name.ends_with("expand")).then_some(ExpandRoute::Tool)
}
