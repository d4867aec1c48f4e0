//! A file read is masked only where the guard has seen it.

use serde_json::{Value, json};

use super::agent::{CLAUDE, CODEX, GEMINI, OPENCODE};
use crate::proxy::harness::Proxy;
use crate::proxy::wire::Mock;
use crate::sandbox::{MASKED_TOKEN, Sandbox, token};

fn file() -> String {
    format!("\u{feff}GH={}\r\n{}", token(), "DEBUG=1\r\n".repeat(60))
}

#[test]
fn a_hook_masks_a_read_only_after_the_guard() {
    for (agent, tool, pointer) in [(CLAUDE, "Read", "/file/content"), (OPENCODE, "read", "/output")]
    {
        for (before, after, pointer) in [
            (agent.before(tool, json!({})), agent.after(tool, pointer, &file()), pointer),
            (agent.will_run("cat .env"), agent.ran("cat .env", &file()), agent.output()),
        ] {
            let sandbox = Sandbox::new();
            assert_eq!(agent.ask(&sandbox, &after), json!({}));
            assert_eq!(agent.refusal(&sandbox, &before), None);
            let result = agent.result(&sandbox, &after);
            assert_eq!(result.pointer(pointer).unwrap(), &file().replace(&token(), MASKED_TOKEN));
        }
    }
}

/// Whether the proxy masks the secret in a request.
fn is_masked(sandbox: &Sandbox, path: &str, request: &Value) -> bool {
    let mock = Mock::new();
    let sent = Proxy::start(sandbox, &mock, &[]).relay(&mock, path, &[], request.to_string());
    let sent = sent.json().to_string();
    assert_ne!(sent.contains(&token()), sent.contains(MASKED_TOKEN));
    sent.contains(MASKED_TOKEN)
}

#[test]
fn the_proxy_masks_the_reads_of_a_guarded_codex_session() {
    let (sandbox, event) = (Sandbox::new(), CODEX.will_run("cat .env"));
    let request = |session: &Value, id: &str| {
        let script = r#"text(await tools.exec_command({"cmd": "cat .env"}))"#;
        json!({ "prompt_cache_key": session, "input": [
            { "type": "custom_tool_call", "call_id": id, "name": "exec", "input": script },
            { "type": "custom_tool_call_output", "call_id": id, "output": file() },
        ]})
    };
    CODEX.ask(&sandbox, &event);
    assert!(is_masked(&sandbox, "/v1/responses", &request(&event["session_id"], "a")));
    assert!(!is_masked(&sandbox, "/v1/responses", &request(&json!("another"), "b")));
}

#[test]
fn the_proxy_masks_the_read_that_gemini_showed_the_guard() {
    let sandbox = Sandbox::new();
    let request = |path: &str| {
        let call = json!({ "id": path, "name": "read_file", "args": { "file_path": path } });
        let result = json!({ "id": path, "name": "read_file", "response": { "output": file() } });
        json!({ "contents": [
            { "role": "model", "parts": [{ "functionCall": call }] },
            { "role": "user", "parts": [{ "functionResponse": result }] },
        ]})
    };
    GEMINI.ask(&sandbox, &GEMINI.before("read_file", json!({ "file_path": ".env" })));
    assert!(is_masked(&sandbox, "/v1beta/models/m:generateContent", &request(".env")));
    assert!(!is_masked(&sandbox, "/v1beta/models/m:generateContent", &request("other.env")));
}
