//! Excerpts for the output of a failing run.
//!
//! Each file of `runs/` has a small project, and then what the real runner printed for it. The
//! fault is always in `nearest`, which neither the test nor the output names.

use squeeze_repo::context::{Context, context};

use crate::tree::{Tree, rules};

const PYTEST: &str = include_str!("runs/pytest.txt");

/// The project of a sample, and the output of its tests.
fn project(sample: &str) -> (Tree, String) {
    let sample = sample.replace("\r\n", "\n");
    let (files, run) = sample.split_once("\n$ ").unwrap();
    let tree = Tree::new(&[]);
    for file in files.split("==> ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap();
        tree.write(path, text);
    }
    (tree, run.split_once('\n').unwrap().1.to_owned())
}

/// Adds more code than a budget holds, with the words of a runner's chatter.
fn add_decoys(tree: &Tree, extension: &str, function: &str) {
    let functions = (0..80).map(|n| function.replace("NAME", &format!("collected_session_{n}")));
    tree.write(&format!("src/platform.{extension}"), functions.collect::<String>());
}

fn ask(tree: &Tree, output: &str) -> Context {
    context(&tree.open(), rules(), output, 400).unwrap()
}

fn assert_shows_fault(found: &Context) {
    assert!(found.text.contains("step + 1"), "{}", found.text);
}

#[test]
fn a_wrong_value_leads_through_the_calls_to_its_function() {
    for (sample, extension, decoy) in [
        (PYTEST, "py", "def NAME(passed):\n    return passed.items\n\n"),
        (include_str!("runs/go.txt"), "go", "func NAME(got int) int {\n\treturn got\n}\n\n"),
        (include_str!("runs/mocha.txt"), "js", "function NAME(run) {\n  return run.failing;\n}\n"),
        (include_str!("runs/cargo.txt"), "rs", "fn NAME(left: u8) -> u8 {\n    left\n}\n\n"),
    ] {
        let (tree, output) = project(sample);
        add_decoys(&tree, extension, decoy);
        assert_shows_fault(&ask(&tree, &output));
        assert_shows_fault(&ask(&tree, &output.replace('\n', "\r\n")));
    }
}

#[test]
fn the_failing_line_is_shown_and_what_only_passing_tests_call_is_not() {
    let (tree, output) = project(PYTEST);
    let text = ask(&tree, &output).text;
    assert!(text.contains("assert due == 10") && !text.contains("text.title()"), "{text}");
}

#[test]
fn a_failed_tests_name_is_enough() {
    let (tree, output) = project(PYTEST);
    let line = output.lines().find(|line| line.starts_with("FAILED")).unwrap();
    assert_shows_fault(&ask(&tree, line));
}

#[test]
fn a_failure_is_found_after_more_passing_tests_than_a_query_may_hold() {
    let (tree, output) = project(PYTEST);
    let passed = output.lines().find(|line| line.contains("PASSED")).unwrap();
    let many = (0..6000).map(|n| passed.replace("caption", &format!("caption[{n}]")) + "\n");
    assert_shows_fault(&ask(&tree, &output.replace(passed, &many.collect::<String>())));
}

#[test]
fn what_passing_tests_also_call_gives_way() {
    let (tree, output) = project(PYTEST);
    let steps: String = (0..20).map(|n| format!("    rows = rows[{n}:] + rows[:{n}]\n")).collect();
    let helpers = (0..6).map(|n| format!("def prepare_{n}(rows):\n{steps}    return rows\n\n"));
    tree.write("shop/stock.py", helpers.collect::<String>());
    let calls: String = (0..6).map(|n| format!("    stock.prepare_{n}([])\n")).collect();
    let cart = "from shop import stock\nfrom shop.money import settle\n\ndef checkout(prices):\n";
    tree.write("shop/cart.py", format!("{cart}{calls}    return settle(sum(prices))\n"));
    let tests: String = (0..10).map(|n| format!("def test_rows_{n}():\n{calls}\n")).collect();
    tree.write("tests/test_rows.py", format!("from shop import stock\n\n{tests}"));
    assert_shows_fault(&ask(&tree, &output));
}

#[test]
fn prose_that_tests_print_does_not_make_a_run_an_issue() {
    let (tree, output) = project(PYTEST);
    add_decoys(&tree, "py", "def NAME(passed):\n    return passed.items\n\n");
    let prose = "the collected session has passed its items\n".repeat(30);
    assert_shows_fault(&ask(&tree, &(output + &prose)));
}

#[test]
fn a_place_past_the_end_of_an_edited_file_does_no_harm() {
    let (tree, output) = project(PYTEST);
    assert_shows_fault(&ask(&tree, &output.replace("test_orders.py:9", "test_orders.py:900")));
}

#[test]
fn a_word_of_a_question_is_not_taken_for_a_failed_test() {
    let tree = Tree::new(&[
        ("src/session.rs", "pub fn expire_sessions(timeout: u32) -> u32 {\n    timeout\n}\n"),
        ("src/clock.rs", "pub fn advance(step: u32) -> u32 {\n    step + 1\n}\n"),
        ("tests/clock.rs", "#[test]\nfn timeout() {\n    assert_eq!(clock::advance(1), 1);\n}\n"),
    ]);
    for question in ["where are sessions expired after a timeout", "session timeout error"] {
        let text = ask(&tree, question).text;
        assert!(text.contains("expire_sessions") && !text.contains("step + 1"), "{text}");
    }
    assert_shows_fault(&ask(&tree, "running 1 test\ntest timeout ... FAILED\n"));
}
