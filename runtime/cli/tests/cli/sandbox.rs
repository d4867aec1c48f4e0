//! Running the binary away from the user's state.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use tempfile::TempDir;

/// A working folder that holds `home` and `tmp`, the only places where squeeze writes.
pub struct Sandbox(TempDir);

pub struct Run {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Puts a file where a folder should be, which stops even root from writing there.
    pub fn block(&self, name: &str) {
        self.write(name, "");
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_squeeze"));
        command.args(arguments).current_dir(self.0.path()).env_clear();
        command.env("SQUEEZE_HOME", self.path("home"));
        command.envs(["TMPDIR", "TMP"].map(|name| (name, self.path("tmp"))));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
        Run::of(&mut self.command(arguments), input.as_ref())
    }

    /// The text that `squeeze apply` prints.
    pub fn apply(&self, options: &[&str], input: impl AsRef<[u8]>) -> String {
        self.run(&[&["apply"], options].concat(), input).text()
    }
}

impl Run {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A command that refuses its arguments does not read its input.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let stderr = output.stderr.to_str_lossy().into_owned();
        Self { code: output.status.code(), stdout: output.stdout, stderr }
    }

    /// Standard output, of a run that must have succeeded without a word.
    #[track_caller]
    pub fn bytes(self) -> Vec<u8> {
        assert_eq!((self.code, &*self.stderr), (Some(0), ""), "{:.999}", self.stdout.as_bstr());
        self.stdout
    }

    #[track_caller]
    pub fn text(self) -> String {
        String::from_utf8(self.bytes()).unwrap()
    }

    #[track_caller]
    pub fn assert_fails(self, code: i32, message: &str) {
        assert_eq!((self.code, self.stdout.as_bstr()), (Some(code), "".into()), "{}", self.stderr);
        assert_has(&self.stderr, &[message]);
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// The id in the closing marker.
#[track_caller]
pub fn id_in(text: &str) -> &str {
    &text.rsplit_once("squeeze expand ").expect("there is a closing marker").1[..12]
}

pub fn capture(name: &str) -> &'static str {
    squeeze_corpora::capture(name).unwrap().output.to_str().unwrap()
}

/// A cargo run of `count` passing tests.
pub fn passes(count: usize) -> String {
    (1..=count).map(|n| format!("test ledger::case_{n} ... ok\n")).collect()
}

/// A made-up token, put together here so that no scanner takes it for real.
pub fn token() -> String {
    "ghp_".to_owned() + &"aB3dE5".repeat(6)
}

pub const MASKED_TOKEN: &str = "[REDACTED:github-token]";
