//! `squeeze run`.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::sandbox::{Sandbox, assert_has, passes, token};

fn run(sandbox: &Sandbox, words: &[&str]) -> Command {
    let mut command = sandbox.command(&[&["run", "--"], words].concat());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[test]
fn a_silent_failure_prints_nothing_and_keeps_its_code() {
    let output = run(&Sandbox::new(), &["sh", "-c", "exit 3"]).output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len() + output.stderr.len()), (Some(3), 0));
}

#[test]
fn the_program_gets_exactly_its_arguments() {
    let words = ["printf", "[%s]", "a b", "", "*", "--help"];
    assert_eq!(run(&Sandbox::new(), &words).output().unwrap().stdout, b"[a b][][*][--help]");
}

#[test]
fn both_streams_are_shrunk_in_order_as_apply_would() {
    let sandbox = Sandbox::new();
    let (first, last) = (passes(300), "Test Suites: 1 failed, 1 passed\n");
    sandbox.write("suite", format!("printf '%s' '{first}'; printf '{last}' >&2; exit 1"));
    let output = run(&sandbox, &["sh", sandbox.path("suite").to_str().unwrap()]).output().unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    assert_has(&shown, &["passing tests]", last]);
    assert_eq!(shown, sandbox.apply(&["--command", "sh suite"], first + last));
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_missing_program_is_named() {
    let output = run(&Sandbox::new(), &["no-such-program"]).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), &["cannot run no-such-program"]);
    assert_eq!(output.status.code(), Some(127));
}

#[test]
fn what_the_program_leaves_running_is_not_waited_for() {
    let output = run(&Sandbox::new(), &["sh", "-c", "sleep 600 & echo $!"]).output().unwrap();
    let left = String::from_utf8(output.stdout).unwrap();
    let was_running = Command::new("sh").args(["-c", &format!("kill {left}")]).status().unwrap();
    assert!(was_running.success() && output.status.success());
}

#[test]
fn a_quiet_program_is_previewed_masked_and_a_signal_ends_both() {
    let (sandbox, script) = (Sandbox::new(), format!("echo ready {}; exec sleep 600", token()));
    let mut squeeze = run(&sandbox, &["sh", "-c", &script]).spawn().unwrap();
    let mut preview = String::new();
    BufReader::new(squeeze.stderr.take().unwrap()).read_line(&mut preview).unwrap();
    Command::new("sh").args(["-c", &format!("kill -TERM {}", squeeze.id())]).status().unwrap();
    let output = squeeze.wait_with_output().unwrap();
    assert_has(&preview, &["ready [REDACTED:"]);
    assert!(output.stdout.starts_with(b"ready [REDACTED:"));
    assert_eq!(output.status.signal(), Some(15));
}
