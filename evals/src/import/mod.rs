//! Making suites for queries on source, from SWE-bench's instances, labelled issues or history.

mod fix;
mod git;
mod history;
mod patch;

use std::collections::BTreeSet;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::corpus::{FILES, FILES_PREFIX, each_record};
use crate::issues::{self, Issue, Tree};
use crate::progress;
use crate::upstream::write_records;
use fix::{Files, Fix, gold_of};
use git::Exporter;
use history::Commit;

#[derive(Deserialize)]
struct Instance {
    instance_id: String,
    repo: String,
    base_commit: String,
    problem_statement: String,
    patch: String,
}

/// Where an import reads and writes.
#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    /// A folder or an address that holds repositories as `owner/name`.
    pub repositories: &'a str,
    /// The folder of corpora.
    pub out: &'a Path,
    /// Whether the files of an earlier import may be replaced.
    pub replace: bool,
}

/// A file of cases that an import wrote.
#[derive(Debug)]
pub struct Imported {
    /// Its suite.
    pub name: String,
    /// Where it is.
    pub path: PathBuf,
    /// How many cases it has.
    pub cases: usize,
}

impl Import<'_> {
    /// Converts the instances in a JSON Lines file. One that cannot be converted is passed to
    /// `skipped`, and the rest go on; it is an error if none is left.
    pub fn swe_bench(
        &self,
        file: &Path,
        skipped: impl FnMut(anyhow::Error),
    ) -> Result<Vec<Imported>> {
        let read = || {
            let label = |(number, instance)| (format!("{}:{number}", file.display()), instance);
            each_record::<Instance>(file)?.map(|line| line.map(label)).collect()
        };
        let mut ids = BTreeSet::new();
        let fix = |exporter: &mut Exporter<'_>, instance: Result<Instance>| {
            let instance = instance?;
            let id = instance.instance_id.escape_debug().to_string();
            ensure!(!ids.contains(&id), "`{id}` is used twice");
            let fix = instance.fix(exporter).context(id.clone())?;
            ids.insert(id);
            Ok(fix)
        };
        let names = [FILES, issues::NAME].map(str::to_owned);
        self.convert(file, (names, Files::All), read, fix, skipped)
    }

    /// The same for issues that have their `commit` and `gold`, and lack only their trees. From
    /// `issues-NAME` or `NAME` it makes `issues-NAME` and `files-NAME`.
    pub fn issues(&self, file: &Path, skipped: impl FnMut(anyhow::Error)) -> Result<Vec<Imported>> {
        let label = |issue: Issue| (issue.id.escape_debug().to_string(), issue);
        let read = || Ok(issues::read(file)?.into_iter().map(label).collect());
        let fix = |exporter: &mut Exporter<'_>, Issue { id, repo, query, gold, tree }| {
            ensure!(matches!(tree, Tree::Commit(_)), "it has no `commit`");
            exporter.export(&repo, &tree)?;
            let pairs = |ranges: Vec<RangeInclusive<usize>>| {
                ranges.into_iter().map(|range| range.into_inner().into()).collect()
            };
            let gold = gold.into_iter().map(|(path, ranges)| (path, pairs(ranges))).collect();
            Ok(Fix { id, repo, query, tree, gold })
        };
        self.convert(file, (names_for(&name_of(file)?), Files::LongAndAlone), read, fix, skipped)
    }

    /// The same for the newest `count` small changes to source in the repository at `folder`, each
    /// with its message as the query. The suites are named after the folder.
    pub fn history(
        &self,
        folder: &Path,
        count: usize,
        skipped: impl FnMut(anyhow::Error),
    ) -> Result<Vec<Imported>> {
        let name = name_of(folder)?;
        let label = |commit: Commit| (commit.hash.clone(), commit);
        let read = || Ok(history::fixes(folder, count)?.into_iter().map(label).collect());
        let fix = |exporter: &mut Exporter<'_>, commit: Commit| {
            let tree = Tree::commit(&commit.parent)?;
            let gold = gold_of(&commit.changes()?, &exporter.export_from(folder, &tree)?)?;
            Ok(Fix { id: commit.hash, repo: name.clone(), query: commit.message, tree, gold })
        };
        self.convert(folder, (names_for(&name), Files::LongAndAlone), read, fix, skipped)
    }

    /// Writes the suites of files and of issues, from what `read` finds in `origin`. Each item
    /// comes with what an error calls it.
    fn convert<T>(
        &self,
        origin: &Path,
        (names, which): ([String; 2], Files),
        read: impl FnOnce() -> Result<Vec<(String, T)>>,
        mut fix: impl FnMut(&mut Exporter<'_>, T) -> Result<Fix>,
        mut skipped: impl FnMut(anyhow::Error),
    ) -> Result<Vec<Imported>> {
        let paths = names.iter().map(|name| self.free_path(name)).collect::<Result<Vec<_>>>()?;
        let items = read()?;
        let mut exporter = Exporter::new(self.repositories, self.out)?;
        let unwritable = |path: &Path| format!("cannot write {}", path.display());
        fs::create_dir_all(self.out).with_context(|| unwritable(self.out))?;

        let progress = progress::bar("import", items.len());
        let (mut files, mut issues) = (Vec::new(), Vec::new());
        for (label, item) in progress.wrap_iter(items.into_iter()) {
            let cases = fix(&mut exporter, item).and_then(|fix| fix.cases(self.out, which));
            match cases.context(label) {
                Ok((of_files, issue)) => {
                    files.extend(of_files);
                    issues.push(issue);
                }
                Err(error) => progress.suspend(|| skipped(error)),
            }
        }
        ensure!(!issues.is_empty(), "no instance of {} could be imported", origin.display());

        let mut written = Vec::new();
        for ((name, path), records) in names.into_iter().zip(paths).zip([files, issues]) {
            // `eval` refuses a suite with no case.
            if !records.is_empty() {
                write_records(&records, self.out, &path).with_context(|| unwritable(&path))?;
                written.push(Imported { name, path, cases: records.len() });
            } else if path.exists() {
                fs::remove_file(&path).with_context(|| unwritable(&path))?;
            }
        }
        Ok(written)
    }

    /// Where a suite goes, unless that would replace a file unasked or make two suites of a name.
    fn free_path(&self, name: &str) -> Result<PathBuf> {
        let [plain, path] = ["jsonl", "jsonl.zst"].map(|it| self.out.join(format!("{name}.{it}")));
        ensure!(!plain.exists(), "{} exists: move it, or give another --out", plain.display());
        let is_free = self.replace || !path.exists();
        ensure!(is_free, "{} exists: give --force to replace it, or another --out", path.display());
        Ok(path)
    }
}

