//! Whatever goes wrong, the agent goes on.

use serde_json::json;

use super::agent::{ALL, CLAUDE};
use crate::sandbox::{MASKED_TOKEN, Sandbox, assert_has, passes, token};

#[test]
fn a_broken_or_unknown_event_is_left_alone() {
    let sandbox = Sandbox::new();
    let whole = CLAUDE.ran("cargo test", &passes(300)).to_string();
    let deep = "[".repeat(100_000);
    let odd = r#"{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": {"stdout": 7}}"#;
    let texts = [
        "",
        "null",
        "[]",
        "\\",
        &whole[..whole.len() / 2],
        &deep,
        odd,
        r#"{"hook_event_name": "New"}"#,
    ];
    for agent in ALL {
        for input in texts.map(str::as_bytes).into_iter().chain([&b"\xff\x00\r\n"[..]]) {
            let run = sandbox.run(&["hook", agent.name], input);
            assert_eq!((run.code, &run.stdout[..]), (Some(0), &b"{}\n"[..]), "{}", run.stderr);
        }
    }
}

#[test]
fn an_unknown_agent_does_not_get_the_status_that_blocks() {
    Sandbox::new().run(&["hook", "aider"], "{}").assert_fails(1, "only for claude, codex");
}

#[test]
fn a_missing_event_file_does_not_get_the_status_that_blocks() {
    let run = Sandbox::new().run(&["hook", "claude", "gone.json"], "");
    assert_eq!((run.code, &run.stdout[..]), (Some(0), &b"{}\n"[..]));
    assert_has(&run.stderr, &["cannot read gone.json"]);
}

#[test]
fn half_an_emoji_and_a_byte_order_mark_do_not_stop_masking() {
    let event = CLAUDE.ran("env", &format!(r"{} \ud83d WHOLE HALF", token())).to_string();
    let event = event.replace("WHOLE", r"\ud83d\ude00").replace("HALF", r"\ud83d");
    let answer = Sandbox::new().run(&["hook", "claude"], format!("\u{feff}{event}\r\n")).text();
    assert_has(
        &answer,
        &[&json!(format!("{MASKED_TOKEN} \\ud83d \u{1f600} \u{fffd}")).to_string()],
    );
}

#[test]
fn broken_settings_give_way_to_the_defaults() {
    let sandbox = Sandbox::new();
    sandbox.write("home/config.toml", "budgte = 9");
    let run = CLAUDE.send(&sandbox, &CLAUDE.ran("env", &token()));
    assert_eq!(run.code, Some(0));
    assert_has(&run.stderr, &["budgte"]);
    assert_has(&String::from_utf8_lossy(&run.stdout), &[MASKED_TOKEN]);
}

#[test]
fn with_nowhere_to_write_a_result_is_whole_and_masked() {
    let sandbox = Sandbox::new();
    sandbox.block("home");
    sandbox.block("tmp");
    let run = CLAUDE.send(&sandbox, &CLAUDE.ran("cargo test", &(passes(300) + &token())));
    assert_has(&run.stderr, &["nothing was left out"]);
    assert_has(
        &String::from_utf8_lossy(&run.stdout),
        &[&json!(passes(300) + MASKED_TOKEN).to_string()],
    );
}

#[cfg(unix)]
#[test]
fn a_binary_off_the_path_names_itself_in_a_command_that_runs() {
    use crate::sandbox::Run;
    use std::process::{Command, Stdio};

    // A hard link must be on the binary's own file system.
    let (sandbox, folder) =
        (Sandbox::new(), tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
    let program = folder.path().join("Ann's Program Files/sq");
    std::fs::create_dir(program.parent().unwrap()).unwrap();
    std::fs::hard_link(env!("CARGO_BIN_EXE_squeeze"), &program).unwrap();
    let run = |command: &mut Command, input: &str| {
        command.env_clear().env("SQUEEZE_HOME", sandbox.path("home"));
        Run::of(command.stdin(Stdio::piped()).stdout(Stdio::piped()), input.as_bytes()).text()
    };
    let event = CLAUDE.ran("cargo test", &passes(300)).to_string();
    let answer = run(Command::new(&program).args(["hook", "claude"]), &event);
    let answer: serde_json::Value = serde_json::from_str(&answer).unwrap();
    let shown = answer["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().unwrap();
    let command = shown.rsplit_once("the rest: ").unwrap().1.replace("A-B]", "1-300");
    assert_eq!(run(Command::new("/bin/sh").args(["-c", &command]), ""), passes(300));
    assert_eq!(CLAUDE.shown(&sandbox, &command, &passes(300)), passes(300));
}
