//! Requests in each format, and what is found in them.

use serde_json::{Value, json};
use squeeze_proxy::format::{Format, Request, Role, Text, parse, splice};

/// A request with a shell, in which each of `results` answers a turn's `make N`.
pub fn conversation(format: Format, results: &[&str]) -> Value {
    let turn = |(n, result): (usize, &&str)| {
        let (id, input) = (format!("c{n}"), json!({"command": format!("make {n}")}));
        match format {
            Format::Anthropic => [
                json!({"role": "assistant", "content": [
                    {"type": "tool_use", "id": id, "name": "bash", "input": input}]}),
                json!({"role": "user", "content": [
                    {"type": "tool_result", "tool_use_id": id, "content": result}]}),
            ],
            Format::OpenAiChat => [
                json!({"role": "assistant", "content": null, "tool_calls": [
                    {"id": id, "function": {"name": "bash", "arguments": input.to_string()}}]}),
                json!({"role": "tool", "tool_call_id": id, "content": result}),
            ],
            Format::OpenAiResponses => [
                json!({"type": "function_call", "id": "fc", "call_id": id, "name": "bash",
                    "arguments": input.to_string()}),
                json!({"type": "function_call_output", "call_id": id, "output": result}),
            ],
            Format::Gemini => [
                json!({"role": "model", "parts": [{"functionCall": {"name": "bash", "args": input}}]}),
                json!({"role": "user", "parts": [
                    {"functionResponse": {"name": "bash", "response": {"output": result}}}]}),
            ],
            Format::Converse => [
                json!({"role": "assistant", "content": [
                    {"toolUse": {"toolUseId": id, "name": "bash", "input": input}}]}),
                json!({"role": "user", "content": [
                    {"toolResult": {"toolUseId": id, "content": [{"text": result}]}}]}),
            ],
            Format::Ollama => [
                json!({"role": "assistant", "tool_calls": [
                    {"function": {"name": "bash", "arguments": input}}]}),
                json!({"role": "tool", "content": result}),
            ],
        }
    };
    let turns: Vec<Value> = results.iter().enumerate().flat_map(turn).collect();
    let (key, tool) = match format {
        Format::Converse => {
            let tools = [json!({"toolSpec": {"name": "bash"}})];
            return json!({"messages": turns, "toolConfig": {"tools": tools}});
        }
        Format::Anthropic => ("messages", json!({"name": "Bash"})),
        Format::OpenAiResponses => ("input", json!({"type": "function", "name": "bash"})),
        Format::Gemini => ("contents", json!({"functionDeclarations": [{"name": "bash"}]})),
        _ => ("messages", json!({"type": "function", "function": {"name": "bash"}})),
    };
    json!({"model": "m", key: turns, "tools": [tool]})
}

pub fn read(format: Format, body: &Value) -> (Request, Vec<u8>) {
    let body = body.to_string().into_bytes();
    (parse(Some(format), &body), body)
}

pub fn results(request: &Request) -> Vec<&Text> {
    request.texts.iter().filter(|text| text.role == Role::ToolResult).collect()
}

/// Each result as `tool: text`, with `!` for an error and `*` if it is new.
pub fn summary(format: Format, body: &Value) -> Vec<String> {
    let (request, body) = read(format, body);
    let line = |text: &Text| {
        let tool = text.call.as_ref().map_or("?", |call| &call.tool);
        let (error, new) = ("!".repeat(text.is_error.into()), "*".repeat(text.is_new.into()));
        format!("{tool}{error}{new}: {}", text.decode(&body))
    };
    results(&request).into_iter().map(line).collect()
}

/// Stands for a secret that must be masked.
pub const SECRET: &str = "s3cr3t";
/// Stands for a secret that must go as it is.
pub const KEPT: &str = "k3pt";

/// `body` with both kinds of secret masked in its results and attachments.
pub fn masked(format: Option<Format>, body: &[u8]) -> Vec<u8> {
    let request = parse(format, body);
    let mut spans: Vec<_> = request.texts.iter().map(|text| text.span.clone()).collect();
    spans.sort_by_key(|span| (span.start, span.end));
    assert!(spans.is_sorted_by(|a, b| a.end <= b.start), "texts overlap");
    assert!(
        request.is_conversation || request.texts.iter().all(|text| text.role == Role::Attachment)
    );

    let is_masked = |text: &&Text| matches!(text.role, Role::ToolResult | Role::Attachment);
    let changes = request.texts.iter().filter(is_masked).filter_map(|text| {
        let came = text.decode(body);
        let masked = came.replace(SECRET, "[gone]").replace(KEPT, "[gone]");
        (masked != came).then_some((text, masked))
    });
    splice(body, &changes.collect::<Vec<_>>())
}

/// Checks that each [`SECRET`] is masked, and that no other byte changes.
#[track_caller]
pub fn assert_masks(format: Option<Format>, body: impl ToString) {
    let body = body.to_string();
    let sent = String::from_utf8(masked(format, body.as_bytes())).unwrap();
    assert_eq!(sent, body.replace(SECRET, "[gone]"));
}
