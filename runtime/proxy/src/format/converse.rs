//! Bedrock's Converse, whose blocks are known by their one member and have no `type`.

use super::transcript::{Transcript, role_of};
use super::tree::{Json, Kind};
use super::{Request, anthropic};

/// Whether a block of a message is one that only this API has.
pub fn is_own_block(block: Json<'_>) -> bool {
    block.get("type").is_null() && !block.any(&["text", "toolUse", "toolResult"]).is_null()
}

pub fn read<'a>(body: Json<'a>, mut transcript: Transcript<'a>) -> Option<Request> {
    let messages = Some(body.get("messages")).filter(|messages| messages.kind() == Kind::Array)?;
    transcript.message("system", body.get("system"));
    transcript.end_message(body.get("system"));
    let mut cache = Json::default();
    for message in messages.items() {
        let (role, content) = (role_of(message), message.get("content"));
        transcript.said(&role, content);
        for block in content.items() {
            cache = block.get("cachePoint").or(cache);
            read_block(&role, block, &mut transcript);
            transcript.rest(block);
        }
        transcript.end_message(message);
    }
    let tools = body.get("toolConfig").get("tools").items();
    let management = body.get("additionalModelRequestFields").get("context_management");
    Some(Request {
        tools: tools.filter_map(|tool| tool.get("toolSpec").get("name").name()).collect(),
        cache_minutes: anthropic::cache_minutes(cache),
        server_may_drop_history: anthropic::may_drop_results(management),
        ..transcript.finish()
    })
}

fn read_block<'a>(role: &str, block: Json<'a>, transcript: &mut Transcript<'a>) {
    let (call, result) = (block.get("toolUse"), block.get("toolResult"));
    let reasoning = block.get("reasoningContent");
    if call.kind() == Kind::Object {
        transcript.call(call, call.get("toolUseId"), &call.get("name").text(), call.get("input"));
    } else if result.kind() == Kind::Object {
        // In the model's own message, it is that of a tool that the provider ran.
        if role != "assistant" {
            let call = transcript.answered_call(result.get("toolUseId"), Json::default());
            transcript.result(call, result.get("content"), result.get("status").text() == "error");
        }
        result.get("toolUseId").take_string();
    } else if role == "assistant" && reasoning.kind() == Kind::Object {
        let signature = reasoning.get("reasoningText").get("signature");
        transcript.signature(signature.or(reasoning.get("redactedContent")));
        reasoning.take();
        transcript.model_acted();
    } else {
        transcript.said(role, block.get("text"));
        if role == "assistant" {
            block.take();
        }
    }
}
