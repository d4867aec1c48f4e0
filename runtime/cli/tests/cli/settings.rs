//! Settings, and `squeeze config`.

use std::fs;

use serde_json::{Value, json};
use squeeze_settings::Key;

use crate::sandbox::{MASKED_TOKEN, Run, Sandbox, assert_has, id_in, passes, token};

fn with_settings(text: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("home/config.toml", text);
    sandbox
}

fn log() -> String {
    passes(50) + "finished\n"
}

fn run_of_tests(sandbox: &Sandbox, command: &str, output: &str) -> String {
    sandbox.apply(&["--command", command], output)
}

#[test]
fn a_flag_beats_a_variable_beats_the_project_beats_the_user() {
    let sandbox = with_settings("format = 1\nbudget = 100\n");
    let rows: String = (0..2000).map(|n| format!("{n} {}\n", n * n)).collect();
    let under = |budget: &str| Sandbox::new().apply(&["--budget", budget], &rows);
    assert_eq!(sandbox.apply(&[], &rows), under("100"));

    sandbox.write(".squeeze.toml", "budget = 200");
    sandbox.run(&["rules", "trust"], "").text();
    assert_eq!(sandbox.apply(&[], &rows), under("200"));

    let with_variable = |arguments: &[&str]| {
        Run::of(sandbox.command(arguments).env("SQUEEZE_BUDGET", "300"), rows.as_bytes()).text()
    };
    assert_eq!(with_variable(&["apply"]), under("300"));
    assert_eq!(with_variable(&["apply", "--budget", "400"]), under("400"));
    assert_ne!(under("300"), under("400"));
}

#[test]
fn config_says_where_each_value_comes_from() {
    let sandbox = with_settings("\nstore_age = '12h'\n");
    let mut command = sandbox.command(&["config", "--json", "--rules", "mine"]);
    let text = Run::of(command.env("SQUEEZE_MIN_SIZE", "2 KiB"), b"").text();
    let settings = &serde_json::from_str::<Value>(&text).unwrap()["settings"];
    let line = format!("{}:2", sandbox.path("home").join("config.toml").display());
    assert_eq!(settings["store_age"], json!({ "value": "12h", "origin": line }));
    assert_eq!(settings["min_size"], json!({ "value": "2 KiB", "origin": "SQUEEZE_MIN_SIZE" }));
    assert_eq!(settings["rules"], json!({ "value": ["mine"], "origin": "--rules" }));
    assert_eq!(settings["redact"], json!({ "value": true, "origin": "default" }));
}

#[test]
fn what_config_prints_reads_back_the_same() {
    let values = |text: &str| -> Vec<String> {
        let assignments = text.lines().filter_map(|it| it.split('#').next());
        assignments.filter(|it| !it.is_empty()).map(str::to_owned).collect()
    };
    let printed = Sandbox::new().run(&["config"], "").text();
    let again = with_settings(&printed).run(&["config"], "").text();
    assert_eq!(values(&printed).len(), Key::ALL.len());
    assert_eq!(values(&printed), values(&again));
    assert!(!again.contains("# default"), "{again}");
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, message) in [
        ("\nbugdet = 100", "config.toml:2: unknown key `bugdet`; did you mean `budget`?"),
        ("min-size = 100", "did you mean `min_size`?"),
        ("[colours]", "use one of `budget`,"),
        ("budget = 10", "config.toml:1: bad value for `budget`: give a number of tokens, 64"),
        ("store_age = 30", "give a time with its unit"),
        ("min_size = '1 GB'", "4 MiB at most"),
        ("rules = [1]", "give a path in quotes"),
        ("format = 2\nadded_later = 1", "`format = 1`"),
        ("\n\nfidelity = lossless", "config.toml:3: not valid TOML"),
        (&"#".repeat(70_000), "65536 bytes at most"),
    ] {
        with_settings(text).run(&["apply"], token()).assert_fails(2, message);
    }
    Run::of(Sandbox::new().command(&["apply"]).env("SQUEEZE_REDACT", "maybe"), b"")
        .assert_fails(2, "SQUEEZE_REDACT: bad value");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "\u{feff}format = 1\r\ndisabled = true";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(run_of_tests(&with_settings(bytes), "cargo test", &log()), log());
    }
}

#[test]
fn controls_turn_off_shrinking_and_never_masking() {
    let (output, masked) = (log() + &token(), log() + MASKED_TOKEN);
    for (settings, command) in [
        ("disabled = true\nbudget = 64", "cargo test"),
        ("min_size = '4\u{a0}KiB'", "cargo test"),
        ("", "cargo test # squeeze:skip"),
        ("", "bash -lc 'cargo test #squeeze:skip'"),
    ] {
        assert_eq!(run_of_tests(&with_settings(settings), command, &output), masked);
    }
    for (settings, command) in [
        ("min_size = 1000", "cargo test"),
        ("", "cargo test squeeze:skip"),
        ("", "cargo test # squeeze:skipper"),
    ] {
        assert_has(&run_of_tests(&with_settings(settings), command, &output), &["[squeeze 1-50"]);
    }
}

#[test]
fn the_user_may_turn_masking_off() {
    assert_eq!(with_settings("redact = false").apply(&[], token()), token());
}

#[test]
fn rules_are_relative_to_the_settings_file() {
    let sandbox = with_settings("rules = ['team']");
    sandbox.write("home/team/a.toml", "id = 'in-house'\nabout = 'Nothing.'");
    assert_has(&sandbox.run(&["rules", "list"], "").text(), &["in-house"]);
}

#[test]
fn the_store_keeps_to_the_size_that_is_set() {
    for (settings, code) in [("", 0), ("store_size = 1", 1)] {
        let sandbox = with_settings(settings);
        let first = run_of_tests(&sandbox, "cargo test", &log());
        run_of_tests(&sandbox, "cargo test", &(passes(9) + &log()));
        assert_eq!(sandbox.run(&["expand", id_in(&first)], "").code, Some(code));
    }
}

#[test]
fn originals_come_back_while_the_settings_are_broken() {
    let sandbox = with_settings("");
    let shrunk = run_of_tests(&sandbox, "cargo test", &log());
    fs::write(sandbox.path("home/config.toml"), "[").unwrap();
    assert_eq!(sandbox.run(&["expand", id_in(&shrunk)], "").text(), log());
}
