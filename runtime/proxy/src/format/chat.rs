//! OpenAI's Chat Completions, and Ollama's chat, which is the same but may leave out calls' ids.

use super::transcript::{Transcript, role_of};
use super::tree::{Json, Kind};
use super::{Request, offered};

pub fn read<'a>(body: Json<'a>, mut transcript: Transcript<'a>) -> Option<Request> {
    let messages = Some(body.get("messages")).filter(|messages| messages.kind() == Kind::Array)?;
    for message in messages.items() {
        let (role, content) = (role_of(message), message.get("content"));
        if role == "tool" || role == "function" {
            let tool = message.get("tool_name").or(message.get("name"));
            let call = transcript.answered_call(message.get("tool_call_id"), tool);
            transcript.result(call, content, false);
        } else {
            transcript.message(&role, content);
            read_calls(message, &mut transcript);
        }
        if role == "assistant" {
            message.take();
        }
        transcript.end_message(message);
    }
    Some(Request {
        tools: offered::names(body.get("tools").or(body.get("functions"))),
        server_may_drop_history: !body.get("context_management").is_null(),
        ..transcript.finish()
    })
}

fn read_calls<'a>(message: Json<'a>, transcript: &mut Transcript<'a>) {
    // Where LiteLLM and OpenRouter carry other providers' thinking.
    for block in message.get("thinking_blocks").or(message.get("reasoning_details")).items() {
        transcript.signature(block.get("signature").or(block.get("data")));
    }
    let calls = message.get("tool_calls").items().filter(|call| call.kind() == Kind::Object);
    let calls = calls.map(|call| (call, call.get("id"), call.any(&["function", "custom"])));
    let legacy = Some(message.get("function_call")).filter(|call| call.kind() == Kind::Object);
    for (call, id, function) in calls.chain(legacy.map(|call| (call, Json::default(), call))) {
        transcript.call(
            call,
            id,
            &function.get("name").text(),
            function.any(&["arguments", "input"]),
        );
    }
}
