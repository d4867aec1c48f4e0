//! AWS's binary framing of events, in which Bedrock streams.

use aws_smithy_eventstream::frame::{read_message_from, write_message_to};
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use squeeze_shrinker::guard::parse_json;

use super::text;

/// Whether `start`, which begins with a message's length, is all of that message.
pub(super) fn is_whole(start: &[u8]) -> bool {
    start.first_chunk().is_some_and(|length| start.len() >= u32::from_be_bytes(*length) as usize)
}

/// The model's own event if the message wraps one, or else its payload under its type.
/// `None` if it is damaged, which its checksum tells a client too.
pub(super) fn content(frame: &[u8]) -> Option<Value> {
    let message = read_message_from(frame).ok()?;
    let kind = message.headers().iter().find(|header| header.name().as_str() == ":event-type")?;
    let parse = |bytes: &[u8]| parse_json(&String::from_utf8_lossy(bytes));
    let payload = parse(message.payload())?;
    match kind.value().as_string().ok()?.as_str() {
        "chunk" => parse(&BASE64_STANDARD.decode(text(&payload["bytes"])).ok()?),
        kind => Some(json!({ kind: payload })),
    }
}

/// The message that ends a stream with an error. It blames the request, so that none is sent again.
pub(super) fn exception(reason: &str) -> Vec<u8> {
    let headers = [
        (":message-type", "exception"),
        (":exception-type", "validationException"),
        (":content-type", "application/json"),
    ];
    let headers = headers.map(|(name, value)| Header::new(name, HeaderValue::String(value.into())));
    let message = Message::new_from_parts(headers.into(), json!({ "message": reason }).to_string());
    let mut frame = Vec::new();
    write_message_to(&message, &mut frame).expect("its headers are short");
    frame
}
