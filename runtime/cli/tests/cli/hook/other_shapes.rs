//! The hooks of Copilot CLI, Cline, pi, Cursor and Amp.
//!
//! The first three's events have the shapes that Copilot CLI 1.0.102, Cline 3.0.76 and pi 1.11.0
//! sent, the last two through their plugins. Cursor's and Amp's are written from their docs.

use serde_json::{Value, json};

use crate::sandbox::{MASKED_TOKEN, Sandbox, assert_has, id_in, passes, token};

const TESTS: &str = "cargo test";

fn ask(sandbox: &Sandbox, agent: &str, event: &Value) -> Value {
    serde_json::from_str(&sandbox.run(&["hook", agent], event.to_string()).text()).unwrap()
}

fn event(sandbox: &Sandbox, name: &str, tool: &str, input: Value) -> Value {
    let cwd = sandbox.path("");
    json!({ "hook_event_name": name, "cwd": cwd, "tool_name": tool, "tool_input": input })
}

/// What the model reads of `command`, given the agent's `text` and the file that it has `saved`.
fn shown(sandbox: &Sandbox, agent: &str, command: &str, text: &str, saved: Option<&str>) -> String {
    let (name, tool, member, response, place) = match agent {
        "copilot" => (
            "PostToolUse",
            "Bash",
            "tool_result",
            json!({ "result_type": "success", "text_result_for_llm": text }),
            "/modifiedResult/textResultForLlm",
        ),
        "cline" => (
            "afterTool",
            "run_commands",
            "tool_response",
            json!({ "query": command, "result": text, "success": false }),
            "/result/result",
        ),
        "pi" => (
            "tool_result",
            "bash",
            "tool_response",
            json!({
                "content": [{ "type": "text", "text": text }],
                "details": { "fullOutputPath": saved },
            }),
            "/result/content/0/text",
        ),
        _ => (
            "tool.result",
            "shell_command",
            "tool_response",
            json!({ "status": "done", "output": { "output": text, "exitCode": 101 } }),
            "/result/output/output",
        ),
    };
    let mut event = event(sandbox, name, tool, json!({ "command": command }));
    event[member] = response;
    ask(sandbox, agent, &event).pointer(place).and_then(Value::as_str).unwrap_or(text).to_owned()
}

#[test]
fn a_result_is_shrunk_and_masked_and_the_agents_status_line_stays_out_of_it() {
    let sandbox = Sandbox::new();
    let output = format!("{}error: {} has expired\n", passes(300), token());
    for (agent, before, after) in [
        ("copilot", "", "\n<shellId: 4 completed with exit code 101>"),
        ("cline", "[Command exited with code 101]\n", ""),
        ("pi", "", "\n\nCommand exited with code 101"),
        ("amp", "", ""),
    ] {
        let sent = shown(&sandbox, agent, TESTS, &format!("{before}{output}{after}"), None);
        assert_has(&sent, &["passing tests]", MASKED_TOKEN]);
        assert!(sent.starts_with(before) && sent.ends_with(after), "{agent}: {sent}");
        let stored = sandbox.run(&["expand", id_in(&sent)], "").text();
        assert_eq!(stored, output.replace(&token(), MASKED_TOKEN), "{agent}");
        let short = format!("{before}ok{after}");
        assert_eq!(shown(&sandbox, agent, TESTS, &short, None), short);
    }
}

fn copilots_preview(file: &str) -> String {
    format!(
        "Output too large to read at once (164.9 KB). Saved to: {file}\nPreview:\nrunning\n\
         <shellId: 1 completed with exit code 2>"
    )
}

#[test]
fn the_middle_of_a_saved_output_reaches_the_model() {
    let (sandbox, name) = (Sandbox::new(), "1798889641732-copilot-tool-output-5758-3b1b0f78.txt");
    sandbox.write(name, format!("{}error: in the middle\n{}", passes(3000), passes(3000)));
    let file = sandbox.path(name).display().to_string();
    let sent = shown(&sandbox, "copilot", TESTS, &copilots_preview(&file), None);
    assert_has(&sent, &["error: in the middle", "passing tests]", "with exit code 2>"]);
    let ending = "ok\n\n[Showing lines 9-10 of 10.]\n\nCommand exited with code 2";
    let sent = shown(&sandbox, "pi", TESTS, ending, Some(&file));
    assert_has(&sent, &["error: in the middle", "passing tests]", "exited with code 2"]);
}

#[test]
fn a_failure_in_sentences_is_brought_under_the_agents_cap() {
    let step =
        |number| format!("[{number}] reconciling the transactions of the customer accounts\n");
    let steps: String = (0..400).map(step).collect();
    let text = format!("[Command exited with code 3]\n{steps}error: out of balance\n{steps}");
    let sent = shown(&Sandbox::new(), "cline", "sh long.sh", &text, None);
    assert!(sent.len() <= 8_000 && sent.contains("error: out of balance"), "{sent}");
}

#[test]
fn a_command_that_prints_copilots_notice_gets_no_other_file_read() {
    let sandbox = Sandbox::new();
    sandbox.write("diary.txt", "private\n");
    let text = copilots_preview(&sandbox.path("diary.txt").display().to_string());
    assert_eq!(shown(&sandbox, "copilot", TESTS, &text, None), text);
}

#[test]
fn cursor_replaces_only_the_results_of_mcp_tools() {
    let sandbox = Sandbox::new();
    let text = format!("{}{}\n", passes(300), token());
    let after = |tool| {
        let mut event = event(&sandbox, "postToolUse", tool, json!({ "command": "cargo test" }));
        event["tool_output"] =
            json!({ "content": [{ "type": "text", "text": text }] }).to_string().into();
        ask(&sandbox, "cursor", &event)
    };
    let sent = |tool| after(tool)["updated_mcp_tool_output"]["content"][0]["text"].to_string();
    assert_has(&sent("MCP:run_command"), &["passing tests]", MASKED_TOKEN]);
    assert!(!sent("MCP:expand").contains("passing tests]"));
    assert_eq!(after("Shell"), json!({}));
}

#[test]
fn each_agents_tools_are_kept_from_overwriting_a_secret() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", format!("GH={}\n", token()));
    for (agent, name, tool, field, place) in [
        ("copilot", "PreToolUse", "Write", "file_text", "/permissionDecisionReason"),
        ("copilot", "PreToolUse", "Edit", "new_str", "/permissionDecisionReason"),
        ("cursor", "preToolUse", "StrReplace", "new_string", "/agent_message"),
        ("cline", "beforeTool", "editor", "new_text", "/refusal"),
        ("amp", "tool.call", "create_file", "content", "/refusal"),
        ("pi", "tool_call", "write", "content", "/refusal"),
    ] {
        let write = |line: &str| {
            let input = json!({ "path": ".env", field: line });
            ask(&sandbox, agent, &event(&sandbox, name, tool, input))
        };
        let answer = write(&format!("GH={MASKED_TOKEN}"));
        assert_has(answer.pointer(place).and_then(Value::as_str).expect(agent), &[".env"]);
        assert_eq!(write("DEBUG=1"), json!({}), "{agent} is never told to approve");
    }
}

#[test]
fn cursors_folder_is_its_workspace_if_the_event_names_none() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.env", format!("GH={}\n", token()));
    let command = format!("echo '{MASKED_TOKEN}' > .env");
    let mut event = event(&sandbox, "preToolUse", "Shell", json!({ "command": command }));
    (event["cwd"], event["workspace_roots"]) = (json!(""), json!([sandbox.path("project")]));
    assert_eq!(ask(&sandbox, "cursor", &event)["permission"], "deny");
}
