//! `squeeze wrap`, around a script that stands for each agent.
#![cfg(unix)]

mod lifecycle;
mod plugins;
mod routing;
mod settings;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Output};

use serde_json::Value;

use crate::proxy::harness::{conversation, last_result};
use crate::proxy::wire::{Mock, Wire};
use crate::sandbox::{Sandbox, assert_has, passes};

/// `squeeze wrap -- WORDS`, in a project, for a user whose home is `user`.
fn wrap(sandbox: &Sandbox, words: &[&str]) -> Command {
    for folder in ["bin", "tmp", "user", ".git"] {
        fs::create_dir_all(sandbox.path(folder)).unwrap();
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/wrap/agent.sh");
    let _ = std::os::unix::fs::symlink(script, sandbox.path("bin").join(words[0]));
    let mut command = sandbox.command(&[&["wrap", "--"], words].concat());
    command.env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display()));
    command.env("HOME", sandbox.path("user"));
    command
}

/// An agent that has started, and ends when its input does.
struct Running {
    wrap: Child,
    arguments: Vec<String>,
    variables: String,
}

impl Running {
    #[track_caller]
    fn start(sandbox: &Sandbox, command: &mut Command) -> Self {
        let (mut wrap, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(wrap.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "ready\n", "{:?}", wrap.wait_with_output());
        let noted = |name| fs::read_to_string(sandbox.path(name)).unwrap();
        let arguments = noted("arguments").lines().map(str::to_owned).collect();
        Self { wrap, arguments, variables: noted("variables") }
    }

    fn variable(&self, name: &str) -> Option<&str> {
        self.variables.lines().find_map(|it| it.strip_prefix(name)?.strip_prefix('='))
    }

    /// The rest of the last argument that starts so.
    #[track_caller]
    fn argument(&self, start: &str) -> &str {
        let found = self.arguments.iter().rev().find_map(|it| it.strip_prefix(start));
        found.unwrap_or_else(|| panic!("no {start} in {:?}", self.arguments))
    }

    fn json_file(&self, option: &str) -> Value {
        serde_json::from_slice(&fs::read(self.argument(option)).unwrap()).unwrap()
    }

    fn tell(&mut self, line: &str) {
        writeln!(self.wrap.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    fn finish(self) -> Output {
        self.wrap.wait_with_output().unwrap()
    }

    /// Lets it end, and gives what wrap said.
    fn notices(self) -> String {
        String::from_utf8(self.finish().stderr).unwrap()
    }
}

/// The host with its port, and the path.
fn split(url: &str) -> (&str, &str) {
    let rest = url.trim_matches('"').strip_prefix("http://").unwrap();
    rest.split_at(rest.find('/').unwrap_or(rest.len()))
}

/// Sends a result to `base_url`. It must reach `mock` shrunk, with its key, and under `root`.
#[track_caller]
fn assert_leads(base_url: &str, mock: &Mock, root: &str) {
    let (host, path) = split(base_url);
    let mut client = Wire::new(TcpStream::connect(host).unwrap());
    let head = format!("POST {path}/messages HTTP/1.1\r\nhost: {host}\r\nx-api-key: k");
    client.send(&[&head], conversation(&[("cargo test", &passes(200))]).as_bytes());
    let request = mock.answer();
    assert_eq!(request.first_line(), format!("POST {root}/messages HTTP/1.1"));
    assert_eq!(request.header("x-api-key"), Some("k"));
    assert_has(&last_result(&request.body), &["passing tests]"]);
    assert_eq!(client.receive().status(), 200);
}