impl Instance {
    fn fix(self, exporter: &mut Exporter<'_>) -> Result<Fix> {
        let Self { instance_id: id, repo, problem_statement: query, .. } = self;
        ensure!(!query.trim().is_empty(), "its `problem_statement` is empty");
        let (tree, changes) = (Tree::commit(&self.base_commit)?, patch::changes(&self.patch)?);
        ensure!(!changes.is_empty(), "its `patch` changes no line of an existing file");
        let gold = gold_of(&changes, &exporter.export(&repo, &tree)?)?;
        Ok(Fix { id, repo, query, tree, gold })
    }
}

/// The name of a file or folder, without its extensions or the prefix of a suite of issues.
fn name_of(path: &Path) -> Result<String> {
    let unreadable = || format!("cannot read {}", path.display());
    let whole = fs::canonicalize(path).with_context(unreadable)?;
    let name = path.file_name().or(whole.file_name()).with_context(unreadable)?.to_string_lossy();
    let stem = name.split('.').find(|part| !part.is_empty()).unwrap_or_default();
    Ok(stem.strip_prefix(issues::PREFIX).unwrap_or(stem).to_owned())
}

fn names_for(name: &str) -> [String; 2] {
    [FILES_PREFIX, issues::PREFIX].map(|prefix| format!("{prefix}{name}"))
}
