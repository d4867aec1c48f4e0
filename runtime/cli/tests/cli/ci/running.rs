//! With a program to run.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;

use super::{all_output, commands, fixture, read, step};
use crate::sandbox::{Run, Sandbox, assert_has, token};

#[test]
fn output_streams_and_a_key_that_comes_in_pieces_is_masked() {
    let sandbox = Sandbox::new();
    let mut child = step(&sandbox, &["--", "cat"]).env_remove("GITHUB_ACTIONS").spawn().unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let (label, body) = ("RSA PRIVATE KEY-----", "q7Zk2Xw9".repeat(8));
    write!(input, "ready\n-----BEGIN {label}\n{body}\nRb4Tn8Vc\n").unwrap();
    let mut shown = String::new();
    // This would wait for ever if nothing came before the program's end.
    output.read_line(&mut shown).unwrap();
    assert_eq!(shown, "ready\n");
    write!(input, "-----END {label}\ndone").unwrap();
    drop(input);
    output.read_to_string(&mut shown).unwrap();
    assert_eq!(shown, format!("ready\n{}done\n", "[REDACTED:private-key]\n".repeat(4)));
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_exit_code_and_the_causes_outlive_a_missing_report_and_a_blocked_summary() {
    let sandbox = Sandbox::new();
    sandbox.write("log", fixture("pytest.log"));
    let mut step =
        step(&sandbox, &["--junit", "absent.xml", "--", "sh", "-c", "cat log; rm -r out; exit 5"]);
    let run = Run::of(step.env("GITHUB_STEP_SUMMARY", sandbox.path("log/summary")), b"");
    assert_eq!((run.code, commands(&run).len()), (Some(5), 2));
    assert_has(&run.stderr, &["cannot read the report absent.xml", "cannot write the summary"]);
    assert_has(
        &read(&sandbox, "out/summary.md"),
        &["Failed with exit code 5: 4 failures", "absent.xml"],
    );
}

#[test]
fn a_signal_or_a_closed_pipe_does_not_change_how_it_ends() {
    let sandbox = Sandbox::new();
    let killed = step(&sandbox, &["--", "sh", "-c", "echo last words; kill $$"]).output().unwrap();
    assert_eq!(killed.status.signal(), Some(15));
    assert_has(&read(&sandbox, "summary"), &["Ended by a signal", "last words"]);

    let mut unheard = step(&sandbox, &["--", "sh", "-c", "seq 50000; exit 4"]).spawn().unwrap();
    drop(unheard.stdout.take());
    assert_eq!(unheard.wait().unwrap().code(), Some(4));
    assert_eq!(read(&sandbox, "out/full.log").lines().count(), 50000);
}

#[test]
fn failures_in_the_reports_of_a_passing_program_are_warnings() {
    let sandbox = Sandbox::new();
    sandbox.write("report.xml", fixture("pytest.xml"));
    let file = std::fs::File::open(sandbox.path("report.xml")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    let run = Run::of(&mut step(&sandbox, &["--junit", "report.xml", "--", "true"]), b"");
    let levels = Vec::from_iter(commands(&run).iter().map(|command| command[..10].to_owned()));
    assert_eq!((run.code, levels), (Some(0), vec!["::warning ".to_owned(); 2]));
    assert_has(&run.stderr, &["report.xml is older than this run"]);
}

#[test]
fn secrets_of_the_command_line_the_environment_and_add_mask_are_in_no_output() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "job",
        "echo ::add-mask::plum-cake; echo I like plum-cake and $DB_PASSWORD $1; exit 1",
    );
    let mut step = step(&sandbox, &["--", "sh", "job", &token()]);
    let run = Run::of(step.env("DB_PASSWORD", "mangoTree81x"), b"");
    assert_eq!(commands(&run).last().unwrap(), "::add-mask::plum-cake");
    let all = all_output(&sandbox, &run).replacen("::add-mask::plum-cake", "", 1);
    assert_has(
        &all,
        &["I like [REDACTED:known-value] and [REDACTED:known-value] [REDACTED:github-token]"],
    );
    assert!(
        ["plum-cake", "mangoTree81x", &token()].iter().all(|secret| !all.contains(secret)),
        "{all}"
    );
}
