//! `squeeze doctor`, on what setup has made and on what has become of it since.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::{Value, json};

use super::home::Home;
use crate::sandbox::{MASKED_TOKEN, Run, assert_has};

/// The findings, a line for each. The exit status must agree with them.
#[track_caller]
fn doctor(home: &Home, arguments: &[&str], code: i32) -> String {
    let run = home.run(&[&["doctor", "--json"], arguments].concat());
    let report: Value = serde_json::from_slice(&run.stdout).expect(&run.stderr);
    let line = |it: &Value| {
        let parts = ["subject", "check", "status", "detail", "fix"];
        parts.map(|name| it[name].as_str().unwrap_or_default()).join(" ") + "\n"
    };
    let lines: String = report["findings"].as_array().unwrap().iter().map(line).collect();
    assert_eq!((run.code, &report["ok"]), (Some(code), &json!(code == 0)), "{lines}");
    lines
}

fn set_up(clients: &[&str]) -> Home {
    let home = Home::new();
    clients.iter().for_each(|it| drop(home.setup(&[it])));
    home
}

#[test]
fn every_route_of_a_fresh_setup_works_and_no_canary_counts() {
    let home = set_up(&["claude", "codex", "gemini", "opencode", "aider", "cursor"]);
    let found = doctor(&home, &[], 0);
    assert_has(&found, &["squeeze store ok", "squeeze PATH ok", "cursor MCP ok"]);
    for client in ["claude", "codex", "gemini"] {
        assert_has(&found, &[&format!("{client} guard ok"), &format!("{client} proxy ok")]);
    }
    assert_has(
        &found,
        &["claude hook ok", "claude failure ok", "opencode guard ok", "opencode hook ok"],
    );
    assert_has(&found, &["gemini hook ok", "aider proxy ok", "opencode gap warning"]);
    assert!(!found.contains("claude gap"), "{found}");

    let mut kept = home.snapshot().into_keys().filter(|it| it.is_file());
    let is_account = |it: &std::path::PathBuf| it.iter().any(|it| it == "stats" || it == "ledger");
    assert_eq!(kept.find(is_account), None);
    let write = json!({
        "hook_event_name": "PreToolUse",
        "tool_name": "Write",
        "tool_input": { "file_path": "notes.md", "content": MASKED_TOKEN },
    });
    let answer = Run::of(&mut home.command(&["hook", "claude"]), write.to_string().as_bytes());
    assert_eq!(answer.text(), "{}\n", "no model was shown that placeholder");
}

#[test]
fn the_canary_does_not_reach_the_upstream() {
    let (home, upstream) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}", upstream.local_addr().unwrap());
    home.write(".claude/settings.json", json!({"env": {"ANTHROPIC_BASE_URL": url}}).to_string());
    home.setup(&["claude"]);
    assert_has(&doctor(&home, &[], 0), &["claude proxy ok", &url]);
    upstream.set_nonblocking(true).unwrap();
    assert_eq!(upstream.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    home.write(".claude/settings.json", home.read(".claude/settings.json").replace("-own", "-x"));
    assert_has(&doctor(&home, &[], 1), &["claude proxy broken", "no upstream has that name"]);
}

#[test]
fn a_setup_without_the_hook_for_long_failures_is_told_to_run_again() {
    let home = set_up(&["claude"]);
    let mut settings = home.json(".claude/settings.json");
    settings["hooks"]["SessionStart"].as_array_mut().unwrap().remove(0);
    home.write(".claude/settings.json", settings.to_string());
    assert_has(&doctor(&home, &[], 0), &["claude failure warning", "run `squeeze setup claude`"]);
}

#[test]
fn a_dead_proxy_is_reported_and_left_dead() {
    let home = set_up(&["claude"]);
    home.kill_proxy();
    assert_has(&doctor(&home, &[], 1), &["claude proxy broken", "`squeeze proxy start --port"]);
    assert_eq!(home.proxy_pid(), None);
}

#[test]
fn a_moved_binary_breaks_hooks() {
    let home = set_up(&["gemini", "opencode", "cursor"]);
    fs::remove_file(home.sandbox.path("bin/squeeze")).unwrap();
    let found = doctor(&home, &[], 1);
    assert_has(&found, &["gemini guard broken", "gemini start broken", "which is not there"]);
    assert_has(&found, &["opencode hook broken", "cursor MCP broken"]);
    assert_has(&found, &["squeeze PATH broken", "`squeeze setup gemini`"]);
}

#[test]
fn a_hook_that_answers_and_does_nothing_is_broken() {
    let home = set_up(&["opencode"]);
    fs::remove_file(home.sandbox.path("bin/squeeze")).unwrap();
    home.install("squeeze", "echo '{}'");
    assert_has(
        &doctor(&home, &[], 1),
        &["be written over a secret", "did not mask", "PATH broken"],
    );
}

#[test]
fn a_hook_that_codex_would_skip_is_no_guard() {
    let home = set_up(&["codex"]);
    home.write(".codex/config.toml", home.read(".codex/config.toml").replace("sha256:", "x:"));
    assert_has(&doctor(&home, &[], 1), &["codex hook broken"]);
}

#[test]
fn hooks_alone_leave_failed_calls_untouched() {
    let home = set_up(&["claude"]);
    let mut settings = home.json(".claude/settings.json");
    settings["env"] = json!({});
    home.write(".claude/settings.json", settings.to_string());
    assert_has(
        &doctor(&home, &[], 0),
        &["claude gap warning failed calls, other than long commands, are"],
    );
}

#[test]
fn a_client_with_nothing_configured_fails_only_when_named() {
    let home = Home::new();
    home.install("claude", "");
    assert_has(
        &home.run(&["doctor"]).text(),
        &["nothing is configured", "fix: run `squeeze setup"],
    );
    assert_has(&doctor(&home, &["claude"], 1), &["claude routes broken"]);
}

#[test]
fn settings_are_judged_as_the_user_meant_them() {
    let home = set_up(&["opencode"]);
    home.write(".config/squeeze/config.toml", "redact = false\n");
    assert_has(&doctor(&home, &[], 0), &["opencode guard ok", "shrinks but does not mask"]);
    home.write(".config/squeeze/config.toml", "fidelity = 'lossless'\n");
    assert_has(&doctor(&home, &[], 0), &["masks but does not shrink"]);
    home.write(".config/squeeze/config.toml", "budget = 64\n");
    assert_has(&doctor(&home, &[], 0), &["opencode hook ok"]);
    home.write(".config/squeeze/config.toml", "redakt = false\n");
    assert_has(&doctor(&home, &[], 1), &["squeeze settings broken", "redakt", "opencode hook ok"]);
}
