//! Replies of Bedrock's Converse. An event of a stream is an object with its type as its one key.

use serde_json::Value;

use super::{Step, items, text};

const EVENTS: [&str; 5] =
    ["messageStart", "contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop"];

pub(super) fn is_own(event: &Value) -> bool {
    event["output"]["message"].is_object() || EVENTS.iter().any(|kind| event[kind].is_object())
}

pub(super) fn read<'a>(event: &'a Value, steps: &mut Vec<Step<'a>>) {
    for block in items(&event["output"]["message"]["content"]) {
        steps.push(match block.get("toolUse").filter(|call| is_for_client(call)) {
            Some(call) => Step::Call { tool: text(&call["name"]), input: &call["input"] },
            None => Step::Text { choice: 0, text: text(&block["text"]) },
        });
    }
    for (kind, content) in event.as_object().into_iter().flatten() {
        let key = (0, content["contentBlockIndex"].as_u64().unwrap_or_default());
        let (started, delta) = (&content["start"]["toolUse"], &content["delta"]);
        steps.push(match (kind.as_str(), delta["toolUse"]["input"].as_str()) {
            ("contentBlockStart", _) if is_for_client(started) => {
                Step::Piece { key, tool: text(&started["name"]), input: "" }
            }
            ("contentBlockDelta", Some(input)) => Step::Piece { key, tool: "", input },
            ("contentBlockDelta", None) => Step::Text { choice: 0, text: text(&delta["text"]) },
            ("contentBlockStop", _) => Step::CallEnd { key },
            ("messageStop", _) => Step::End,
            _ => continue,
        });
    }
}

fn is_for_client(call: &Value) -> bool {
    call.is_object() && call["type"] != "server_tool_use"
}
