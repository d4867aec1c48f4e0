//! Issues with the lines that their fixes changed, and the source trees that they are about.

mod files;
mod release;
mod tree;
mod trees;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use squeeze_repo::Repository;
use squeeze_repo::context::context;
use squeeze_ruleset::RuleSet;

pub(crate) use files::{create_file, is_plain_path};
pub use tree::Tree;
pub use trees::Trees;

use crate::corpus::{Ids, read_records};
use crate::results::{Metric, Role};

/// The name of the suite, and of its file.
pub const NAME: &str = "swe-issues";

/// The same for failing runs of planted bugs, as `evals/planted/plant.py` writes them.
pub const PLANTED: &str = "planted-bugs";

/// How the names of further suites of issues start, such as `issues-multilingual`.
pub const PREFIX: &str = "issues-";

/// Whether the suite of this name has issues, each about a whole tree.
pub fn is_suite(name: &str) -> bool {
    name == NAME || name == PLANTED || name.starts_with(PREFIX)
}

/// The tokens of context within which an issue is scored.
pub const BUDGET: usize = 4000;

/// The two parts of [`Issue::score`].
pub(crate) const METRICS: [Metric; 2] = [
    Metric { name: "changed file shown", budget: Some(BUDGET), role: Role::Quality },
    Metric { name: "changed lines shown", budget: Some(BUDGET), role: Role::Quality },
];

/// An issue, and what its fix changed.
#[derive(Clone, Debug)]
pub struct Issue {
    /// Its name within its file.
    pub id: String,
    /// Its repository, which is its group.
    pub repo: String,
    /// Its text.
    pub query: String,
    /// Per file, by its path in the tree: the changed lines, counting from 1.
    pub gold: BTreeMap<String, Vec<RangeInclusive<usize>>>,
    /// The source before the fix. [`Trees::get`] gives its folder.
    pub tree: Tree,
}

#[derive(Deserialize)]
struct Record {
    id: String,
    repo: String,
    query: String,
    gold: BTreeMap<String, Vec<[usize; 2]>>,
    release: Option<String>,
    sha256: Option<String>,
    #[serde(alias = "base_commit")]
    commit: Option<String>,
}

/// Reads a `.jsonl` or `.jsonl.zst` file of issues.
pub fn read(path: &Path) -> Result<Vec<Issue>> {
    let mut ids = Ids::default();
    read_records(path, |record: Record, _| {
        let Record { id, repo, query, .. } = record;
        ids.add(&id)?;
        let tree = match (record.release, record.sha256, record.commit) {
            (Some(release), Some(sha256), None) => Tree::release(&release, &sha256)?,
            (None, None, Some(commit)) => Tree::commit(&commit)?,
            _ => bail!("an issue needs the fields `release` and `sha256`, or else `commit`"),
        };
        let mut gold = BTreeMap::new();
        for (path, spans) in record.gold {
            ensure!(is_plain_path(&path), "field `gold`: {path:?} is not a path in a tree");
            let are_ranges = spans.iter().all(|&[first, last]| 1 <= first && first <= last);
            ensure!(are_ranges && !spans.is_empty(), "field `gold`: {path} has no valid ranges");
            gold.insert(path, spans.into_iter().map(|[first, last]| first..=last).collect());
        }
        ensure!(!gold.is_empty(), "field `gold`: it is empty");
        Ok(Issue { id, repo, query, gold, tree })
    })
}

impl Issue {
    /// The score of what `squeeze context` shows for it.
    pub(crate) fn score_context(
        &self,
        repository: &Repository<'_>,
        rules: &RuleSet,
    ) -> Result<[f64; 2]> {
        let excerpts = context(repository, rules, &self.query, BUDGET)?.excerpts;
        let shown =
            excerpts.iter().map(|excerpt| (excerpt.path.as_str(), excerpt.start..=excerpt.end));
        Ok(self.score(&shown.collect::<Vec<_>>()))
    }

    /// 1 if a gold file is among the runs of lines that are `shown`, and the share of gold lines
    /// that are.
    pub fn score(&self, shown: &[(&str, RangeInclusive<usize>)]) -> [f64; 2] {
        let (mut found, mut all) = (0.0, 0.0);
        for (path, ranges) in &self.gold {
            let runs = shown.iter().filter(|(shown_path, _)| shown_path == path);
            let lines: BTreeSet<usize> = runs.flat_map(|(_, run)| run.clone()).collect();
            for range in ranges {
                found += lines.range(range.clone()).count() as f64;
                all += (range.end() - range.start() + 1) as f64;
            }
        }
        [f64::from(shown.iter().any(|&(path, _)| self.gold.contains_key(path))), found / all]
    }
}
