//! The commits of a repository that can stand for issues: small changes to source, with a message.

use std::path::Path;

use anyhow::{Context, Result};
use squeeze_repo::{Role, syntax};

use super::git::{git, output};
use super::patch::{self, Change};

/// How many commits are looked at, from the newest.
const MAX_COMMITS: usize = 5000;
/// A shorter message says too little to find anything by.
const MIN_WORDS: usize = 10;
/// A change to more files or lines of source is no single fix.
const MAX_FILES: usize = 3;
const MAX_LINES: usize = 40;

/// A commit that has one parent.
pub(super) struct Commit {
    pub hash: String,
    pub parent: String,
    /// Its message, without trailers such as `Signed-off-by`.
    pub message: String,
    pub patch: String,
}

impl Commit {
    /// Its changes to source, which leaves out tests, docs and settings.
    pub fn changes(&self) -> Result<Vec<Change<'_>>> {
        let mut changes = patch::changes(&self.patch)?;
        changes.retain(|Change { path, .. }| {
            Role::of(path, "") == Role::Source && syntax::parse(path, "").language.is_some()
        });
        Ok(changes)
    }

    fn is_one_fix(&self) -> bool {
        self.changes().is_ok_and(|changes| {
            (1..=MAX_FILES).contains(&changes.len())
                && changes.iter().map(Change::size).sum::<usize>() <= MAX_LINES
        })
    }
}

/// The newest `count` such commits that lead to the head of `repository`.
pub(super) fn fixes(repository: &Path, count: usize) -> Result<Vec<Commit>> {
    let options = ["-z", "--min-parents=1", "--max-parents=1", "--no-show-signature"];
    let most = format!("--max-count={MAX_COMMITS}");
    let log = output(git(repository).arg("log").args(options).args([&most, "--format=%H %P%n%B"]))
        .with_context(|| format!("cannot read the history of {}", repository.display()))?;
    let mut found = Vec::new();
    for entry in String::from_utf8_lossy(&log).split('\0') {
        let (hashes, message) = entry.split_once('\n').unwrap_or_default();
        let (hash, parent) = hashes.split_once(' ').unwrap_or_default();
        let message = without_trailers(message);
        if found.len() == count || message.split_whitespace().count() < MIN_WORDS {
            continue;
        }
        let patch = output(git(repository).args(["diff-tree", "-p", parent, hash]))?;
        let patch = String::from_utf8_lossy(&patch).into_owned();
        let commit = Commit { hash: hash.to_owned(), parent: parent.to_owned(), message, patch };
        found.extend(Some(commit).filter(Commit::is_one_fix));
    }
    Ok(found)
}

fn without_trailers(message: &str) -> String {
    let is_trailer = |line: &str| {
        line.split_once(": ").is_some_and(|(key, _)| key.contains('-') && !key.contains(' '))
    };
    let lines = message.lines().enumerate().filter(|&(at, line)| at == 0 || !is_trailer(line));
    Vec::from_iter(lines.map(|(_, line)| line)).join("\n").trim().to_owned()
}
