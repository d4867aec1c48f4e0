//! Reads JSON as a conversation where it has the shape of one, and sweeps up all else.

use super::json::span_in;
use super::request::SETTINGS;
use super::spelling::{Encoding, Spelling};
use super::sweep::{Names, sweep};
use super::transcript::Transcript;
use super::tree::{Json, Tree};
use super::{Format, Request, Role, Text, anthropic, chat, converse, gemini, responses};

/// The members of a body in which a client proves who it is, or gives the provider a key to use.
const CREDENTIALS: [&str; 7] = [
    "api_key",
    "access_token",
    "refresh_token",
    "client_secret",
    "extra_headers",
    "mcp_servers",
    "data_sources",
];

/// Reads `source`, which begins like JSON. `format` is what the path tells.
pub fn read(format: Option<Format>, source: &str) -> Request {
    let tree = Tree::new(source);
    let mut roots = tree.roots();
    let only_root = roots.next().filter(|_| roots.next().is_none() && !tree.is_damaged);
    let request = only_root.and_then(|root| conversation(format, root, source));
    // Only outside a conversation may an object be one itself, as in a batch.
    let may_hold_conversations = request.is_none() && !tree.is_damaged;
    let mut request = request.unwrap_or_default();
    let names = if tree.is_damaged { Names::InDoubt } else { Names::Provider };
    for root in tree.roots() {
        root.take_all(&CREDENTIALS);
        let found = sweep(root, names, |object| {
            if may_hold_conversations && let Some(inner) = conversation(None, object, source) {
                request.texts.extend(inner.only_masked().texts);
            }
        });
        let attachment =
            |(part, spelling)| Text::new(Role::Attachment, span_in(source, part), spelling);
        request.texts.extend(found.into_iter().map(attachment));
    }
    if !tree.unread().is_empty() {
        let span = span_in(source, tree.unread());
        request.texts.push(Text::new(Role::Attachment, span, Spelling::Bare(Encoding::Plain)));
    }
    let is_sound = !tree.is_cut && tree.unread().is_empty();
    if request.is_conversation && is_sound { request } else { request.only_masked() }
}

/// Takes the messages and settings of `body`, if it is a request for a model's next turn.
fn conversation<'a>(by_path: Option<Format>, body: Json<'a>, source: &'a str) -> Option<Request> {
    let read_as = |format| {
        let transcript = Transcript::new(source);
        let request = match format {
            Format::Anthropic => anthropic::read(body, transcript)?,
            Format::OpenAiChat => chat::read(body, transcript)?,
            Format::OpenAiResponses => responses::read(body, transcript)?,
            Format::Gemini => gemini::read(body, transcript)?,
            Format::Converse => converse::read(body, transcript)?,
            // Ollama silently drops the oldest messages that do not fit its context.
            Format::Ollama => {
                Request { server_may_drop_history: true, ..chat::read(body, transcript)? }
            }
        };
        Some(Request { format: Some(format), model: body.get("model").name(), ..request })
    };
    let request = if let Some(request) = by_path.and_then(read_as) {
        Request { is_conversation: true, ..request }
    } else if !body.get("anthropic_version").is_null() {
        // Bedrock and Vertex AI ask for this member. On any other unknown route, nobody knows who
        // reads the results, so they are not shrunk.
        Request { is_conversation: true, ..read_as(Format::Anthropic)? }
    } else if blocks(body).any(converse::is_own_block)
        && blocks(body).all(|block| block.get("type").is_null())
    {
        read_as(Format::Converse)?
    } else {
        read_as(format_of(body)?)?
    };
    body.take_all(SETTINGS);
    body.take_all(&CREDENTIALS);
    Some(request)
}

fn blocks(body: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    body.get("messages").items().flat_map(|message| message.get("content").items())
}

fn format_of(body: Json<'_>) -> Option<Format> {
    let has = |list: Json<'_>, names: &[&str]| list.items().any(|item| !item.any(names).is_null());
    let messages = body.get("messages");
    if has(messages, &["role"]) {
        let is_anthropic = |block: Json<'_>| {
            let kind = block.get("type").text();
            kind.ends_with("tool_use") || kind.ends_with("_result") || kind.ends_with("thinking")
        };
        let is_anthropic = !body.get("system").is_null() || blocks(body).any(is_anthropic);
        Some(if is_anthropic { Format::Anthropic } else { Format::OpenAiChat })
    } else if has(gemini::unwrapped(body).get("contents"), &["parts"]) {
        Some(Format::Gemini)
    } else {
        has(body.get("input").or(body.get("items")), &["role", "call_id"])
            .then_some(Format::OpenAiResponses)
    }
}
