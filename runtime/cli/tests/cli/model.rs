//! `squeeze apply --model`, against a mock on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::sandbox::{MASKED_TOKEN, Run, Sandbox, assert_has, token};

const ASK: &[&str] = &["apply", "--model", "tiny", "--budget", "200"];

/// A sandbox whose endpoint answers with `status` and picks line 170, and the requests it gets.
fn with_endpoint(status: &'static str, more: &str) -> (Sandbox, Receiver<String>) {
    let (sandbox, listener) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = listener.local_addr().unwrap();
    let settings = format!("model_url = 'http://{address}'\nmodel_window = 9000\n{more}");
    sandbox.write("home/config.toml", settings);
    let (log, requests) = channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let (mut reader, mut request) = (BufReader::new(&stream), String::new());
            while reader.read_line(&mut request).unwrap() > 2 {}
            let len = request.lines().find_map(|it| it.strip_prefix("content-length: ")).unwrap();
            reader.take(len.parse().unwrap()).read_to_string(&mut request).unwrap();
            log.send(request).unwrap();
            let body = r#"{"choices": [{"message": {"content": "[170]"}}]}"#;
            write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{body}").unwrap();
        }
    });
    (sandbox, requests)
}

fn log() -> String {
    (1..=400).map(|n| format!("gauge {n} reads {} units\n", n * 7)).collect::<String>() + &token()
}

#[test]
fn the_model_picks_from_masked_lines_once() {
    let (sandbox, requests) = with_endpoint("200 OK", "model_key_env = 'MY_KEY'");
    assert!(!sandbox.apply(&["--budget", "200"], log()).contains("gauge 170 "));
    let ask = || Run::of(sandbox.command(ASK).env("MY_KEY", "dummy\n"), log().as_bytes()).text();
    let first = ask();
    assert_has(&first, &["gauge 170 "]);
    assert_eq!(ask(), first);
    let [request] = &requests.try_iter().collect::<Vec<_>>()[..] else { panic!("one request") };
    assert_has(request, &["authorization: Bearer dummy\r\n", MASKED_TOKEN]);
    assert!(!request.contains(&token()));
}

#[test]
fn nothing_is_sent_without_masking() {
    let (sandbox, requests) = with_endpoint("200 OK", "");
    let run = sandbox.run(&[ASK, &["--no-redact"]].concat(), log());
    assert_has(&run.stderr, &["the model is not asked"]);
    assert_eq!((run.code, requests.try_iter().count()), (Some(0), 0));
}

#[test]
fn a_failure_is_named_and_the_rules_choose() {
    let (sandbox, _requests) = with_endpoint("429 Too Many Requests", "");
    let run = sandbox.run(ASK, log());
    assert_has(&run.stderr, &["the rules alone", "429"]);
    let alone = sandbox.apply(&["--budget", "200"], log());
    assert_eq!((run.code, run.stdout), (Some(0), alone.into_bytes()));
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    Sandbox::new().run(ASK, "").assert_fails(2, "set `model_url`");
    let (sandbox, _requests) = with_endpoint("200 OK", "model_key_env = 'UNSET'");
    sandbox.run(ASK, "").assert_fails(2, "config.toml:3: `model_key_env` must name a variable");
    sandbox.write("home/config.toml", "model_url = 'a folder'");
    sandbox.run(ASK, "").assert_fails(2, "config.toml:1: bad value for `model_url`");
}

#[test]
fn exported_chats_are_the_questions_that_the_model_gets() {
    let (sandbox, requests) = with_endpoint("200 OK", "");
    let query = format!("which gauge is odd, given {}", token());
    let case = json!({"text": log(), "query": query, "gold": [[170, 171]]});
    sandbox.write("cases.jsonl", case.to_string());
    let export = |window: &str| {
        let mut command = sandbox.command(&["train", "cases.jsonl", "--all-groups", "--chat"]);
        let run = Run::of(command.env("SQUEEZE_MODEL_WINDOW", window), b"");
        let text = String::from_utf8(run.stdout).unwrap();
        assert!(text.contains(MASKED_TOKEN) && !text.contains(&token()), "{}", run.stderr);
        let messages = |line| serde_json::from_str::<Value>(line).unwrap()["messages"].take();
        text.lines().map(messages).collect::<Vec<_>>()
    };
    sandbox.apply(&["--model", "tiny", "--query", &query], log());
    let request = requests.try_recv().unwrap();
    let asked: Value = serde_json::from_str(request.split_once("\r\n\r\n").unwrap().1).unwrap();
    let reply = json!({"role": "assistant", "content": r#"{"lines":[170,171]}"#});
    assert_eq!(export("9000"), [json!([asked["messages"][0], asked["messages"][1], reply])]);

    let replies: Vec<_> = export("2000").iter().map(|chat| chat[2]["content"].clone()).collect();
    assert_eq!(replies, [r#"{"lines":[]}"#, r#"{"lines":[170,171]}"#, r#"{"lines":[]}"#]);
}
