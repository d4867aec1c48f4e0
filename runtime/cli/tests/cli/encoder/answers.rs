//! What an encoder adds to an answer, at each entry point.

use serde_json::json;

use super::tiny::{ANSWER, installed, log, thesaurus};
use crate::mcp::Client;

#[test]
fn a_question_that_shares_no_word_with_its_answer_is_answered() {
    let sandbox = installed(thesaurus());
    assert!(sandbox.apply(&["--query", "attic"], log()).contains("gauge 20 "));
    let answer = sandbox.apply(&["--query", "attic", "--encoder", "tiny"], log());
    assert!(answer.contains(ANSWER) && !answer.contains("gauge 20 "), "{answer}");
}

#[test]
fn where_it_finds_nothing_it_changes_nothing() {
    let sandbox = installed(thesaurus());
    let answer = sandbox.apply(&["--query", "weather", "--encoder", "tiny"], log());
    assert_eq!(answer, sandbox.apply(&["--query", "weather"], log()));
    assert!(answer.contains("gauge 20 "), "{answer}");
}

#[cfg(unix)]
#[test]
fn run_gives_what_apply_does() {
    let sandbox = installed(thesaurus());
    sandbox.write("log", log());
    let asking = ["--query", "attic", "--encoder", "tiny", "--kind", "log"];
    let run = [&["run"], &asking[..], &["--", "/bin/cat", "log"]].concat();
    assert_eq!(sandbox.run(&run, "").text(), sandbox.apply(&asking, log()));
}

#[test]
fn the_compact_tool_takes_the_setting() {
    let sandbox = installed(thesaurus());
    let compact =
        || Client::of(&sandbox).call("compact", json!({"text": log(), "query": "attic"})).unwrap();
    assert!(compact().contains("gauge 20 "));
    sandbox.write("home/config.toml", "encoder = '../tiny'");
    assert!(compact().contains(ANSWER) && !compact().contains("gauge 20 "));
}
