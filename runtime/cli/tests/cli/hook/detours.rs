//! Gemini CLI's hook, which replaces a result by having a file read in its place.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::agent::GEMINI;
use crate::sandbox::{MASKED_TOKEN, Run, Sandbox, assert_has, token};

const FILE: &str = "/hookSpecificOutput/tailToolCallRequest/args/file_path";
const FOOT: &str = "\nExit Code: 101\nProcess Group PGID: 7\n</untrusted_context>";

fn ask(sandbox: &Sandbox, mut event: Value) -> Value {
    sandbox.write("project/chats/session.jsonl", "");
    event["transcript_path"] = json!(sandbox.path("project/chats/session.jsonl"));
    event["cwd"] = json!(sandbox.path(""));
    let mut hook = sandbox.command(&["hook", "gemini"]);
    let run = Run::of(hook.env("HOME", sandbox.path("user")), event.to_string().as_bytes());
    serde_json::from_str(&run.text()).unwrap()
}

fn long_run() -> Value {
    let passes: String = (0..3000).map(|number| format!("test case_{number} ... ok\n")).collect();
    let output = format!("running 3001 tests\n{passes}test last ... FAILED\nTOKEN={}", token());
    GEMINI.ran("cargo test", &format!("<untrusted_context>\nOutput: {output}{FOOT}"))
}

#[test]
fn the_file_keeps_the_wrapper_and_goes_once_it_is_read() {
    let sandbox = Sandbox::new();
    let answer = ask(&sandbox, long_run());
    let file = Path::new(answer.pointer(FILE).unwrap().as_str().unwrap());
    let text = fs::read_to_string(file).unwrap();
    assert_has(&text, &["[squeeze", "test last ... FAILED", MASKED_TOKEN]);
    assert!(text.starts_with("<untrusted_context>\nOutput: ") && text.ends_with(FOOT), "{text}");
    assert_eq!(file.parent().unwrap(), sandbox.path("project"));

    sandbox.write("squeeze-result-mine.txt", "The user's own file.");
    for (read, stays) in [(file, false), (&sandbox.path("squeeze-result-mine.txt"), true)] {
        let mut event = GEMINI.ran("", &text);
        (event["tool_name"], event["tool_input"]) =
            ("read_file".into(), json!({"file_path": read}));
        assert_eq!((ask(&sandbox, event), read.exists()), (json!({}), stays));
    }
}

#[test]
fn a_result_stays_if_the_read_would_lose_something() {
    let sandbox = Sandbox::new();
    let mut failed = long_run();
    failed["tool_response"]["error"] = json!({"message": "killed"});
    let wide = GEMINI.ran("cat a.txt", &format!("TOKEN={}\n{}", token(), "word ".repeat(500)));
    for event in [failed, wide] {
        assert_eq!(ask(&sandbox, event), json!({}));
    }
    sandbox.write("user/.gemini/settings.json", r#"{"tools": {"core": ["run_shell_command"]}}"#);
    assert_eq!(ask(&sandbox, long_run()), json!({}));
}
