//! Finds the texts in a provider's request, and replaces them without touching another byte.
//!
//! A result is paired with its call by id or, in Chat Completions, Gemini and Ollama, failing that
//! by name and order. A body with `anthropic_version` is Anthropic's on any route. These results
//! are only masked:
//!
//! - Documents, search results and objects within a result, and the results of tools that the
//!   provider runs. A short value is read with its name, so `{"password": "…"}` and
//!   `{"name": "DB_PASSWORD", "value": "…"}` are masked too.
//! - A result that a program reads, because its call has a `caller` other than `direct`.
//! - A result whose call is on the server, as with `previous_response_id`, `conversation` or
//!   `cachedContent`.
//!
//! Nothing is shrunk in other bodies. This is what is masked in each.
//!
//! - A conversation on another route, or a batch in JSON or JSON Lines: the
//!   results and attachments of each conversation, and every other string.
//! - Completions, embeddings, and JSON of any other shape: every string, `prompt`, `suffix` and
//!   `input` among them.
//! - JSON that breaks off: the same as if it were whole.
//! - JSON with a stray byte or bracket: every string and the bytes between them, since nothing
//!   tells whose words they are.
//! - A multipart upload: each part, as a body of its own.
//! - A form or plain text: all of it.
//!
//! A text file in base64 or in a data URL is decoded, masked and encoded again. It may be in UTF-8,
//! in UTF-16 with a byte order mark, or in an encoding of single bytes. A member that is `null`,
//! repeated, of the wrong type or not UTF-8 does not keep the rest of a conversation from being
//! shrunk.
//!
//! What is inside a wrapper is a text, and the wrapper is not. An exit code in it is passed to the
//! rules. A wrapper with a line or member that is not known counts as output.
//!
//! - Claude Code: a first line `Exit code N`. A closing `<system-reminder>` is handled apart from
//!   the output.
//! - Codex: the header up to `Output:`, or the JSON around `"output"`. If code mode has cut that
//!   JSON, its warning and `…N tokens truncated…` stay too, and the part on each side is shrunk by
//!   itself.
//! - Gemini CLI: `<untrusted_context>`, `Output: `, and the closing `Exit Code` and
//!   `Process Group PGID`.
//! - mini-swe-agent: `<returncode>` and `<output>`.
//!
//! A script of Codex's code mode may print outputs within other JSON, such as `{lint, test}` or
//! what `Promise.allSettled` gave. Each output is found there, and the JSON around it is only
//! masked.
//!
//! Where a call runs several commands, each output gets the rules of its own command. OpenAI's
//! `shell` tool always tells which that is. A script tells it if it prints each result where it
//! awaits it, all of them as one list, or each under the name of its variable. Otherwise every
//! output counts as that of all the commands.
//!
//! Aider has no tool calls. Two kinds of user message count as a result of the tool `shell`: one
//! that begins `I ran this command:`, and one that begins `Output from` and is followed by Aider's
//! own `Ok`. That reply does not make the result old.

mod aider;
mod anthropic;
mod attachments;
mod chat;
mod codex;
mod commands;
mod container;
mod converse;
mod envelope;
mod gemini;
mod json;
mod media;
mod offered;
mod output;
mod printed;
mod request;
mod responses;
mod results;
mod shape;
mod spelling;
mod sweep;
mod text;
mod transcript;
mod tree;

pub(crate) use codex::is_short_number;
pub(crate) use json::{escape, unescape};
pub use request::{Format, Request};
pub use text::{Call, Role, Text, splice, splice_and_drop};

/// Reads any body. `format` is what its path tells; without one, the body's shape decides.
///
/// Every string that is not known as a message, a setting or an opaque field is among the texts.
pub fn parse(format: Option<Format>, body: &[u8]) -> Request {
    container::read(format, body)
}
