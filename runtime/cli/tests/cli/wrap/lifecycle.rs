//! What passes through `wrap`, and what it leaves.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

use super::{Running, assert_leads, wrap};
use crate::proxy::wire::Mock;
use crate::sandbox::{Run, Sandbox, assert_has};

fn entries(sandbox: &Sandbox, folder: &str) -> Vec<fs::DirEntry> {
    fs::read_dir(sandbox.path(folder)).unwrap().map(Result::unwrap).collect()
}

fn claude(sandbox: &Sandbox, mock: &Mock) -> Command {
    let mut command = wrap(sandbox, &["claude"]);
    command.env("SQUEEZE_UPSTREAMS", format!("anthropic={}/v1", mock.url()));
    command
}

#[test]
fn the_streams_and_the_code_are_the_agents_and_nothing_is_left() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let mut agent = Running::start(&sandbox, &mut claude(&sandbox, &mock));
    assert_leads(&format!("{}/v1", agent.variable("ANTHROPIC_BASE_URL").unwrap()), &mock, "/v1");
    let [folder] = &entries(&sandbox, "tmp")[..] else { panic!("there is not one folder") };
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    agent.tell("squeeze --version; echo oops >&2; exit 7");
    let output = agent.finish();
    assert_eq!(output.stdout, concat!("squeeze ", env!("CARGO_PKG_VERSION"), "\n").as_bytes());
    assert_eq!((output.status.code(), &*output.stderr), (Some(7), &b"oops\n"[..]));
    assert!(entries(&sandbox, "tmp").is_empty() && entries(&sandbox, "user").is_empty());
}

#[test]
fn a_signal_ends_both_and_nothing_is_left() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let mut agent = Running::start(&sandbox, &mut claude(&sandbox, &mock));
    let _open_input = agent.wrap.stdin.take();
    kill_process(Pid::from_child(&agent.wrap), Signal::TERM).unwrap();
    assert_eq!(agent.finish().status.signal(), Some(15));
    assert!(entries(&sandbox, "tmp").is_empty());
}

#[test]
fn an_agent_that_suspends_itself_suspends_wrap_and_goes_on_with_it() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let mut agent = Running::start(&sandbox, &mut claude(&sandbox, &mock));
    agent.tell("kill -STOP $$; exit 5");
    let id = Pid::from_child(&agent.wrap);
    assert!(waitpid(Some(id), WaitOptions::UNTRACED).unwrap().unwrap().1.stopped());
    kill_process(id, Signal::CONT).unwrap();
    assert_eq!(agent.finish().status.code(), Some(5));
}

#[test]
fn squeeze_is_found_after_the_shell_of_codex_resets_the_path() {
    let sandbox = Sandbox::new();
    let mut agent = Running::start(&sandbox, &mut wrap(&sandbox, &["codex"]));
    agent.tell(r#"PATH=/nowhere; . "$BASH_ENV"; squeeze --version"#);
    assert!(agent.finish().stdout.starts_with(b"squeeze "));
}

#[test]
fn squeeze_says_in_its_own_name_that_a_project_is_ignored() {
    let sandbox = Sandbox::new();
    sandbox.write(".squeeze.toml", "budget = 500\n");
    let agent = Running::start(&sandbox, &mut wrap(&sandbox, &["opencode"]));
    assert_has(&agent.notices(), &["squeeze: ignoring the rules and settings of"]);
}

#[test]
fn a_missing_agent_is_named() {
    Sandbox::new().run(&["wrap", "--", "claude"], "").assert_fails(127, "cannot run claude");
}

#[test]
fn settings_that_cannot_be_read_stop_it_before_a_key_goes_astray() {
    for (agent, file) in [("claude", ".claude/settings.json"), ("codex", ".codex/config.toml")] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("user/{file}"), "{ \"key\": \"hunter2");
        let run = Run::of(&mut wrap(&sandbox, &[agent]), b"");
        assert!(!run.stderr.contains("hunter2"));
        run.assert_fails(2, file);
    }
}

#[test]
fn requests_to_the_proxy_avoid_the_networks_own() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let mut command = claude(&sandbox, &mock);
    command.env("HTTPS_PROXY", mock.url()).env("NO_PROXY", ".example");
    let agent = Running::start(&sandbox, &mut command);
    assert_has(
        &agent.variables,
        &["NO_PROXY=.example,127.0.0.1\n", "no_proxy=.example,127.0.0.1\n"],
    );
    agent.finish();
}
