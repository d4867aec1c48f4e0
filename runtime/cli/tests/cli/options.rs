//! The options of `squeeze apply`.

use serde_json::{Value, json};
use squeeze_engine::count_tokens;

use crate::sandbox::{Run, Sandbox, id_in, passes};

fn report(input: &str) -> Value {
    serde_json::from_str(&Sandbox::new().apply(&["--json"], input)).unwrap()
}

fn rows() -> String {
    (0..3000).map(|n| format!("row {n}\n")).collect()
}

#[test]
fn bad_usage_exits_with_two() {
    let sandbox = Sandbox::new();
    sandbox.run(&["apply", "--budget", "63"], "").assert_fails(2, "64 or more");
    sandbox.run(&["apply", "--budget", "lots"], "").assert_fails(2, "64 or more");
    sandbox.run(&["apply", "--kind", "poem"], "").assert_fails(2, "possible values");
    sandbox.run(&["shrink"], "").assert_fails(2, "Usage");
}

#[test]
fn the_exit_code_of_the_command_is_not_that_of_apply() {
    assert_eq!(Sandbox::new().run(&["apply", "--exit-code", "-9"], "x").code, Some(0));
}

#[test]
fn a_log_has_a_default_budget_that_can_be_lifted() {
    let sandbox = Sandbox::new();
    assert!((3000..=4000).contains(&count_tokens(sandbox.apply(&[], rows()).as_bytes())));
    for lifted in [["--budget", "none"], ["--budget", &usize::MAX.to_string()]] {
        assert_eq!(sandbox.apply(&lifted, rows()), rows());
    }
    assert_eq!(sandbox.apply(&["--fidelity", "lossless"], passes(999)), passes(999));
}

#[test]
fn a_flag_wins_over_the_environment() {
    let sandbox = Sandbox::new();
    let tokens = |arguments: &[&str]| {
        let mut command = sandbox.command(arguments);
        count_tokens(&Run::of(command.env("SQUEEZE_BUDGET", "100"), rows().as_bytes()).bytes())
    };
    assert!(tokens(&["apply"]) <= 100);
    assert!(tokens(&["apply", "--budget", "900"]) > 100);
}

#[test]
fn json_reports_the_text_the_id_the_rules_and_the_tokens() {
    let (report, text) = (report(&passes(100)), Sandbox::new().apply(&[], passes(100)));
    assert_eq!(report["text"], text);
    assert_eq!(report["id"], id_in(&text));
    assert_eq!(report["rules"], json!(["cargo-test"]));
    assert_eq!(report["tokens_in"], count_tokens(passes(100).as_bytes()));
    assert_eq!(report["tokens_in_estimated"], false);
    assert_eq!(report["tokens_out"], count_tokens(text.as_bytes()));
}

#[test]
fn json_has_no_id_when_nothing_was_left_out() {
    for input in ["", "ok\n"] {
        let report = report(input);
        assert_eq!((&report["text"], &report["id"]), (&json!(input), &Value::Null));
        assert_eq!(report["tokens_in"], report["tokens_out"]);
    }
}

#[test]
fn json_flags_the_count_of_a_large_input_as_an_estimate() {
    let log = passes(40_000);
    let (report, exact) = (report(&log), count_tokens(log.as_bytes()) as u64);
    assert_eq!(report["tokens_in_estimated"], true);
    assert!(report["tokens_in"].as_u64().unwrap().abs_diff(exact) < exact / 20);
}
