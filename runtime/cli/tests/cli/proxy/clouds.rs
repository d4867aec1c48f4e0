//! The routes of Bedrock, Vertex AI and Azure. The bodies are written from their references.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bstr::ByteSlice;
use serde_json::{Value, json};

use super::aws::{event, with_checksum};
use super::harness::{Proxy, conversation};
use super::wire::{Message, Mock, wait_for};
use crate::gain::gain;
use crate::sandbox::{MASKED_TOKEN, Sandbox, assert_has, passes, token};

const MODEL: &str = "/u/bedrock/us-east-1/model/us.anthropic.claude-opus-5";
const VERTEX: &str = "/u/vertex/v1/projects/p/locations/global/publishers";
const EVENTS: &str = "content-type: application/vnd.amazon.eventstream";

fn messages(command: &str, output: &str) -> String {
    conversation(&[(command, output)]).replace(r#""model":"m""#, r#""anthropic_version":"v""#)
}

fn converse(command: &str, output: &str) -> String {
    let call = json!({"toolUseId": "a", "name": "Bash", "input": {"command": command}});
    let result = json!({"toolUseId": "a", "content": [{"text": output}]});
    json!({"toolConfig": {"tools": [{"toolSpec": {"name": "Bash"}}]}, "messages": [
        {"role": "assistant", "content": [{"toolUse": call}]},
        {"role": "user", "content": [{"toolResult": result}]},
    ]})
    .to_string()
}

/// An event of the model's own, as `invoke-with-response-stream` wraps it.
fn chunk(inner: &Value) -> Vec<u8> {
    event("chunk", &json!({"bytes": BASE64_STANDARD.encode(inner.to_string())}))
}

/// What the client gets for `reply`.
fn exchange(
    proxy: &Proxy,
    mock: &Mock,
    path: &str,
    body: &str,
    kind: &str,
    reply: &[u8],
) -> Message {
    let mut client = proxy.send(&format!("POST {path}"), &["connection: close"], body);
    let mut upstream = mock.accept();
    upstream.receive();
    upstream.send(&["HTTP/1.1 200 OK", "connection: close", "x-amzn-requestid: 1", kind], reply);
    let mut response = client.receive();
    let chunks = client.rest();
    let mut rest = chunks.as_bytes();
    while let Some((size, after)) = rest.split_once_str("\r\n").filter(|(size, _)| *size != b"0") {
        let (data, after) =
            after.split_at(usize::from_str_radix(size.to_str().unwrap(), 16).unwrap());
        response.body.extend(data);
        rest = &after[2..];
    }
    response
}

#[test]
fn each_route_is_shrunk_and_replayed_with_its_token_relayed() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let (command, output) = ("cargo test", passes(300));
    let input = json!({"command": command});
    let gemini = json!({"tools": [{"functionDeclarations": [{"name": "Bash"}]}], "contents": [
        {"role": "model", "parts": [{"functionCall": {"name": "Bash", "args": input}}]},
        {"parts": [{"functionResponse": {"name": "Bash", "response": {"output": output}}}]},
    ]});
    let function = json!({"name": "Bash", "arguments": input.to_string()});
    let chat = json!({"tools": [{"function": {"name": "Bash"}}], "messages": [
        {"role": "assistant", "tool_calls": [{"id": "b", "function": function}]},
        {"role": "tool", "tool_call_id": "b", "content": output},
    ]});
    for (path, body) in [
        (format!("{MODEL}/invoke-with-response-stream"), messages(command, &output)),
        (format!("{MODEL}/converse"), converse(command, &output)),
        (format!("{VERTEX}/anthropic/models/m@1:streamRawPredict"), messages(command, &output)),
        (format!("{VERTEX}/google/models/gemini-3:generateContent"), gemini.to_string()),
        ("/openai/deployments/d/chat/completions?api-version=1".into(), chat.to_string()),
    ] {
        let sent = proxy.relay(&mock, &path, &["authorization: Bearer abc"], &body);
        assert_has(&sent.body.to_string(), &["passing tests]"]);
        assert_eq!(sent.header("authorization"), Some("Bearer abc"));
        assert_eq!(proxy.relay(&mock, &path, &[], &body).body, sent.body, "{path}");
    }
}

