//! Anthropic's Messages.

use super::transcript::{Transcript, role_of};
use super::tree::{Json, Kind};
use super::{Request, offered};

pub fn read<'a>(body: Json<'a>, mut transcript: Transcript<'a>) -> Option<Request> {
    let messages = Some(body.get("messages")).filter(|messages| messages.kind() == Kind::Array)?;
    transcript.message("system", body.get("system"));
    transcript.end_message(body.get("system"));
    let mut cache = body.get("cache_control");
    for message in messages.items() {
        let (role, content) = (role_of(message), message.get("content"));
        // Claude Code puts its notes on files and hooks in such messages, with no label.
        let role = if role == "system" { "attached" } else { &role };
        transcript.said(role, content);
        for block in content.items() {
            cache = block.get("cache_control").or(cache);
            read_block(role, block, &mut transcript);
            transcript.rest(block);
        }
        transcript.end_message(message);
    }
    Some(Request {
        tools: offered::names(body.get("tools")),
        cache_minutes: cache_minutes(cache),
        server_may_drop_history: may_drop_results(body.get("context_management")),
        ..transcript.finish()
    })
}

fn read_block<'a>(role: &str, block: Json<'a>, transcript: &mut Transcript<'a>) {
    let (id, name) = (|| block.any(&["id", "tool_use_id"]), || block.get("name"));
    match &*block.get("type").text() {
        "text" => {
            transcript.said(role, block.get("text"));
            if role == "assistant" {
                block.take();
            }
        }
        "tool_use" => transcript.call(block, id(), &name().text(), block.get("input")),
        "tool_result" => {
            let call = transcript.answered_call(id(), name());
            transcript.result(call, block.get("content"), block.get("is_error").is_true());
        }
        // Thinking, and the tools that the server ran, with their results.
        kind if role == "assistant" => {
            transcript.signature(block.get("signature").or(block.get("data")));
            if kind.ends_with("_result") {
                transcript.rest(block);
            }
            block.take();
            transcript.model_acted();
        }
        _ => {}
    }
}

/// How long the cache lasts that a breakpoint asks for, if there is one.
pub fn cache_minutes(breakpoint: Json<'_>) -> Option<u64> {
    (!breakpoint.is_null()).then(|| if breakpoint.get("ttl").text() == "1h" { 60 } else { 5 })
}

/// Claude Code always asks for an edit that clears only thinking, which leaves every result.
pub fn may_drop_results(management: Json<'_>) -> bool {
    let is_harmless = |edit: Json<'_>| edit.get("type").text().starts_with("clear_thinking");
    let edits = management.get("edits");
    let has_only_edits = edits.kind() == Kind::Array && management.members().count() == 1;
    !(management.is_null() || (has_only_edits && edits.items().all(is_harmless)))
}
