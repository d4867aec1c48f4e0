//! What `squeeze apply` keeps and what it leaves out.

use squeeze_engine::count_tokens;

use crate::sandbox::{MASKED_TOKEN, Sandbox, assert_has, capture, id_in, passes, token};

#[test]
fn source_with_identical_lines_is_unchanged() {
    let source = format!("bool check(int n) {{\n{}}}\n", "    return false;\n".repeat(40));
    for options in [&[][..], &["--command", "cat check.c"], &["--kind", "code"]] {
        assert_eq!(Sandbox::new().apply(options, &source), source);
    }
}

#[test]
fn a_hunk_keeps_its_context_and_trailing_spaces() {
    let context = " test ledger::case ... ok  \n".repeat(30);
    let diff = format!(
        "--- a/log\n+++ b/log\n@@ -1,31 +1,31 @@\n{context}-old \n+new\t\n\\ No newline at end of file\n"
    );
    for options in [&[][..], &["--command", "git diff"]] {
        assert_eq!(Sandbox::new().apply(options, &diff), diff);
    }
    let log = passes(400) + &diff;
    assert_has(&Sandbox::new().apply(&[], log), &["passing tests]", &diff]);
}

#[test]
fn translated_output_keeps_every_line() {
    for (name, command) in [("ls/long-german", "ls -l"), ("git/status-italian", "git status")] {
        let shown = Sandbox::new().apply(&["--command", command], capture(name));
        let words = |text: &str| -> Vec<Vec<String>> {
            text.lines().map(|it| it.split_whitespace().map(str::to_owned).collect()).collect()
        };
        assert_eq!(words(&shown), words(capture(name)));
    }
}

#[test]
fn a_coloured_total_survives() {
    let log = format!("{}\x1b[1;31m1 failed\x1b[0m\n{}", passes(300), passes(200));
    assert_has(&Sandbox::new().apply(&["--budget", "100"], log), &["\n1 failed\n"]);
}

#[test]
fn one_failure_among_two_thousand_passes_keeps_what_the_next_step_needs() {
    let log = capture("cargo/test-one-panic");
    for options in [&[][..], &["--command", "cargo test", "--exit-code", "101"]] {
        let text = Sandbox::new().apply(options, log);
        let needed = [
            "discount_rounds_half_up ... FAILED",
            "assertion `left == right` failed: half of 19.99 should round up",
            "src/invoices.rs:2006:5",
            "test result: FAILED. 2000 passed; 1 failed",
        ];
        assert_has(&text, &needed);
        assert!(count_tokens(text.as_bytes()) * 10 <= count_tokens(log.as_bytes()));
    }
}

#[test]
fn a_failed_compilation_keeps_every_location() {
    let text = Sandbox::new().apply(&[], capture("cargo/test-compile-error"));
    assert_has(&text, &["error[E0425]", "tests/api.rs:8:24", "error[E0061]", "tests/api.rs:3:16"]);
}

#[test]
fn forty_compile_errors_keep_their_locations_under_the_default_budget() {
    let real = capture("cargo/test-compile-error");
    let (start, end) = (real.find("error[E0061]").unwrap(), real.find("Some errors").unwrap());
    let place = |n| format!("tests/api.rs:{n}:16\n");
    let errors = (10..50).map(|n| real[start..end].replace("tests/api.rs:3:16\n", &place(n)));
    let log = errors.collect::<String>() + &real[end..];
    assert!(count_tokens(log.as_bytes()) > 4000);
    for options in [&[][..], &["--command", "cargo test"]] {
        let text = Sandbox::new().apply(options, &log);
        assert!(count_tokens(text.as_bytes()) <= 4000);
        (10..50).for_each(|n| assert_has(&text, &[&place(n)]));
    }
}

#[test]
fn a_short_answer_comes_back_with_no_marker() {
    assert_eq!(Sandbox::new().apply(&[], "ok\n"), "ok\n");
}

#[test]
fn a_gap_is_marked_in_place_with_its_range() {
    let log = format!("running 101 tests\n{}test last ... FAILED\n", passes(100));
    let text = Sandbox::new().apply(&[], log);
    let expected = format!(
        "running 101 tests\n[squeeze 2-101: passing tests]\ntest last ... FAILED\n\
         [squeeze: 2 of 102 lines shown; the rest: squeeze expand {} --lines A-B]\n",
        id_in(&text)
    );
    assert_eq!(text, expected);
}

#[test]
fn a_one_line_json_array_is_whole_or_marked() {
    let array = |len| serde_json::json!((0..len).map(|n| (n, "name")).collect::<Vec<_>>());
    let (short, long) = (array(200).to_string(), array(5000).to_string());
    assert_eq!(Sandbox::new().apply(&[], &short), short);
    let text = Sandbox::new().apply(&["--budget", "500"], long);
    assert!(serde_json::from_str::<serde_json::Value>(&text).is_ok());
    assert_has(&text, &["[[0,\"name\"],", " items: squeeze expand ", "-4999]\"]"]);
}

#[test]
fn korean_and_emoji_stay_valid_under_a_budget() {
    let log = "빌드가실패했습니다🙂🚀".repeat(400);
    for budget in [64, 65, 150, 333, 1000] {
        let text = Sandbox::new().apply(&["--budget", &budget.to_string()], &log);
        assert!(count_tokens(text.as_bytes()) <= budget && !text.contains('\u{fffd}'));
    }
}

#[test]
fn secrets_are_masked_and_look_alikes_are_not() {
    let plain = "3f1c9a7be2d84c60a5f7d1e09b8c4a2d6e5f7081\ntoken = os.getenv(\"T\")\n";
    let (input, masked) = (format!("{plain}{0} {0}", token()), [MASKED_TOKEN; 2].join(" "));
    for arguments in [&["redact"][..], &["apply"], &["apply", "--command", "cat .env"]] {
        assert_eq!(Sandbox::new().run(arguments, &input).text(), format!("{plain}{masked}"));
    }
}

#[test]
fn input_with_a_look_alike_marker_is_still_masked_and_shrunk() {
    let marker = "[squeeze: 1 of 9 lines shown; the rest: squeeze expand 0123456789ab --lines A-B]";
    let text = Sandbox::new().apply(&[], format!("{}{}\n{marker}\n", passes(300), token()));
    assert_has(&text, &["[squeeze 1-300: passing tests]", MASKED_TOKEN]);
    assert_ne!(id_in(&text), "0123456789ab");
}

#[test]
fn the_one_request_that_failed_survives() {
    let line = |n, status| format!("10:{:02}:{:02} GET /a {status}\n", n / 100, n % 60);
    let status = |n| if n == 1700 { 500 } else { 200 };
    let stamped: String = (0..5000).map(|n| line(n, status(n))).collect();
    let bare: String = (0..5000).map(|n| format!("GET /a {}\n", status(n))).collect();
    for log in [stamped, bare] {
        let text = Sandbox::new().apply(&["--budget", "500"], log);
        assert_has(&text, &["GET /a 200\n", "GET /a 500\n", "[squeeze "]);
    }
}

#[test]
fn a_progress_log_keeps_its_last_line() {
    let bars: String = (1..=99).map(|n| format!("Copying [====>   ] {n}%\n")).collect();
    let counts: String = (1..=5000).map(|n| format!("processed {n} records\n")).collect();
    for (log, last) in [(bars, "] 99%\n"), (counts, "processed 5000 records\n")] {
        assert_has(&Sandbox::new().apply(&["--budget", "200"], log), &[last, "[squeeze "]);
    }
}
