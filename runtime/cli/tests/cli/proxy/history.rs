//! What is shrunk, and that it stays as it was first sent.

use super::harness::{Proxy, conversation, last_result};
use super::wire::Mock;
use crate::sandbox::{Run, Sandbox, assert_has, passes};

const MESSAGES: &str = "/v1/messages";

#[test]
fn only_the_result_changes_and_it_replays_after_a_kill_and_new_settings() {
    let (sandbox, mock, output) = (Sandbox::new(), Mock::new(), passes(300));
    let turn = conversation(&[("cargo test", &output)]);
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let first = proxy.relay(&mock, MESSAGES, &[], &turn).body;
    let shrunk = last_result(&first);
    assert_has(&shrunk, &["passing tests]"]);
    assert_eq!(first, conversation(&[("cargo test", &shrunk)]));
    proxy.kill();

    sandbox.write("home/config.toml", "disabled = true");
    let later = passes(200).replace("ledger", "parser");
    let turn = conversation(&[("cargo test", &output), ("cargo test parser", &later)]);
    let second = Proxy::start(&sandbox, &mock, &[]).relay(&mock, MESSAGES, &[], turn).body;
    assert_eq!(second, conversation(&[("cargo test", &shrunk), ("cargo test parser", &later)]));
}

#[test]
fn a_new_result_is_shrunk_and_keeps_its_cache_control() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let marked = |output: &str| {
        let field = r#""cache_control":{"type":"ephemeral"},"tool_use_id""#;
        conversation(&[("cargo test", output)]).replace(r#""tool_use_id""#, field)
    };
    let sent = Proxy::start(&sandbox, &mock, &[]).relay(&mock, MESSAGES, &[], marked(&passes(300)));
    let shrunk = last_result(&sent.body);
    assert_has(&shrunk, &["passing tests]"]);
    assert_eq!(sent.body, marked(&shrunk));
}

#[test]
fn a_dry_run_reports_and_changes_nothing() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let turn = conversation(&[("cargo test", &passes(300))]);
    let proxy = Proxy::start(&sandbox, &mock, &["--dry-run"]);
    assert_eq!(proxy.relay(&mock, MESSAGES, &[], &turn).body, turn);
    assert_has(&proxy.kill(), &["would shrink"]);
}

#[test]
fn a_base_url_brings_in_its_trusted_project() {
    let (sandbox, mock, output) = (Sandbox::new(), Mock::new(), passes(300));
    sandbox.write("app/.squeeze.toml", "disabled = true");
    sandbox.run(&["rules", "trust", "app"], "");
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let mut command = sandbox.command(&["proxy", "url", "anthropic", "--port", "1"]);
    let url = Run::of(command.current_dir(sandbox.path("app")), b"").text();
    let path = url.trim_end().strip_prefix("http://127.0.0.1:1").unwrap().to_owned() + MESSAGES;

    let inside = proxy.relay(&mock, &path, &[], conversation(&[("cargo test", &output)]));
    assert_eq!(inside.first_line(), "POST /v1/messages HTTP/1.1");
    assert_eq!(last_result(&inside.body), output);
    let outside = proxy.relay(&mock, MESSAGES, &[], conversation(&[("cargo test", &passes(299))]));
    assert_has(&last_result(&outside.body), &["passing tests]"]);
}

#[test]
fn a_failing_model_leaves_the_choice_to_the_rules() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let model = "model = 'small'\nmodel_api = 'anthropic'\nmodel_reuse_key = true";
    sandbox
        .write("home/config.toml", format!("{model}\nmodel_url = '{}'\nbudget = 300", mock.url()));
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let output: String =
        (0..900).map(|n| format!("12:00:01 INFO widget {n} weighs {}\n", n * 37)).collect();
    let turn = conversation(&[("./widgets", &output)]);
    let _client = proxy.send("POST /v1/messages", &["x-api-key: sk-ant-api03-a"], turn);
    let mut asked = mock.accept();
    let question = asked.receive();
    assert_eq!(question.json()["model"], "small");
    assert_eq!(question.header("x-api-key"), Some("sk-ant-api03-a"));
    asked.send(&["HTTP/1.1 429 Too Many Requests", "connection: close"], b"");
    assert_has(&last_result(&mock.answer().body), &["squeeze expand"]);
    assert_has(&proxy.kill(), &["the rules alone chose"]);
}
