//! The write guard.

use serde_json::{Value, json};

use super::agent::{ALL, Agent, CLAUDE, CODEX, GEMINI, OPENCODE};
use crate::proxy::harness::{Proxy, conversation};
use crate::proxy::wire::Mock;
use crate::sandbox::{MASKED_TOKEN, Sandbox, assert_has, passes, token};

/// Every way in which the agents save `line` into `file`.
fn writes(file: &str, line: &str) -> Vec<(Agent, Value)> {
    let patch = format!("*** Begin Patch\n*** Update File: {file}\n+{line}\n*** End Patch");
    let edit = json!({ "file_path": file, "new_string": line });
    let write = json!({ "file_path": file, "content": format!("DEBUG=1\r\n{line}\r\n") });
    let tools = [
        (CLAUDE, "Write", write.clone()),
        (CLAUDE, "Edit", edit.clone()),
        (CODEX, "apply_patch", json!({ "command": patch })),
        (GEMINI, "write_file", write),
        (GEMINI, "replace", edit),
        (OPENCODE, "write", json!({ "filePath": file, "content": line })),
        (OPENCODE, "edit", json!({ "filePath": file, "newString": line })),
    ];
    let commands = [
        format!("cat > '{file}' <<'END'\n{line}\nEND"),
        format!("echo '{line}'>>'{file}'"),
        format!("echo '{line}' | tee \"{file}\""),
    ];
    let by_shell = ALL
        .into_iter()
        .zip(commands.iter().cycle())
        .map(|(it, command)| (it, it.will_run(command)));
    tools
        .into_iter()
        .map(|(it, tool, input)| (it, it.before(tool, input)))
        .chain(by_shell)
        .collect()
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, file: &str, line: &str, cause: &str) {
    for (agent, event) in writes(file, line) {
        let reason =
            agent.refusal(sandbox, &event).unwrap_or_else(|| panic!("let through: {event}"));
        assert_has(&reason, &[cause]);
    }
}

#[track_caller]
fn assert_let_through(sandbox: &Sandbox, file: &str, line: &str) {
    for (agent, event) in writes(file, line) {
        assert_eq!(agent.refusal(sandbox, &event), None, "{event}");
    }
}

#[test]
fn a_placeholder_is_refused_once_squeeze_has_issued_it() {
    let (sandbox, line) = (Sandbox::new(), format!("GH={MASKED_TOKEN}"));
    CLAUDE.shown(&sandbox, "./print-docs", &line);
    assert_let_through(&sandbox, "new.env", &line);
    CLAUDE.shown(&sandbox, "env", &format!("GH={}", token()));
    assert_refused(&sandbox, "new.env", &line, MASKED_TOKEN);
    assert_let_through(&sandbox, "new.env", "GH=[REDACTED:by-hand] [REDACTED]");
}

#[test]
fn what_the_proxy_and_squeeze_run_show_is_issued_too() {
    let (sandbox, mock, line) = (Sandbox::new(), Mock::new(), format!("GH={MASKED_TOKEN}"));
    let turn = conversation(&[("env", &format!("GH={}", token()))]);
    Proxy::start(&sandbox, &mock, &[]).relay(&mock, "/v1/messages", &[], turn);
    assert_refused(&sandbox, "new.env", &line, MASKED_TOKEN);

    let sandbox = Sandbox::new();
    CLAUDE.shown(&sandbox, "squeeze run -- env", &line);
    assert_refused(&sandbox, "new.env", &line, MASKED_TOKEN);
}

#[test]
fn a_secret_is_never_overwritten_with_its_placeholder() {
    let sandbox = Sandbox::new();
    sandbox.write("my app/.env", format!("# shown as {MASKED_TOKEN}\r\nGH={}\r\n", token()));
    assert_refused(
        &sandbox,
        "my app/.env",
        &format!("GH={MASKED_TOKEN}"),
        "real value would be lost",
    );
    let kept = json!({ "file_path": "my app/.env", "new_string": format!("# shown as {MASKED_TOKEN}\nA=1") });
    assert_eq!(CLAUDE.refusal(&sandbox, &CLAUDE.before("Edit", kept)), None);
}

#[test]
fn a_file_may_keep_what_it_held() {
    let sandbox = Sandbox::new();
    let shown = CLAUDE.shown(&sandbox, "cargo test", &format!("{}key {}\n", passes(300), token()));
    sandbox.write("my notes.md", &shown);
    for line in shown.lines().filter(|it| it.contains('[') && !it.contains('\'')) {
        assert_let_through(&sandbox, "my notes.md", &format!("As in {line}."));
    }
}

#[test]
fn a_marker_is_refused_if_it_is_squeezes_own() {
    let sandbox = Sandbox::new();
    let shown = CLAUDE.shown(&sandbox, "cargo test", &passes(300));
    let gap = shown.lines().find(|it| it.starts_with("[squeeze ")).unwrap();
    assert_refused(&sandbox, "log.txt", gap, "Expand the gap");
    let piped = sandbox.apply(&["--command", "cargo test"], passes(200));
    assert_refused(&sandbox, "log.txt", piped.lines().last().unwrap(), "Expand the gap");
    assert_let_through(
        &sandbox,
        "log.txt",
        "[squeeze 7-9: omitted] [squeeze: squeeze expand 0123456789ab]",
    );
}

#[test]
fn a_command_may_write_without_a_redirect() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", format!("GH={}\n", token()));
    for command in [
        format!("sed -E -i 's/GH=.*/GH={MASKED_TOKEN}/' .env"),
        format!(r#"node -e "fs.writeFileSync('.env', 'GH={MASKED_TOKEN}')""#),
        format!("'GH={MASKED_TOKEN}' | Out-File .env"),
    ] {
        assert!(CLAUDE.refusal(&sandbox, &CLAUDE.will_run(&command)).is_some(), "{command}");
    }
}

#[test]
fn a_placeholder_that_is_not_saved_is_let_through() {
    let sandbox = Sandbox::new();
    CLAUDE.shown(&sandbox, "env", &format!("GH={}", token()));
    let search = CLAUDE.will_run(&format!("grep -rF '{MASKED_TOKEN}' . 2>/dev/null"));
    let removal = CLAUDE.before("Edit", json!({ "old_string": MASKED_TOKEN }));
    for event in [search, removal, CLAUDE.before("Grep", json!({ "pattern": MASKED_TOKEN }))] {
        assert_eq!(CLAUDE.refusal(&sandbox, &event), None, "{event}");
    }
}
