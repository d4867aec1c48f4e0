//! Reads a provider's reply as it passes, and ends it before a call that must not run.
//!
//! A reader for each wire format turns events into [`Step`]s. Events are relayed as they came.

mod anthropic;
mod chat;
mod converse;
mod event_stream;
mod fences;
mod frames;
mod gemini;
mod meter;
mod nesting;
mod ollama;
mod responses;
mod watch;
mod wire;

use serde_json::Value;

pub use meter::UsageMeter;
pub use watch::{Judge, Watch};

/// What an event adds to a reply. A reply may make several calls at once, each under a `key`.
enum Step<'a> {
    /// More of the text of the answer with this number.
    Text { choice: u64, text: &'a str },
    /// The text of this answer is complete.
    TextEnd { choice: u64 },
    /// More of a call: its tool's name, if that is not empty, and a piece of its input.
    Piece { key: Key, tool: &'a str, input: &'a str },
    /// More of one argument of a call.
    Argument { key: Key, name: &'a str, text: &'a str },
    /// The call with this key is complete.
    CallEnd { key: Key },
    /// A whole call. Its input may be JSON in a string.
    Call { tool: &'a str, input: &'a Value },
    /// The text and the calls of this answer are complete.
    AnswerEnd { choice: u64 },
    /// Everything is complete.
    End,
}

/// The numbers of an answer and of a call in it.
type Key = (u64, u64);

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(string: &Value) -> &str {
    string.as_str().unwrap_or_default()
}

/// The `index` of a member of a list, or else its place there.
fn index(member: &Value, place: usize) -> u64 {
    member["index"].as_u64().unwrap_or(place as u64)
}
