//! Answers to queries about output that is not source. The samples that are not captures are written.

use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use squeeze_engine::{Budget, Kind, Options, count_tokens};

use crate::coverage::assert_covers;
use crate::generate::{budget, options, output};
use crate::support::{apply, passes, seeded, with_budget};

fn asking(query: &str) -> Options {
    Options { query: Some(query.to_owned()), ..Options::default() }
}

fn text(input: &str, options: &Options) -> String {
    String::from_utf8(apply(input.as_bytes(), options)).unwrap()
}

fn about_capture(name: &str, options: Options) -> String {
    let capture = squeeze_corpora::capture(name).unwrap();
    let options = Options { command: Some(capture.command), ..options };
    String::from_utf8(apply(capture.output, &options)).unwrap()
}

#[track_caller]
fn assert_answer(answer: &str, has: &[&str], lacks: &[&str]) {
    assert!(has.iter().all(|it| answer.contains(it)), "{answer}");
    assert!(!lacks.iter().any(|it| answer.contains(it)), "{answer}");
}

#[test]
fn a_unit_comes_whole_and_under_its_headers() {
    for (name, query, has, lacks) in [
        ("pytest/failures-short", "the KeyError", ["_ test_checkout_in_pounds _", "RATES["], "999"),
        ("python/service-log", "the ImportError", ["job 881 gave up", "in thumbnail"], "GET /"),
        ("git/shop-patches", "the timeout", ["carrier more time", "+++ b/settings.toml"], "celery"),
        ("kubectl/get-all-pods", "pods that are not running", ["STATUS", "Pending"], "1/1"),
        ("cat/proxy-page", "WebSocket upgrade", ["## What is relayed", "| Request |"], "Aider"),
        ("kubectl/describe-long", "memory limit", ["  invoicer:", "256Mi"], "128Mi"),
    ] {
        assert_answer(&about_capture(name, asking(query)), &has, &[lacks]);
    }
}

#[test]
fn a_setting_comes_with_its_section_and_its_comment() {
    let section = |n| {
        format!("[worker-{n}]\nthreads = {n}\n# In seconds.\npatience = {n}0\nlevel = \"info\"\n\n")
    };
    let options = Options { kind: Some(Kind::Code), ..asking("the patience of worker-17") };
    let answer = text(&(1..40).map(section).collect::<String>(), &options);
    assert_answer(&answer, &["[worker-17]\n", "# In seconds.\npatience = 170\n"], &["= 160"]);
}

#[test]
fn a_synonym_finds_a_line_that_shares_no_word() {
    let answer = about_capture("python/service-log", asking("is the disk full"));
    assert_answer(&answer, &["no space left on device"], &["Traceback"]);
}

#[test]
fn two_subjects_get_two_answers() {
    let answer = about_capture("python/service-log", asking("the evicted keys and SIGTERM"));
    assert_answer(&answer, &["evicted 1200", "received SIGTERM"], &["Traceback"]);
}

#[test]
fn a_pasted_issue_finds_its_failure() {
    let issue = "Paying in pounds crashes\n\nI picked GBP at the checkout and got a blank page. It \
        works with the other currencies, and it worked last week.\n\n    KeyError: 'GBP'\n";
    let answer = about_capture("pytest/failures-short", asking(issue));
    assert_answer(&answer, &["return RATES[currency]"], &["prices.csv", "bolt-m6"]);
}

#[test]
fn why_gives_the_failure_although_its_words_are_missing() {
    let answer = about_capture("pytest/one-of-many", asking("why did the nightly rollout fail"));
    assert_answer(&answer, &["assert 999 == 1000"], &["PASSED"]);
}

#[test]
fn words_that_are_missing_prove_nothing_and_a_name_that_is_missing_is_said_to_be() {
    for name in ["python/service-log", "git/shop-patches", "jq/issues", "cat/store-source"] {
        let answer = about_capture(name, asking("where is gizmo_widget"));
        assert_answer(&answer, &["`gizmo_widget` is not in the output", "squeeze expand "], &[]);
        assert!(answer.lines().count() <= 2, "{answer}");
        let unasked = about_capture(name, with_budget(Budget::Tokens(4000)));
        assert_eq!(about_capture(name, asking("gizmo widget lag")), unasked, "{name}");
    }
    let budget = Budget::Tokens(500);
    let unmatched = Options { budget, ..asking("gizmo widget lag") };
    let outline = about_capture("cat/store-source", with_budget(budget));
    assert_eq!(about_capture("cat/store-source", unmatched), outline);
}

#[test]
fn noise_can_be_asked_for_in_a_log_of_many_pages() {
    let log = format!("running 130000 tests\n{}", passes(130_000));
    for budget in [Budget::ByKind, Budget::Tokens(300)] {
        let answer = text(&log, &Options { budget, ..asking("did case_61234 pass") });
        assert_answer(&answer, &["test ledger::accounts::case_61234 ... ok\n"], &["case_61235"]);
        assert_covers(log.as_bytes(), answer.as_bytes());
    }
}

#[test]
fn a_record_comes_whole_in_valid_json() {
    let job = |n| json!({"id": n, "name": format!("export-{n}"), "owner": {"team": n % 7}});
    let input = json!({"jobs": (0..300).map(job).collect::<Vec<_>>()}).to_string();
    let answer: Value = text(&input, &asking("who owns export-212")).parse().unwrap();
    let records = answer["jobs"].as_array().unwrap().iter().filter(|it| it.is_object());
    assert_eq!(records.collect::<Vec<_>>(), [&job(212)]);
}

#[test]
fn a_huge_word_does_not_stall_a_query() {
    let input = json!([{"blob": format!("é{}", "ay".repeat(600_000))}, {"name": "gateway"}]);
    let started = Instant::now();
    assert_answer(&text(&input.to_string(), &asking("gateway")), &["\"gateway\""], &["ayay"]);
    assert!(started.elapsed() < Duration::from_secs(30));
}

#[test]
fn a_wordy_log_keeps_its_error_under_a_budget() {
    let line =
        |n| format!("Worker {n} picked up the parcel and handed it to the courier of the day\n");
    let half = |from| (from..from + 200).map(line).collect::<String>();
    let log = format!("{}ERROR: shelf 9 collapsed\n{}", half(0), half(200));
    let options = Options { kind: Some(Kind::Prose), ..with_budget(Budget::Tokens(150)) };
    assert_answer(&text(&log, &options), &["ERROR: shelf 9 collapsed\n"], &[]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_query_breaks_a_promise(
        input in output(),
        options in options(),
        budget in budget(),
        kind in select(&[Kind::Log, Kind::Listing, Kind::Prose, Kind::Diff, Kind::Code]),
        query in select(&["all errors", "tests that are not ok", "why case 7 failed", "zebra", "é"]),
    ) {
        let options = Options { query: Some(query.to_owned()), kind: Some(kind), ..options };
        let result = apply(&input.0, &Options { budget: Budget::ByKind, ..options.clone() });
        assert_covers(&input.0, &result);
        prop_assert!(count_tokens(&result) <= count_tokens(&input.0));
        let result = apply(&input.0, &Options { budget: Budget::Tokens(budget), ..options });
        assert_covers(&input.0, &result);
        prop_assert!(count_tokens(&result) <= budget);
    }
}
