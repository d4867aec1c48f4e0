//! Whether a repository's context shows the lines that an issue's fix changed.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use squeeze_repo::Repository;
use squeeze_ruleset::RuleSet;

use crate::issues::{BUDGET, Issue, METRICS, NAME, Tree, Trees, read};
use crate::progress;
use crate::results::{CaseResult, SUBJECT, SuiteResult};
use crate::systems::Windows;
use crate::upstream::is_unseen;

/// Why the suite in `path` cannot be scored without being asked for, if a tree is missing.
pub(super) fn lack(name: &str, path: &Path) -> Result<Option<String>> {
    let (issues, trees) = (read(path)?, Trees::of(path));
    let mut missing = by_tree(&issues);
    missing.retain(|tree, _| trees.find(tree).is_none());
    let remedy = match missing.keys().any(|it| matches!(it, Tree::Commit(_))) {
        true => "`squeeze corpora import` exports them",
        false => "name the suite to download them from the Python package index",
    };
    let count = missing.len();
    Ok((count > 0).then(|| format!("{name}, as it lacks {count} of its source trees: {remedy}")))
}

pub(super) fn score(name: &str, path: &Path, rules: &RuleSet) -> Result<SuiteResult> {
    let (issues, trees) = (read(path)?, Trees::of(path));
    ensure!(!issues.is_empty(), "there is no case in {}", path.display());
    // Every download comes first, so that a failed one wastes no scoring.
    let groups = by_tree(&issues).into_iter().map(|(tree, issues)| Ok((trees.get(tree)?, issues)));
    let groups = groups.collect::<Result<Vec<_>>>()?;
    let progress = progress::bar(name, issues.len());
    let scored = groups.par_iter().with_max_len(1).map(|(root, issues)| {
        let (repository, windows) = (Repository::open(root, rules, None)?, Windows::of(root)?);
        let score = |issue: &&Issue| {
            let case = score_issue(issue, root, &repository, &windows, rules);
            progress.inc(1);
            case.with_context(|| format!("cannot score {}", issue.id))
        };
        issues.iter().map(score).collect::<Result<Vec<_>>>()
    });
    Ok(SuiteResult::new(name, scored.collect::<Result<Vec<_>>>()?.concat()))
}

fn by_tree(issues: &[Issue]) -> BTreeMap<&Tree, Vec<&Issue>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    issues.iter().for_each(|issue| groups.entry(&issue.tree).or_default().push(issue));
    groups
}

fn score_issue(
    issue: &Issue,
    root: &Path,
    repository: &Repository<'_>,
    windows: &Windows,
    rules: &RuleSet,
) -> Result<CaseResult> {
    for path in issue.gold.keys() {
        ensure!(root.join(path).is_file(), "{} has no file {path}", root.display());
    }
    let mut case = CaseResult::new(&issue.id, &issue.repo, is_unseen(NAME, &issue.repo));
    for (system, scores) in [
        (SUBJECT, issue.score_context(repository, rules)?),
        ("bm25", issue.score(&windows.best(&issue.query, BUDGET))),
    ] {
        for (metric, score) in METRICS.into_iter().zip(scores) {
            case.record(system, metric, score);
        }
    }
    Ok(case)
}
