//! Anthropic's Messages.

use serde::Deserialize;

use super::json::Json;
use super::{Request, Transcript, offered};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Body<'a> {
    system: Json<'a>,
    messages: Option<Vec<Message<'a>>>,
    tools: Json<'a>,
    context_management: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: Json<'a>,
    content: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    r#type: Json<'a>,
    text: Json<'a>,
    #[serde(alias = "tool_use_id")]
    id: Json<'a>,
    name: Json<'a>,
    input: Json<'a>,
    content: Json<'a>,
    is_error: Json<'a>,
    signature: Json<'a>,
    data: Json<'a>,
}

pub fn read<'a>(json: &'a str, mut transcript: Transcript<'a>) -> Option<Request> {
    let body: Body<'a> = serde_json::from_str(json).ok()?;
    transcript.message("system", body.system);
    for message in body.messages? {
        let role = message.role.text();
        if message.content.escaped().is_some() {
            transcript.message(&role, message.content);
        }
        for block in message.content.items::<Block<'a>>() {
            match &*block.r#type.text() {
                "text" => transcript.message(&role, block.text),
                "tool_use" => transcript.call(block.id, &block.name.text(), block.input),
                "tool_result" => {
                    let call = transcript.answered_call(block.id, block.name);
                    transcript.result(call, block.content.strings(), block.is_error.is_true());
                }
                // Thinking, and the tools that the server ran, with their results.
                _ if role == "assistant" => {
                    transcript.signature(block.signature.or(block.data));
                    transcript.model_acted();
                }
                _ => {}
            }
        }
    }
    Some(Request {
        tools: offered::names(body.tools),
        server_may_drop_history: may_drop_results(body.context_management),
        ..transcript.finish()
    })
}

/// Claude Code always asks for an edit that clears only thinking, which leaves every result.
fn may_drop_results(context_management: Json<'_>) -> bool {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Management {
        edits: Vec<Edit>,
    }
    #[derive(Deserialize)]
    struct Edit {
        r#type: String,
    }
    let is_harmless = |edit: &Edit| edit.r#type.starts_with("clear_thinking");
    let management = context_management.read::<Management>();
    !context_management.is_null() && !management.is_some_and(|it| it.edits.iter().all(is_harmless))
}