#[test]
fn a_request_that_is_only_counted_is_masked_within_its_base64() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let inner = messages("env", &format!("A=1\n{}\nGH=\"{0}\"\n", token()));
    let body = json!({"input": {"invokeModel": {"body": BASE64_STANDARD.encode(&inner)}}});
    let sent = proxy.relay(&mock, &format!("{MODEL}/count-tokens"), &[], body.to_string()).json();
    let sent = BASE64_STANDARD.decode(sent["input"]["invokeModel"]["body"].as_str().unwrap());
    assert_eq!(sent.unwrap().as_bstr(), inner.replace(&token(), MASKED_TOKEN));
}

#[test]
fn the_bill_is_read_from_each_stream_at_the_price_of_the_model_in_the_path() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let (asked, usage) = (messages("true", "done"), json!({"input_tokens": 200_000}));
    let counted = format!("{VERTEX}/anthropic/models/count-tokens:rawPredict");
    exchange(&proxy, &mock, &counted, &asked, EVENTS, usage.to_string().as_bytes());
    let start = chunk(&json!({"type": "message_start", "message": {"usage": usage}}));
    let end = chunk(&json!({"type": "message_delta", "usage": {"output_tokens": 40_000}}));
    let (path, reply) = (format!("{MODEL}/invoke-with-response-stream"), [start, end].concat());
    assert_eq!(exchange(&proxy, &mock, &path, &asked, EVENTS, &reply).body, reply);
    let usage = json!({
        "inputTokens": 0, "outputTokens": 0, "cacheReadInputTokens": 2_000_000,
        "cacheWriteInputTokens": 100_000, "cacheDetails": [{"ttl": "1h", "inputTokens": 100_000}],
    });
    let (path, reply) =
        (format!("{MODEL}/converse-stream"), event("metadata", &json!({"usage": usage})));
    exchange(&proxy, &mock, &path, &converse("true", "done"), EVENTS, &reply);
    let total = wait_for(|| {
        Some(gain(&sandbox)["bill"]["total"].take())
            .filter(|total| total["requests"].as_u64() >= Some(2))
    });
    assert_eq!((total["requests"].as_u64(), total["dollars_paid"].as_f64()), (Some(2), Some(4.0)));
}

#[test]
fn the_guard_ends_a_stream_with_an_exception_in_place_of_a_placeholder_s_write() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let shown = format!("GH={}\n", token());
    let (invoking, conversing) = (messages("cat app.env", &shown), converse("cat app.env", &shown));
    for (value, is_refused) in [(MASKED_TOKEN, true), ("plain", false)] {
        let input = json!({"file_path": "app.env", "content": format!("GH={value}\n")});
        let text = input.to_string();
        let (first, last) = text.split_at(text.len() - 12);
        let block = json!({"type": "tool_use", "name": "Write", "input": {}});
        let piece = |piece| {
            chunk(&json!({"type": "content_block_delta", "delta": {"partial_json": piece}}))
        };
        let delta =
            |piece| event("contentBlockDelta", &json!({"delta": {"toolUse": {"input": piece}}}));
        let started = chunk(&json!({"type": "content_block_start", "content_block": block}));
        let opened = event("contentBlockStart", &json!({"start": {"toolUse": {"name": "Write"}}}));
        for (route, body, events) in [
            ("invoke-with-response-stream", &invoking, [started, piece(first), piece(last)]),
            ("converse-stream", &conversing, [opened, delta(first), delta(last)]),
        ] {
            let path = format!("{MODEL}/{route}");
            let got = exchange(&proxy, &mock, &path, body, EVENTS, &events.concat()).body;
            let ending = got.strip_prefix(&events[..2].concat()[..]).unwrap();
            if is_refused {
                assert_has(&ending.to_str_lossy(), &["validationException", "into app.env"]);
                assert_eq!(with_checksum(ending[..ending.len() - 4].to_vec()), ending);
            } else {
                assert_eq!(ending, events[2]);
            }
        }
        let call = json!({"toolUse": {"name": "Write", "input": input}});
        let whole = json!({"output": {"message": {"content": [call]}}}).to_string();
        let (path, kind) = (format!("{MODEL}/converse"), "content-type: application/json");
        let got = exchange(&proxy, &mock, &path, &conversing, kind, whole.as_bytes());
        if is_refused {
            assert_eq!(
                (got.status(), got.header("x-amzn-errortype")),
                (400, Some("ValidationException"))
            );
            assert_has(got.json()["message"].as_str().unwrap(), &["into app.env"]);
        } else {
            assert_eq!(got.body, whole);
        }
    }
}
