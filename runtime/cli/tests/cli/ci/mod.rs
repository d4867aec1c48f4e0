//! `squeeze ci`.

mod github;
mod junit;
#[cfg(unix)]
mod running;

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::sandbox::{Run, Sandbox};

/// A file of `tests/fixtures/junit`.
fn fixture(name: &str) -> String {
    fs::read_to_string(format!("{}/tests/fixtures/junit/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

/// A step of a GitHub job whose workspace is the sandbox.
fn step(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = sandbox.command(&[&["ci", "--out", "out"], arguments].concat());
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", sandbox.path(""));
    command.env("GITHUB_STEP_SUMMARY", sandbox.path("summary"));
    command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).unwrap()
}

fn report(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&read(sandbox, "out/report.json")).unwrap()
}

/// The lines that GitHub's runner would obey, apart from those that stop and resume that.
fn commands(run: &Run) -> Vec<String> {
    let (mut obeyed, mut resumption) = (Vec::new(), None);
    let stdout = String::from_utf8_lossy(&run.stdout);
    for line in stdout.split(['\r', '\n']) {
        if resumption.is_some() {
            resumption.take_if(|resumption| resumption == line);
        } else if let Some(token) = line.strip_prefix("::stop-commands::") {
            resumption = Some(format!("::{token}::"));
        } else if is_command(line) {
            obeyed.push(line.to_owned());
        }
    }
    assert_eq!(resumption, None, "commands stay stopped");
    assert!(!run.stderr.split(['\r', '\n']).any(is_command), "{}", run.stderr);
    obeyed
}

fn is_command(line: &str) -> bool {
    line.trim_start().starts_with("::") || line.contains("##[")
}

/// Every text that a run printed or wrote.
fn all_output(sandbox: &Sandbox, run: &Run) -> String {
    let names = ["summary", "out/full.log", "out/short.log", "out/summary.md", "out/report.json"];
    let files = names.map(|name| read(sandbox, name)).concat();
    format!("{}{}{files}", String::from_utf8_lossy(&run.stdout), run.stderr)
}
