//! OpenAI's Chat Completions, and Ollama's chat, which is the same but may leave out calls' ids.

use serde::Deserialize;

use super::json::Json;
use super::{Request, Transcript, offered};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Body<'a> {
    messages: Option<Vec<Message<'a>>>,
    tools: Json<'a>,
    functions: Json<'a>,
    context_management: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: Json<'a>,
    content: Json<'a>,
    tool_calls: Json<'a>,
    function_call: Option<Function<'a>>,
    tool_call_id: Json<'a>,
    tool_name: Json<'a>,
    name: Json<'a>,
    /// Where LiteLLM and OpenRouter carry other providers' thinking.
    thinking_blocks: Json<'a>,
    reasoning_details: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ToolCall<'a> {
    id: Json<'a>,
    #[serde(alias = "custom")]
    function: Function<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Function<'a> {
    name: Json<'a>,
    #[serde(alias = "input")]
    arguments: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Thinking<'a> {
    signature: Json<'a>,
    data: Json<'a>,
}

pub fn read<'a>(json: &'a str, mut transcript: Transcript<'a>) -> Option<Request> {
    let body: Body<'a> = serde_json::from_str(json).ok()?;
    for message in body.messages? {
        let role = message.role.text();
        if role == "tool" || role == "function" {
            let tool = message.tool_name.or(message.name);
            let call = transcript.answered_call(message.tool_call_id, tool);
            transcript.result(call, message.content.strings(), false);
            continue;
        }
        transcript.message(&role, message.content);
        let thinking = message.thinking_blocks.or(message.reasoning_details);
        for block in thinking.items::<Thinking<'a>>() {
            transcript.signature(block.signature.or(block.data));
        }
        let legacy = message.function_call.map(|it| ToolCall { id: Json::default(), function: it });
        for call in message.tool_calls.items::<ToolCall<'a>>().into_iter().chain(legacy) {
            transcript.call(call.id, &call.function.name.text(), call.function.arguments);
        }
    }
    Some(Request {
        tools: offered::names(body.tools.or(body.functions)),
        server_may_drop_history: !body.context_management.is_null(),
        ..transcript.finish()
    })
}
