//! The names of ledger entries. They are part of the ledger's format, so they may never change.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;
use serde_json::Value;
use squeeze_state::Key;

use crate::format::{Call, Role, Text, escape};

/// The only escapes in which encoders differ.
static OPTIONAL_ESCAPES: LazyLock<[Finder<'static>; 2]> =
    LazyLock::new(|| [br"\u", br"\/"].map(Finder::new));
/// Room for what most calls add to a key's input.
const CALL_BYTES: usize = 512;

/// The key of a text: its content and its call, however the client spells them in JSON.
pub(super) fn text_key(text: &Text, body: &[u8]) -> Key {
    let raw = text.raw(body);
    let mut input = Vec::with_capacity(raw.len() + CALL_BYTES);
    if OPTIONAL_ESCAPES.iter().any(|escape| escape.find(raw).is_some()) {
        add(&mut input, escape(&text.decode(body)).as_bytes());
    } else {
        add(&mut input, raw);
    }
    text.whole_call().iter().for_each(|call| add_call(&mut input, call));
    Key::of_bytes(&input)
}

/// The key of a conversation: what was said before its first result, and that result's call.
/// The result itself is left out where it can be, since clients clear old ones.
pub(super) fn conversation_key(texts: &[Text], body: &[u8]) -> Option<Key> {
    let first = texts.iter().position(|text| text.role == Role::ToolResult)?;
    let mut input = Vec::new();
    for message in texts[..first].iter().filter(|text| text.role == Role::Message) {
        input.extend(text_key(message, body).0.to_le_bytes());
    }
    match &texts[first].call {
        Some(call) => add_call(&mut input, call),
        None => add(&mut input, &text_key(&texts[first], body).0.to_le_bytes()),
    }
    Some(Key::of_bytes(&input))
}

/// Per text, its key in the ledger if it is a result.
pub(super) fn result_keys(texts: &[Text], body: &[u8]) -> Vec<Option<Key>> {
    // Some formats have no call ids, and equal results must still be told apart.
    let mut occurrences = FxHashMap::<Key, u128>::default();
    let mut key_of = |text| {
        let key = text_key(text, body);
        let earlier = occurrences.entry(key).and_modify(|count| *count += 1).or_default();
        key.derive("result", *earlier)
    };
    texts.iter().map(|text| (text.role == Role::ToolResult).then(|| key_of(text))).collect()
}

fn add(input: &mut Vec<u8>, bytes: &[u8]) {
    input.extend((bytes.len() as u64).to_le_bytes());
    input.extend_from_slice(bytes);
}

fn add_call(input: &mut Vec<u8>, call: &Call) {
    add(input, call.id.as_bytes());
    add(input, call.tool.as_bytes());
    add_value(input, &call.input);
}

/// Adds the strings of an input, in an order that does not depend on how its fields were written.
fn add_value(input: &mut Vec<u8>, value: &Value) {
    match value {
        Value::String(text) => add(input, text.as_bytes()),
        Value::Array(items) => items.iter().for_each(|item| add_value(input, item)),
        Value::Object(fields) => {
            let mut sorted: Vec<_> = fields.iter().collect();
            sorted.sort_by_key(|(name, _)| *name);
            sorted.into_iter().for_each(|(_, value)| add_value(input, value));
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
