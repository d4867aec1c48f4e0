//! Making `swe-files` and `swe-issues` from SWE-bench's own instances.

mod git;
mod patch;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::corpus::{FILES, each_record};
use crate::issues::{self, Tree, is_plain_path};
use crate::progress;
use crate::upstream::write_records;
use git::Exporter;

const SUITES: [&str; 2] = [FILES, issues::NAME];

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
    pub name: &'static str,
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
        mut skipped: impl FnMut(anyhow::Error),
    ) -> Result<Vec<Imported>> {
        let paths = SUITES.map(|name| self.free_path(name));
        let paths = paths.into_iter().collect::<Result<Vec<_>>>()?;
        let instances: Vec<_> = each_record::<Instance>(file)?.collect::<Result<_>>()?;
        let mut exporter = Exporter::new(self.repositories, self.out)?;
        let unwritable = |path: &Path| format!("cannot write {}", path.display());
        fs::create_dir_all(self.out).with_context(|| unwritable(self.out))?;

        let progress = progress::bar("import", instances.len());
        let (mut files, mut issues, mut ids) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (number, instance) in progress.wrap_iter(instances.into_iter()) {
            let cases = instance.and_then(|instance| {
                let id = instance.instance_id.escape_debug().to_string();
                ensure!(!ids.contains(&id), "`{id}` is used twice");
                let cases = instance.cases(&mut exporter).context(id.clone())?;
                ids.insert(id);
                Ok(cases)
            });
            match cases.with_context(|| format!("{}:{number}", file.display())) {
                Ok((of_files, issue)) => {
                    files.extend(of_files);
                    issues.push(issue);
                }
                Err(error) => progress.suspend(|| skipped(error)),
            }
        }
        ensure!(!issues.is_empty(), "no instance of {} could be imported", file.display());

        let suites = SUITES.into_iter().zip(paths).zip([files, issues]);
        let written = suites.map(|((name, path), records)| {
            write_records(&records, self.out, &path).with_context(|| unwritable(&path))?;
            Ok(Imported { name, path, cases: records.len() })
        });
        written.collect()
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
    /// A case of `swe-files` for each changed file, and the case of `swe-issues`.
    fn cases(&self, exporter: &mut Exporter<'_>) -> Result<(Vec<Value>, Value)> {
        let Self { instance_id: id, repo, problem_statement: query, .. } = self;
        ensure!(!query.trim().is_empty(), "its `problem_statement` is empty");
        let (tree, changes) = (Tree::commit(&self.base_commit)?, patch::changes(&self.patch)?);
        ensure!(!changes.is_empty(), "its `patch` changes no line of an existing file");
        let folder = exporter.export(repo, &tree)?;
        let (mut files, mut gold) = (Vec::new(), BTreeMap::new());
        for change in &changes {
            let path = &change.path;
            let is_there = is_plain_path(path) && folder.join(path).is_file();
            ensure!(is_there, "the commit has no file {path:?}");
            let text = String::from_utf8_lossy(&fs::read(folder.join(path))?).into_owned();
            let lines = change.gold(&text)?;
            ensure!(!lines.is_empty(), "its `patch` changes no line of {path:?}");
            ensure!(gold.insert(path, lines.clone()).is_none(), "its `patch` has {path:?} twice");
            let id = if changes.len() == 1 { id.clone() } else { format!("{id}:{path}") };
            let command = format!("cat {}", shlex::try_quote(path)?);
            files.push(json!({
                "id": id, "group": repo, "command": command, "query": query, "text": text, "gold": lines,
            }));
        }
        let commit = tree.hash();
        Ok((files, json!({"id": id, "repo": repo, "commit": commit, "query": query, "gold": gold})))
    }
}
