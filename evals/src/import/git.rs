//! Commits' trees, read with git's plumbing: no hook, filter or attribute acts on them.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tempfile::TempDir;

use crate::issues::{Tree, create_file, is_plain_path};

/// Variables that would point git at another repository, as they do inside a hook.
const REDIRECTIONS: [&str; 4] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

/// Exports trees to a folder of corpora.
pub struct Exporter<'a> {
    /// A folder or an address that holds repositories as `owner/name`.
    source: &'a str,
    corpora: &'a Path,
    /// Per repository: its clone, or why there is none.
    clones: HashMap<String, Result<TempDir, String>>,
    /// Per blob: a file that holds it. Commits share most files, so trees link to them.
    blobs: HashMap<String, PathBuf>,
}

impl<'a> Exporter<'a> {
    pub fn new(source: &'a str, corpora: &'a Path) -> Result<Self> {
        let is_usable = source.contains(':') || Path::new(source).is_dir();
        ensure!(is_usable, "{source} is neither a folder nor an address");
        output(git(Path::new(".")).arg("--version"))?;
        Ok(Self { source, corpora, clones: HashMap::new(), blobs: HashMap::new() })
    }

    /// The folder of a commit's tree, which is exported unless it is there.
    pub fn export(&mut self, repo: &str, tree: &Tree) -> Result<PathBuf> {
        let is_name = |name: &str| {
            name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
                && is_plain_path(name)
        };
        let is_repo = repo.split_once('/').is_some_and(|it| is_name(it.0) && is_name(it.1));
        ensure!(is_repo, "{repo:?} is not a repository's `owner/name`");
        if tree.path_in(self.corpora).is_dir() {
            return Ok(tree.path_in(self.corpora));
        }
        let repository = self.repository_with(repo, tree.hash())?;
        self.export_from(&repository, tree)
    }

    /// The same from the repository in a folder.
    pub fn export_from(&mut self, repository: &Path, tree: &Tree) -> Result<PathBuf> {
        if tree.path_in(self.corpora).is_dir() {
            return Ok(tree.path_in(self.corpora));
        }
        let listing = output(git(repository).args(["ls-tree", "-rz", "--full-tree", tree.hash()]))?;
        let files = files_of(&listing)?;
        let folder = tree.make_in(self.corpora, |draft| {
            let missing = files.iter().filter(|(blob, path)| !self.link(blob, &draft.join(path)));
            write_blobs(repository, &missing.collect::<Vec<_>>(), draft)
        })?;
        self.blobs.extend(files.into_iter().map(|(blob, path)| (blob, folder.join(path))));
        Ok(folder)
    }

    fn link(&self, blob: &str, path: &Path) -> bool {
        self.blobs.get(blob).is_some_and(|original| {
            let folders = path.parent().map_or(Ok(()), fs::create_dir_all);
            folders.and_then(|()| fs::hard_link(original, path)).is_ok()
        })
    }

    /// The folder of a repository that has `commit`. A local one is only read.
    fn repository_with(&mut self, repo: &str, commit: &str) -> Result<PathBuf> {
        let object = format!("{commit}^{{commit}}");
        let has_commit = |it: &Path| output(git(it).args(["cat-file", "-e", &object]));
        let lacking = || format!("{repo} has no commit {commit}");
        if Path::new(self.source).is_dir() {
            let folder = local(Path::new(self.source), repo)?;
            has_commit(&folder).with_context(lacking)?;
            return Ok(folder);
        }
        let address = format!("{}/{repo}", self.source.trim_end_matches('/'));
        let clone = self.clones.entry(repo.to_owned()).or_insert_with(|| {
            clone(&address, self.corpora).map_err(|it| format!("cannot clone {repo}: {it:#}"))
        });
        let folder = clone.as_ref().map_err(|it| anyhow!("{it}"))?.path();
        // A commit that no branch leads to is not in a clone.
        if has_commit(folder).is_err() {
            output(git(folder).args(["fetch", "--quiet", "--", &address, commit]))
                .with_context(lacking)?;
        }
        Ok(folder.to_owned())
    }
}

fn local(source: &Path, repo: &str) -> Result<PathBuf> {
    let name = repo.rsplit('/').next().unwrap_or(repo);
    let names = [repo.to_owned(), format!("{repo}.git"), repo.replace('/', "__"), name.to_owned()];
    let found = names.iter().map(|it| source.join(it)).find(|it| it.is_dir());
    found.with_context(|| format!("{} has none of {}", source.display(), names.join(", ")))
}

fn clone(address: &str, corpora: &Path) -> Result<TempDir> {
    let folder = tempfile::tempdir_in(corpora)?;
    let options = ["--bare", "--quiet", "--template="];
    output(git(folder.path()).arg("clone").args(options).args(["--", address, "."]))?;
    Ok(folder)
}

/// The blob and path of each file that `ls-tree` lists. Links and submodules are left out.
fn files_of(listing: &[u8]) -> Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for entry in String::from_utf8_lossy(listing).split('\0').filter(|it| it.starts_with("100")) {
        let (about, path) = entry.split_once('\t').context("git listed a file with no path")?;
        ensure!(is_plain_path(path), "the commit holds the path {path:?}");
        files.push((about.rsplit(' ').next().unwrap_or_default().to_owned(), path.to_owned()));
    }
    Ok(files)
}

fn write_blobs(repository: &Path, files: &[&(String, String)], folder: &Path) -> Result<()> {
    // From a file, the requests cannot block on answers that are not read yet.
    let mut requests = tempfile::tempfile()?;
    files.iter().try_for_each(|(blob, _)| writeln!(requests, "{blob}"))?;
    requests.rewind()?;
    let mut command = git(repository);
    command.args(["cat-file", "--batch"]).stdin(requests).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn()?;
    let mut answers = BufReader::new(child.stdout.take().expect("it is piped"));
    let written = files.iter().try_for_each(|(_, path)| {
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|it| it.parse().ok());
        let Some(size) = size else { bail!("git cannot read {path}") };
        let copied =
            io::copy(&mut (&mut answers).take(size), &mut create_file(&folder.join(path))?)?;
        ensure!(copied == size && answers.skip_until(b'\n')? == 1, "git cannot read {path}");
        Ok(())
    });
    drop(answers);
    child.wait()?;
    written
}

pub(super) fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-replace-objects", "-c", "core.hooksPath=/dev/null", "-C"]);
    git.arg(folder).env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
    REDIRECTIONS.iter().for_each(|name| _ = git.env_remove(name));
    git
}

pub(super) fn output(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().context("cannot run git")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git: {}", complaint.lines().next().unwrap_or("failed"));
    Ok(output.stdout)
}
