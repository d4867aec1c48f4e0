//! Queries, and weights that users fit.

use crate::sandbox::{Sandbox, assert_has, capture};

const WORDS: [&str; 7] = ["ledger", "invoice", "basket", "coupon", "refund", "parcel", "tariff"];

/// A log in which nothing but the word "Downloading" sets line 41 apart.
fn in_house_log(seed: usize) -> String {
    let line = |at: usize| {
        let word = |step: usize| WORDS[(seed + at / step) % WORDS.len()];
        let verb = if at == 40 { "Downloading" } else { "Considering" };
        format!("> {verb} {} {} {}\n", word(1), word(7), word(49))
    };
    (0..120 + seed).map(line).collect()
}

#[test]
fn asking_why_gives_the_failure_without_the_rest_of_the_job() {
    let log = capture("github-actions/fail");
    let answer = Sandbox::new().apply(&["--query", "why did the build fail"], log);
    assert_has(&answer, &["half of 19.99 should round up", "src/invoices.rs:66:5"]);
    assert!(!answer.contains("Switched to a new branch") && !answer.contains("Finished `test`"));
}

#[test]
fn a_query_finds_lines_by_their_words_and_marks_the_rest() {
    let log = capture("github-actions/fail");
    let answer = Sandbox::new().apply(&["--query", "which branch was switched to"], log);
    assert_has(&answer, &["Switched to a new branch", "squeeze expand "]);
    assert!(!answer.contains("panicked"));
    let nothing = Sandbox::new().apply(&["--query", "where is ingress_rules"], log);
    assert_has(&nothing, &["[squeeze: 0 of "]);
}

#[test]
fn totals_outlast_the_details_under_a_tight_budget() {
    for (name, totals) in [
        ("cargo/test-several-failures", "test result: FAILED. 60 passed; 4 failed"),
        ("pytest/failures", "5 failed, 122 passed"),
        ("unittest/failures", "FAILED (failures=3"),
    ] {
        assert_has(&Sandbox::new().apply(&["--budget", "200"], capture(name)), &[totals]);
    }
}

#[test]
fn fitted_weights_are_repeatable_and_change_what_is_kept() {
    let sandbox = Sandbox::new();
    let case = |seed| serde_json::json!({"text": in_house_log(seed), "gold": [[41, 41]]});
    sandbox.write("own.jsonl", (0..30).map(|it| format!("{}\n", case(it))).collect::<String>());
    let (cases, rules) = (sandbox.path("own.jsonl"), sandbox.path("weights"));
    let fit = || sandbox.run(&["train", "--all-groups", cases.to_str().unwrap()], "").text();
    let weights = fit();
    assert_eq!(weights, fit());
    sandbox.write("weights/ranker.toml", weights);

    let (log, options) = (in_house_log(100), ["--kind", "log", "--budget", "100"]);
    assert!(!sandbox.apply(&options, &log).contains("Downloading"));
    let fitted = [&options[..], &["--rules", rules.to_str().unwrap()]].concat();
    assert_has(&sandbox.apply(&fitted, &log), &["Downloading"]);
}

#[test]
fn training_on_nothing_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.jsonl", "");
    let cases = sandbox.path("empty.jsonl");
    sandbox.run(&["train", cases.to_str().unwrap()], "").assert_fails(2, "no case to fit on");
}
