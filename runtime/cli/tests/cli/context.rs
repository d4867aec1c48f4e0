//! `squeeze context`, on the command line and as a tool.

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::sandbox::{Sandbox, assert_has};

const RETRY: &str = "def retry_delay(attempt):\n    return min(2 ** attempt, 60)\n";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("jobs/retry.py", RETRY);
    sandbox.write("jobs/queue.py", "def push(job):\n    pending.append(job)\n");
    sandbox
}

#[test]
fn the_option_standard_input_json_and_the_tool_give_one_answer() {
    let (sandbox, query) = (project(), "the delay of a retry");
    let text = sandbox.run(&["context", "--query", query], "").text();
    assert_has(&text, &[&format!("\njobs/retry.py:1-2\n{RETRY}")]);

    let saved = format!("\u{feff}{query}\r\n");
    let utf16 = Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes));
    let printed = sandbox.run(&["context", "--query", "-", "--json"], utf16).text();
    let answer: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(answer["text"], text);
    assert_eq!(answer["excerpts"][0], json!({"path": "jobs/retry.py", "start": 1, "end": 2}));
    assert_eq!(Client::of(&sandbox).call("context", json!({"query": query})), Ok(text));
}

#[test]
fn a_failing_run_may_be_piped_in_or_read_from_a_file_or_given_to_the_tool() {
    let sandbox = project();
    sandbox.write("tests/test_waits.py", "def test_third():\n    assert retry_delay(3) == 9\n");
    let run = "FAILED tests/test_waits.py::test_third - assert 8 == 9\n";
    let text = sandbox.run(&["context"], run).text();
    assert_has(&text, &[RETRY]);
    assert_eq!(Client::of(&sandbox).call("context", json!({"query": run})), Ok(text));
    sandbox.write("run.log", run);
    assert_has(&sandbox.run(&["context", "run.log"], "").text(), &[RETRY]);
    sandbox.run(&["context"], "").assert_fails(2, "the query is empty");
}

#[test]
fn a_budget_or_a_query_past_its_limit_is_refused() {
    let sandbox = project();
    sandbox
        .run(&["context", "--query", "a", "--budget", "32001"], "")
        .assert_fails(2, "256 to 32000");
    sandbox.run(&["context", "--query", "-"], "word ".repeat(60_000)).assert_fails(2, "256 KiB");
}
