//! OpenAI's Responses.

use serde::Deserialize;

use super::json::Json;
use super::{Request, Transcript, offered};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Body<'a> {
    instructions: Json<'a>,
    input: Json<'a>,
    tools: Json<'a>,
    prompt_cache_key: Json<'a>,
    truncation: Json<'a>,
    context_management: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Item<'a> {
    r#type: Json<'a>,
    role: Json<'a>,
    content: Json<'a>,
    id: Json<'a>,
    call_id: Json<'a>,
    namespace: Json<'a>,
    name: Json<'a>,
    #[serde(alias = "input", alias = "action", alias = "operation")]
    arguments: Json<'a>,
    output: Json<'a>,
    status: Json<'a>,
    encrypted_content: Json<'a>,
    tools: Json<'a>,
}

/// What the `shell` tool returns for each command.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Streams<'a> {
    stdout: Json<'a>,
    stderr: Json<'a>,
}

pub fn read<'a>(json: &'a str, mut transcript: Transcript<'a>) -> Option<Request> {
    let body: Body<'a> = serde_json::from_str(json).ok()?;
    if body.input.is_null() {
        return None;
    }
    transcript.message("system", body.instructions);
    if body.input.escaped().is_some() {
        transcript.message("user", body.input);
    }
    let mut tools = offered::names(body.tools);
    for item in body.input.items::<Item<'a>>() {
        let (kind, id) = (item.r#type.text(), item.call_id.or(item.id));
        match &*kind {
            "" | "message" => transcript.message(&item.role.text(), item.content),
            "function_call" | "custom_tool_call" => {
                transcript.call(id, &full_name(&item), item.arguments);
            }
            "local_shell_call" | "shell_call" | "apply_patch_call" => {
                transcript.call(id, kind.trim_end_matches("_call"), item.arguments);
            }
            "function_call_output"
            | "custom_tool_call_output"
            | "local_shell_call_output"
            | "apply_patch_call_output" => {
                let call = transcript.answered_call(id, item.name);
                transcript.result(call, item.output.strings(), item.status.text() == "failed");
            }
            "shell_call_output" => {
                let call = transcript.answered_call(id, item.name);
                let commands = item.output.items::<Streams<'a>>().into_iter();
                let streams = commands.flat_map(|it| [it.stdout, it.stderr]);
                transcript.result(call, streams.filter_map(Json::escaped).collect(), false);
            }
            "additional_tools" | "tool_search_output" => {
                tools.extend(offered::names(item.tools));
            }
            "reasoning" => {
                transcript.signature(item.encrypted_content);
                transcript.model_acted();
            }
            _ if kind.ends_with("_call") => transcript.model_acted(),
            _ => {}
        }
    }
    let may_drop = body.truncation.text() == "auto" || !body.context_management.is_null();
    let session = body.prompt_cache_key.read();
    Some(Request { tools, session, server_may_drop_history: may_drop, ..transcript.finish() })
}

/// A tool of an MCP server's namespace is named as Claude Code does: `mcp__server__tool`.
fn full_name(call: &Item<'_>) -> String {
    let (namespace, name) = (call.namespace.text(), call.name.text());
    if namespace.starts_with("mcp") {
        format!("{}__{name}", namespace.trim_end_matches('_'))
    } else {
        name.into_owned()
    }
}
