//! Full disks, damaged files, and processes or upstreams that die at a bad moment.

mod damage;
mod deaths;
mod full_disk;
mod no_threads;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use crate::sandbox::{Sandbox, id_in};

const MESSAGES: &str = "/v1/messages";

/// `command`, unable to write past this many blocks of any file. Shells differ on whether a block
/// has 512 or 1,024 bytes.
pub fn with_room_for(blocks: u32, command: &Command) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("ulimit -f {blocks} && exec \"$@\""), "sh"]);
    shell.arg(command.get_program()).args(command.get_args()).env_clear();
    shell.envs(command.get_envs().filter_map(|(name, it)| Some((name, it?))));
    shell.current_dir(command.get_current_dir().unwrap());
    shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    shell
}

/// The files at any depth under `folder`.
fn files(sandbox: &Sandbox, folder: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(sandbox.path(folder)).into_iter().flatten();
    entries.filter(|it| it.file_type().is_file()).map(|it| it.into_path()).collect()
}

fn drafts(sandbox: &Sandbox) -> Vec<PathBuf> {
    let is_draft = |it: &PathBuf| it.file_name().unwrap().to_string_lossy().starts_with("draft-");
    files(sandbox, "home").into_iter().filter(is_draft).collect()
}

/// The file of the original that `shrunk` names.
fn original(sandbox: &Sandbox, shrunk: &str) -> PathBuf {
    sandbox.path(&format!("home/store/v1/{}.zst", id_in(shrunk)))
}

fn backdate(path: &Path, days: u64) {
    let time = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

#[track_caller]
fn assert_expands(sandbox: &Sandbox, shrunk: &str, log: &str) {
    assert!(sandbox.run(&["expand", id_in(shrunk)], "").text() == log, "another text came back");
}
