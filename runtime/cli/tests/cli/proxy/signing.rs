//! A request for Bedrock is signed again, but only for a caller that has the user's credentials.

use super::aws::{KEY_ID, SECRET, Signer, USER};
use super::harness::{Proxy, conversation, last_result};
use super::wire::{Mock, Wire};
use crate::sandbox::{MASKED_TOKEN, Sandbox, assert_has, passes, token};

const INVOKE: &str = "POST /u/bedrock/model/eu.anthropic.claude-opus-4-5-20251101-v1%3A0/invoke";
const KEYS: [(&str, &str); 2] = [("AWS_ACCESS_KEY_ID", KEY_ID), ("AWS_SECRET_ACCESS_KEY", SECRET)];

fn start(sandbox: &Sandbox, mock: &Mock, variables: &[(&str, &str)]) -> Proxy {
    let mut command = sandbox.command(&["proxy", "--port", "0"]);
    command.env("SQUEEZE_UPSTREAMS", format!("bedrock={0},work={0}", mock.url()));
    command.env("HOME", sandbox.path("user")).env("AWS_EC2_METADATA_DISABLED", "true");
    Proxy::spawn(command.envs(variables.iter().copied()))
}

fn turn(runs: &[(&str, &str)]) -> String {
    conversation(runs).replace(r#""model":"m""#, r#""anthropic_version":"bedrock-2023-05-31""#)
}

fn send(proxy: &Proxy, request: &str, headers: &[String], body: &str) -> Wire {
    proxy.send(request, &Vec::from_iter(headers.iter().map(String::as_str)), body)
}

fn send_signed(proxy: &Proxy, request: &str, body: &str) -> Wire {
    send(proxy, request, &USER.headers(request, proxy.port, body), body)
}

#[test]
fn an_edited_request_is_signed_for_the_upstream() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let proxy = start(&sandbox, &mock, &KEYS);
    let output = format!("{}error: {}\n", passes(300), token());
    let _client = send_signed(&proxy, INVOKE, &turn(&[("cargo test", &output)]));
    let sent = mock.answer();
    USER.assert_signed(&sent);
    assert_has(&last_result(&sent.body), &["passing tests]", MASKED_TOKEN]);

    let _client = send_signed(&proxy, "GET /u/bedrock/us-east-1/inference-profiles?type=A", "");
    let sent = mock.answer();
    assert_eq!(sent.first_line(), "GET /inference-profiles?type=A HTTP/1.1");
    USER.assert_signed(&sent);
}

#[test]
fn a_refused_aged_request_is_signed_once_more_with_the_keys_of_any_profile() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let proxy = start(&sandbox, &mock, &[]);
    let profile =
        format!("[work]\naws_access_key_id = {KEY_ID}\naws_secret_access_key = {SECRET}\n");
    sandbox.write("user/.aws/credentials", profile);
    let rows: String =
        (0..300).map(|row| format!("bin {row} holds {} bolts\n", row * 37)).collect();
    let body = turn(&[vec![("./stock", &*rows)], vec![("true", "done"); 30]].concat());
    let mut client = send_signed(&proxy, INVOKE, &body);
    let mut upstream = mock.accept();
    let aged = upstream.receive();
    assert_has(&aged.body.to_string(), &["old output; all: squeeze expand"]);
    USER.assert_signed(&aged);
    upstream.send(&["HTTP/1.1 400 Bad Request", "connection: close"], b"{}");
    drop(upstream);
    let again = mock.answer();
    assert_eq!(again.body, body);
    USER.assert_signed(&again);
    assert_eq!(client.receive().status(), 200);
}

#[test]
fn no_other_request_gets_a_signature() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let proxy = start(&sandbox, &mock, &KEYS);
    let body = turn(&[("cargo test", &passes(300))]);
    for (signer, request, signed_body) in [
        (Signer { secret: "another", ..USER }, INVOKE, &*body),
        (Signer { key_id: "AKIDOTHER", ..USER }, INVOKE, &body),
        (Signer { service: "s3", ..USER }, INVOKE, &body),
        (Signer { minutes_ago: 10, ..USER }, INVOKE, &body),
        (USER, INVOKE, &body.replace("cargo", "Cargo")),
        (USER, "POST /u/work/model/m/invoke", &body),
    ] {
        let headers = signer.headers(request, proxy.port, signed_body);
        let _client = send(&proxy, request, &headers, &body);
        let sent = mock.answer();
        assert_eq!(sent.header("authorization"), headers[0].strip_prefix("authorization: "));
        assert_eq!(sent.body, body);
    }
    let _client = proxy.send(INVOKE, &[], &body);
    assert_eq!(mock.answer().header("authorization"), None);
    assert_has(
        &proxy.kill(),
        &["does not match", "does not have its AWS credentials", "five minutes"],
    );
}

#[test]
fn a_rejected_signature_is_explained() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let proxy = start(&sandbox, &mock, &[]);
    let mut client = send_signed(&proxy, INVOKE, &turn(&[]));
    let mut upstream = mock.accept();
    upstream.receive();
    upstream.send(&["HTTP/1.1 403 Forbidden"], br#"{"message": "The signature is wrong."}"#);
    let response = client.receive();
    assert_eq!(response.status(), 403);
    let message = response.json()["message"].to_string();
    assert_has(&message, &["The signature is wrong. (squeeze: ", "its AWS credentials"]);
}
