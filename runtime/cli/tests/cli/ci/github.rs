//! The summary and the annotations.

use super::{commands, fixture, read, report, step};
use crate::sandbox::{Run, Sandbox, assert_has, passes};

/// A report of one failure for each message, each in a file of its own.
fn failing(messages: &[String]) -> String {
    let cases = messages.iter().enumerate().map(|(index, message)| {
        let trace = format!("{message}\n    at run (src/file{index}.js:7:1)");
        format!("<testcase name='case {index}'><failure><![CDATA[{trace}]]></failure></testcase>")
    });
    format!("<testsuite>{}</testsuite>", String::from_iter(cases))
}

#[test]
fn each_cause_gets_one_annotation_at_its_file_in_the_workspace() {
    let sandbox = Sandbox::new();
    sandbox.write("log", fixture("pytest.log"));
    for name in ["api/shop/cart.py", "api/tests/test_cart.py", "web/cart.py"] {
        sandbox.write(name, "");
    }
    let mut step = step(&sandbox, &["log"]);
    step.env("GITHUB_SERVER_URL", "https://example.com").env("GITHUB_REPOSITORY", "a/b");
    let run = Run::of(step.env("GITHUB_SHA", "c0ffee"), b"");
    let [first, second] = &commands(&run)[..] else { panic!("{:?}", commands(&run)) };
    assert_has(
        first,
        &["::error file=api/shop/cart.py,line=2,", "KeyError: 'vat'", "test_total[3]"],
    );
    assert_has(second, &["::error file=api/tests/test_cart.py,line=10,", "test_upper"]);
    let link = "[`api/shop/cart.py:2`](https://example.com/a/b/blob/c0ffee/api/shop/cart.py#L2)";
    assert_has(&read(&sandbox, "summary"), &["## 4 failures, 2 causes", link, "The short log"]);
    assert_eq!((run.code, read(&sandbox, "out/full.log")), (Some(0), fixture("pytest.log")));
}

#[test]
fn a_cause_is_new_or_the_same_against_an_earlier_run() {
    let sandbox = Sandbox::new();
    sandbox.write("before", fixture("pytest.log").replace("KeyError", "OSError"));
    Run::of(&mut step(&sandbox, &["--against", "before", "-"]), fixture("pytest.log").as_bytes());
    let report = report(&sandbox);
    assert_eq!([0, 1].map(|index| &report["failures"][index]["status"]), ["new", "same"]);
}

#[test]
fn a_failure_that_no_rule_understands_is_still_shown() {
    let sandbox = Sandbox::new();
    let log = passes(900) + "the mirror refused us, giving up\n";
    let run = Run::of(&mut step(&sandbox, &["--exit-code", "7", "-"]), log.as_bytes());
    let [only] = &commands(&run)[..] else { panic!("{:?}", commands(&run)) };
    assert_has(only, &["::error title=Failed with exit code 7", "the mirror refused us"]);
    assert_has(&read(&sandbox, "summary"), &["the mirror refused us"]);
}

#[test]
fn a_passing_job_has_no_error() {
    let sandbox = Sandbox::new();
    let run =
        Run::of(&mut step(&sandbox, &["--exit-code=0", "-"]), fixture("pytest.log").as_bytes());
    assert_eq!((commands(&run), &read(&sandbox, "summary")[..]), (vec![], "## Passed\n\n"));
    assert_eq!(commands(&Run::of(&mut step(&sandbox, &["-"]), passes(9).as_bytes())), [""; 0]);
}

#[test]
fn text_from_the_job_stays_text() {
    let sandbox = Sandbox::new();
    let text = "::warning::a\n x ##[error]b\r::notice::c %0A\n````\n</details><img src=x> @all";
    sandbox.write("report.xml", failing(&[text.to_owned()]));
    let arguments = ["--junit", "report.xml", "--junit", "##[error]\n::debug::", "-"];
    let run =
        Run::of(&mut step(&sandbox, &arguments), format!("::add-mask::q9\n{text}").as_bytes());
    let [only] = &commands(&run)[..] else { panic!("{:?}", commands(&run)) };
    assert_has(only, &["::error file=src/file0.js,line=7,", "%250A"]);
    let summary = read(&sandbox, "summary");
    let outside: String =
        summary.replace("`````text\n", "`````\n").split("`````\n").step_by(2).collect();
    assert!(summary.contains("<img") && !outside.contains("<img"), "{summary}");
}

#[test]
fn githubs_limits_hold() {
    let sandbox = Sandbox::new();
    let message = |index| format!("Error: name_{index} {}", "is very long ".repeat(40)) + "\n";
    sandbox.write(
        "report.xml",
        failing(&Vec::from_iter((0..300).map(|index| message(index).repeat(12)))),
    );
    let earlier = "x".repeat(1_000_000);
    sandbox.write("summary", &earlier);
    let arguments = ["--junit", "report.xml", "--budget", "none", "-"];
    let log: String = (0..3000).map(message).collect();
    let commands = commands(&Run::of(&mut step(&sandbox, &arguments), log.as_bytes()));
    assert_eq!(commands.len(), 10);
    for command in commands {
        assert!(command.splitn(3, "::").last().unwrap().replace("%0A", "\n").len() <= 4096);
    }
    let summary = read(&sandbox, "summary");
    assert!(summary.starts_with(&earlier) && summary.len() <= 1 << 20, "{}", summary.len());
    assert_has(&summary[earlier.len()..], &["\n## ", "There is no room for"]);
    assert_eq!(summary.matches("```").count() % 2, 0);
}

#[test]
fn elsewhere_the_short_log_and_the_causes_are_printed() {
    let text = Sandbox::new().run(&["ci", "-"], fixture("pytest.log")).text();
    assert_has(
        &text,
        &["4 failed, 1 passed", "\n1. KeyError: 'vat'\n   3 failures, at shop/cart.py:2\n"],
    );
    assert!(!text.contains("::error") && !text.contains("::stop-commands"));
}

#[test]
fn bad_usage_names_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.block("taken");
    sandbox.run(&["ci"], "").assert_fails(2, "there is no log");
    sandbox.run(&["ci", "absent.log"], "").assert_fails(2, "cannot read absent.log");
    sandbox.run(&["ci", "--out", "taken", "-"], "").assert_fails(2, "cannot make the folder taken");
    sandbox.run(&["ci", "--against", "absent", "-"], "").assert_fails(2, "--against absent");
    sandbox.run(&["ci", "--", "absent"], "").assert_fails(127, "cannot run absent");
}
