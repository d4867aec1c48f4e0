//! Whether a repository's context shows the lines that an issue's fix changed.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use squeeze_repo::Repository;
use squeeze_repo::context::context;
use squeeze_ruleset::RuleSet;

use crate::issues::{BUDGET, Issue, NAME, Tree, Trees, read};
use crate::results::{CaseResult, Metric, Role, SUBJECT, SuiteResult};
use crate::systems::Windows;
use crate::upstream::is_unseen;

const FILE: Metric =
    Metric { name: "changed file shown", budget: Some(BUDGET), role: Role::Quality };
const LINES: Metric = Metric { name: "changed lines shown", ..FILE };

/// Why the suite in `path` cannot be scored without being asked for, if a tree is missing.
pub(super) fn lack(path: &Path) -> Result<Option<String>> {
    let (issues, trees) = (read(path)?, Trees::of(path));
    let mut missing = by_tree(&issues);
    missing.retain(|tree, _| trees.find(tree).is_none());
    let remedy = match missing.keys().any(|it| matches!(it, Tree::Commit(_))) {
        true => "run `squeeze corpora import` again",
        false => "name the suite to download them from the Python package index",
    };
    let count = missing.len();
    Ok((count > 0).then(|| format!("{NAME}, as it lacks {count} of its source trees: {remedy}")))
}

pub(super) fn score(path: &Path, rules: &RuleSet) -> Result<SuiteResult> {
    let (issues, trees) = (read(path)?, Trees::of(path));
    ensure!(!issues.is_empty(), "there is no case in {}", path.display());
    // Every download comes first, so that a failed one wastes no scoring.
    let groups = by_tree(&issues).into_iter().map(|(tree, issues)| Ok((trees.get(tree)?, issues)));
    let groups = groups.collect::<Result<Vec<_>>>()?;
    let progress = ProgressBar::new(issues.len() as u64)
        .with_style(ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}")?)
        .with_message(NAME)
        .with_finish(ProgressFinish::AndClear);
    let scored = groups.par_iter().with_max_len(1).map(|(root, issues)| {
        let (repository, windows) = (Repository::open(root, rules, None)?, Windows::of(root)?);
        let score = |issue: &&Issue| {
            let case = score_issue(issue, root, &repository, &windows, rules);
            progress.inc(1);
            case.with_context(|| format!("cannot score {}", issue.id))
        };
        issues.iter().map(score).collect::<Result<Vec<_>>>()
    });
    Ok(SuiteResult::new(NAME, scored.collect::<Result<Vec<_>>>()?.concat()))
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
    let mut case = CaseResult {
        id: issue.id.clone(),
        group: issue.repo.clone(),
        is_held_out: is_unseen(NAME, &issue.repo),
        ..CaseResult::default()
    };
    let excerpts = context(repository, rules, &issue.query, BUDGET)?.excerpts;
    let shown: Vec<_> = excerpts.iter().map(|it| (it.path.as_str(), it.start..=it.end)).collect();
    for (system, shown) in [(SUBJECT, shown), ("bm25", windows.best(&issue.query, BUDGET))] {
        let (has_file, lines) = issue.score(&shown);
        case.record(system, FILE, f64::from(has_file));
        case.record(system, LINES, lines);
    }
    Ok(case)
}
