//! `squeeze gain`, and what `apply`, `run` and `expand` record for it.

use std::fs;

use serde_json::Value;
use squeeze_engine::count_tokens;

use crate::sandbox::{Run, Sandbox, assert_has, id_in, passes, token};

const JOURNAL: &str = "home/stats/v1/events.jsonl";
const CARGO: [&str; 3] = ["apply", "--command", "cargo test"];

pub fn gain(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.run(&["gain", "--json"], "").text()).unwrap()
}

pub fn tokens(text: &str) -> i64 {
    count_tokens(text.as_bytes()) as i64
}

fn saved(sandbox: &Sandbox) -> i64 {
    gain(sandbox)["total"]["tokens_saved"].as_i64().unwrap()
}

#[test]
fn a_saving_is_net_of_markers_and_expansions_until_it_is_reset() {
    let (sandbox, output) = (Sandbox::new(), passes(300));
    assert_has(&sandbox.run(&["gain"], "").text(), &["No savings", "squeeze discover"]);
    let shrunk = sandbox.run(&CARGO, &output).text();
    assert_eq!(saved(&sandbox), tokens(&output) - tokens(&shrunk));

    sandbox.run(&["expand", id_in(&shrunk)], "").text();
    assert_eq!(saved(&sandbox), -tokens(&shrunk));
    let report = sandbox.run(&["gain"], "").text();
    assert_has(&report, &["Saved -", "squeeze apply", "cargo-test", "1 of 1 (100%)", "░"]);
    assert!(!report.contains('~'), "{report}");

    assert_eq!(sandbox.run(&["gain", "--reset"], "").code, Some(0));
    assert_eq!(gain(&sandbox)["total"]["results"], 0);
    assert_eq!(sandbox.run(&["expand", id_in(&shrunk)], "").text(), output);
}

#[test]
fn what_the_agent_would_have_cut_is_no_saving() {
    let (sandbox, output) = (Sandbox::new(), passes(30_000));
    let in_codex = |arguments: &[&str], input: &str| {
        Run::of(sandbox.command(arguments).env("CODEX_THREAD_ID", "1"), input.as_bytes()).text()
    };
    let shrunk = in_codex(&CARGO, &output);
    // Codex sends the start and the end.
    let sent = tokens(&output[..20_000]) + tokens(&output[output.len() - 20_000..]);
    assert!(
        (sent * 95 / 100..sent * 105 / 100).contains(&saved(&sandbox)),
        "{} of {sent}",
        saved(&sandbox)
    );
    assert_has(&sandbox.run(&["gain"], "").text(), &["Saved ~", "marks an estimate"]);
    in_codex(&["expand", id_in(&shrunk)], "");
    assert_eq!(saved(&sandbox), -tokens(&shrunk));
}

#[cfg(unix)]
#[test]
fn run_takes_the_cap_for_the_way_that_its_program_ended() {
    for (script, cap) in [("cat log", 2000), ("cat log; exit 3", 10_000)] {
        let sandbox = Sandbox::new();
        sandbox.write("log", passes(3000));
        let mut run =
            sandbox.command(&["run", "--command", "cargo test", "--", "/bin/sh", "-c", script]);
        Run::of(run.env("CLAUDECODE", "1").env("PATH", "/usr/bin:/bin"), b"");
        let event: Value =
            serde_json::from_slice(&fs::read(sandbox.path(JOURNAL)).unwrap()).unwrap();
        assert_eq!((&event["source"], &event["before"]["bytes"]), (&"run".into(), &cap.into()));
    }
}

#[test]
fn the_journal_names_programs_but_holds_no_argument_or_output() {
    let sandbox = Sandbox::new();
    let output = format!("{}{}\n", "a confidential line\n".repeat(40), token());
    let commands = [
        format!("cd hidden && KEY=hidden timeout 9 /hidden/shipit hidden {} | tail", token()),
        "bash -c 'cargo xtask hidden'".into(),
        "cargo --unheard-of hidden".into(),
        format!("{} hidden", token()),
    ];
    for command in &commands {
        sandbox.apply(&["--no-redact", "--query", "hidden", "--command", command], &output);
    }
    let journal = fs::read_to_string(sandbox.path(JOURNAL)).unwrap();
    assert_has(&journal, &[r#""program":"shipit""#, r#""program":"cargo xtask""#]);
    for private in ["hidden", "confidential", "ghp_"] {
        assert!(!journal.contains(private), "{journal}");
    }
}

#[test]
fn the_setting_turns_recording_off() {
    let sandbox = Sandbox::new();
    sandbox.write("home/config.toml", "stats = false");
    let shrunk = sandbox.run(&CARGO, passes(300)).text();
    sandbox.run(&["expand", id_in(&shrunk)], "").text();
    assert!(!sandbox.path("home/stats").exists());
    assert_has(&sandbox.run(&["gain"], "").stderr, &["config.toml:1 turns `stats` off"]);
}

#[test]
fn a_read_only_home_records_elsewhere_and_no_place_at_all_is_no_error() {
    let sandbox = Sandbox::new();
    sandbox.block("home/stats");
    let shrunk = sandbox.run(&CARGO, passes(300)).text();
    assert_eq!(gain(&sandbox)["total"]["results"], 1);

    fs::remove_dir_all(sandbox.path("tmp")).unwrap();
    sandbox.block("tmp");
    assert_eq!(sandbox.run(&CARGO, passes(300)).text(), shrunk);
    assert_eq!(gain(&sandbox)["total"]["results"], 0);
}
