//! A user's home, and a PATH that holds only squeeze and made-up programs.

use std::collections::BTreeMap;
use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::Value;

use crate::sandbox::{Run, Sandbox};

pub struct Home {
    pub sandbox: Sandbox,
    pub port: u16,
}

/// Each file's, link's and folder's mode and content.
pub type Snapshot = BTreeMap<PathBuf, (u32, bstr::BString)>;

/// A port below those that the system hands out, so that it stays free while no proxy has it.
pub fn free_port() -> u16 {
    static TRIED: AtomicU16 = AtomicU16::new(0);
    let first = 12_000 + (std::process::id() % 200) as u16 * 100;
    let mut ports = std::iter::repeat_with(|| first + TRIED.fetch_add(1, Ordering::Relaxed));
    ports.find(|&it| TcpListener::bind(("127.0.0.1", it)).is_ok()).unwrap()
}

impl Home {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        for folder in ["user", "bin"] {
            fs::create_dir(sandbox.path(folder)).unwrap();
        }
        symlink(env!("CARGO_BIN_EXE_squeeze"), sandbox.path("bin/squeeze")).unwrap();
        Self { sandbox, port: free_port() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.sandbox.path("user").join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        self.sandbox.write(&format!("user/{name}"), content);
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> Value {
        jsonc_parser::parse_to_serde_value(&self.read(name), &Default::default()).unwrap()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// Puts a program on the PATH that notes its arguments in `calls`, and then runs `script`.
    pub fn install(&self, name: &str, script: &str) {
        let calls = self.sandbox.path("calls");
        let text = format!("#!/bin/sh\necho \"{name} $*\" >> '{}'\n{script}\n", calls.display());
        self.sandbox.write(&format!("bin/{name}"), text);
        let mode = fs::Permissions::from_mode(0o755);
        fs::set_permissions(self.sandbox.path("bin").join(name), mode).unwrap();
    }

    pub fn calls(&self) -> String {
        fs::read_to_string(self.sandbox.path("calls")).unwrap_or_default()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.sandbox.command(arguments);
        command.env_remove("SQUEEZE_HOME").env("HOME", self.path("")).env("SHELL", "/bin/zsh");
        command.env("PATH", self.sandbox.path("bin")).env("SQUEEZE_PORT", self.port.to_string());
        command.envs([("CODEX_API_KEY", "dummy"), ("GEMINI_API_KEY", "dummy")]);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments), b"")
    }

    /// All that a setup prints, which must succeed.
    #[track_caller]
    pub fn setup(&self, arguments: &[&str]) -> String {
        succeed(&mut self.command(&[&["setup"], arguments].concat()))
    }

    /// Runs a line in a shell that has squeeze's environment.
    #[track_caller]
    pub fn shell(&self, line: &str) -> String {
        let squeeze = self.command(&[]);
        let variables = squeeze.get_envs().filter_map(|(name, it)| Some((name, it?)));
        let output = Command::new("/bin/sh")
            .args(["-ec", line])
            .env_clear()
            .envs(variables)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), &*String::from_utf8_lossy(&output.stderr)),
            (Some(0), "")
        );
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn proxy_pid(&self) -> Option<String> {
        let status = String::from_utf8(self.run(&["proxy", "status"]).stdout).unwrap();
        Some(status.split_once("(pid ")?.1.split_once(',')?.0.to_owned())
    }

    pub fn kill_proxy(&self) {
        self.shell(&format!("kill -9 {}", self.proxy_pid().unwrap()));
        while self.proxy_pid().is_some() {}
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut found = Snapshot::new();
        walk(&self.path(""), &mut found);
        found
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        self.run(&["proxy", "stop", "--port", &self.port.to_string()]);
    }
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let run = Run::of(command, b"");
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    String::from_utf8(run.stdout).unwrap() + &run.stderr
}

fn walk(path: &Path, found: &mut Snapshot) {
    let metadata = path.symlink_metadata().unwrap();
    let content = match path.read_link() {
        Ok(target) => target.into_os_string().into_encoded_bytes(),
        Err(_) => fs::read(path).unwrap_or_default(),
    };
    found.insert(path.to_owned(), (metadata.permissions().mode(), content.into()));
    if metadata.is_dir() {
        fs::read_dir(path).unwrap().for_each(|it| walk(&it.unwrap().path(), found));
    }
}
