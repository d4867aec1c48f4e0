//! Which format an event is in, and how that format ends a reply with an error.

use serde_json::{Value, json};

use super::{Step, anthropic, chat, converse, gemini, ollama, responses, text};

/// A format of replies. The event tells it, since gateways serve each under many paths.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wire {
    Anthropic,
    Chat,
    Responses,
    Gemini,
    Ollama,
    Converse,
}

impl Wire {
    pub fn of(event: &Value) -> Option<Self> {
        let kind = text(&event["type"]);
        Some(if event["choices"].is_array() {
            Self::Chat
        } else if event["candidates"].is_array() || event["response"]["candidates"].is_array() {
            Self::Gemini
        } else if kind.starts_with("response.") || event["output"].is_array() {
            Self::Responses
        } else if kind.starts_with("message") || kind.starts_with("content_block") {
            Self::Anthropic
        } else if converse::is_own(event) {
            Self::Converse
        } else if event["message"].is_object() || event["done"].is_boolean() {
            Self::Ollama
        } else {
            return None;
        })
    }

    pub fn steps(self, event: &Value) -> Vec<Step<'_>> {
        let mut steps = Vec::new();
        match self {
            Self::Anthropic => anthropic::read(event, &mut steps),
            Self::Chat => chat::read(event, &mut steps),
            Self::Responses => responses::read(event, &mut steps),
            Self::Gemini => gemini::read(event, &mut steps),
            Self::Ollama => ollama::read(event, &mut steps),
            Self::Converse => converse::read(event, &mut steps),
        }
        steps
    }

    /// The body of a response with status 400. It blames the request, so that none is sent again.
    pub fn error(self, message: &str) -> Value {
        let kind = "invalid_request_error";
        match self {
            Self::Anthropic => {
                json!({"type": "error", "error": {"type": kind, "message": message}})
            }
            Self::Chat | Self::Responses => {
                json!({"error": {"type": kind, "code": 400, "param": null, "message": message}})
            }
            Self::Gemini => {
                json!({"error": {"code": 400, "status": "INVALID_ARGUMENT", "message": message}})
            }
            Self::Ollama => json!({"error": message}),
            Self::Converse => json!({"message": message}),
        }
    }

    /// The same as a server-sent event, which is the `number`th of its stream.
    pub fn error_event(self, message: &str, number: u64) -> String {
        match self {
            Self::Anthropic => format!("event: error\ndata: {}\n\n", self.error(message)),
            Self::Responses => {
                // Codex retries after most other codes.
                let error = json!({"code": "invalid_prompt", "message": message});
                let response =
                    json!({"object": "response", "status": "failed", "output": [], "error": error});
                let kind = "response.failed";
                let event = json!({"type": kind, "sequence_number": number, "response": response});
                format!("event: {kind}\ndata: {event}\n\n")
            }
            // Google's JavaScript client skips an event's `error`, so the text tells it too. Its
            // Python client looks for `error` at the start.
            Self::Gemini => {
                let content = json!({"role": "model", "parts": [{"text": format!("\n{message}")}]});
                let candidates = json!([{"content": content, "finishReason": "OTHER"}]);
                let error = &self.error(message)["error"];
                format!("data: {{\"error\":{error},\"candidates\":{candidates}}}\n\n")
            }
            // LiteLLM looks for the type in the message, and retries if it is not there.
            Self::Chat | Self::Ollama | Self::Converse => {
                format!("data: {}\n\n", self.error(&format!("{message} (invalid_request_error)")))
            }
        }
    }
}
