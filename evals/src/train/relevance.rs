//! Fitting the weights that rank source for a query, to issues and the lines that fixed them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use squeeze_engine::count_tokens;
use squeeze_engine::query::{Query, Terms};
use squeeze_repo::context::{file_features, source};
use squeeze_repo::{Repository, Role};
use squeeze_ruleset::RuleSet;

use super::linear::{Choice, write_weights};
use super::{Validation, WithWeights};
use crate::corpus::{Case, Suite};
use crate::issues::{self, Issue, Trees};
use crate::metrics::{AT_A_TENTH, a_tenth_of, key, lines_shown};
use crate::systems::{Request, run_squeeze};

/// Few repositories have most of the issues, so more folds would be nearly empty.
const FOLDS: usize = 3;

/// Issues with their trees, to fit on.
pub struct Relevance<'a> {
    rules: &'a RuleSet,
    /// Where the trees' indexes are kept between the passes over them.
    state: &'a Path,
    /// Each issue is with the name of its suite.
    by_tree: BTreeMap<PathBuf, Vec<(&'a str, Issue)>>,
}

impl<'a> Relevance<'a> {
    /// It has no issues yet.
    pub fn new(rules: &'a RuleSet, state: &'a Path) -> Self {
        Self { rules, state, by_tree: BTreeMap::new() }
    }

    /// Takes the `issues` of a suite, and downloads the trees that are missing.
    pub fn add(&mut self, suite: &'a str, issues: Vec<Issue>, trees: &Trees) -> Result<()> {
        for issue in issues {
            self.by_tree.entry(trees.get(&issue.tree)?).or_default().push((suite, issue));
        }
        Ok(())
    }

    /// Whether it has no issue.
    pub fn is_empty(&self) -> bool {
        self.by_tree.is_empty()
    }

    /// The weights for the repositories that `uses` accepts, as a rule file.
    pub fn fit(
        &self,
        uses: &(dyn Fn(&str) -> bool + Sync),
        with_weights: WithWeights<'_>,
    ) -> Result<String> {
        let lines = self.each(uses, |repository, issue| self.line_choices(repository, issue))?;
        let suites = Vec::from_iter(BTreeSet::from_iter(lines.iter().map(|(suite, _)| *suite)));
        let (count, suites) = (lines.len(), suites.join(", "));
        let about = format!("Ranks source for a query. Fitted on {count} cases of {suites}.");
        let mut file = format!(
            "# Written by `squeeze train`.\nkind = \"weights\"\nid = \"relevance\"\nabout = {about:?}\n"
        );
        write_group(&mut file, "lines", lines.iter().flat_map(|(_, choices)| choices).collect())?;

        // A file is judged by its lines too, so those weights come first.
        let rules = with_weights(file.clone())?;
        let files = self.each(uses, |repository, issue| {
            let (ids, features) = file_features(repository, &rules, &issue.query)?;
            // The other roles have fixed factors.
            let files = ids.iter().map(|&id| &repository.files()[id]).enumerate();
            let rows = files.filter(|(_, file)| file.role == Role::Source);
            let rows = rows.map(|(row, file)| (row, issue.gold.contains_key(&file.path)));
            Ok(Choice::new(&features, &rows.collect::<Vec<_>>()))
        })?;
        write_group(&mut file, "files", files.iter().flat_map(|(_, choice)| choice).collect())?;
        Ok(file)
    }

    /// Scores the issues, and the files of `suites`, with weights fitted on other repositories.
    pub fn cross_validate(
        &self,
        suites: &[Suite],
        with_weights: WithWeights<'_>,
    ) -> Result<Validation> {
        let (folds, mut validation) = (self.folds(), Validation::new());
        ensure!(folds.len() > 1, "cross-validation needs the issues of two repositories or more");
        for fold in 0..FOLDS.min(folds.len()) {
            let is_scored = |repo: &str| folds.get(repo).copied().unwrap_or(0) == fold;
            let rules = with_weights(self.fit(&|repo| !is_scored(repo), with_weights)?)?;
            let mut record = |suite: &str, metric, id: &str, score| {
                validation
                    .entry((suite.to_owned(), metric))
                    .or_default()
                    .push((id.to_owned(), score));
            };
            let scores = self.each(&is_scored, |repository, issue| {
                Ok((issue.id.clone(), issue.score_context(repository, &rules)?))
            })?;
            for (suite, (id, scores)) in scores {
                for (metric, score) in issues::METRICS.into_iter().zip(scores) {
                    record(suite, metric.name, &id, score);
                }
            }
            for suite in suites {
                let cases = suite.cases.par_iter().filter(|case| is_scored(&case.group));
                let scores = cases.map(|case| Ok((case, recall_at_a_tenth(&rules, case)?)));
                for (case, score) in scores.collect::<Result<Vec<_>>>()? {
                    if let Some(score) = score {
                        record(&suite.name, AT_A_TENTH.name, &case.id, score);
                    }
                }
            }
        }
        Ok(validation)
    }

    /// Each repository's fold. The largest go first, each to the fold that has least so far.
    fn folds(&self) -> BTreeMap<&str, usize> {
        let mut sizes = BTreeMap::<&str, usize>::new();
        self.by_tree
            .values()
            .flatten()
            .for_each(|(_, issue)| *sizes.entry(&issue.repo).or_default() += 1);
        let mut sizes = Vec::from_iter(sizes);
        sizes.sort_by_key(|&(_, size)| usize::MAX - size);
        let mut totals = [0; FOLDS];
        let place = |(repo, size)| {
            let fold = (0..FOLDS).min_by_key(|&fold| totals[fold]).unwrap_or(0);
            totals[fold] += size;
            (repo, fold)
        };
        sizes.into_iter().map(place).collect()
    }

    /// What `work` gives for each issue that `uses` accepts, with the name of its suite.
    fn each<T: Send>(
        &self,
        uses: &(dyn Fn(&str) -> bool + Sync),
        work: impl Fn(&Repository<'_>, &Issue) -> Result<T> + Sync,
    ) -> Result<Vec<(&'a str, T)>> {
        let of_tree = |(root, issues): (&PathBuf, &Vec<(&'a str, Issue)>)| {
            let issues = Vec::from_iter(issues.iter().filter(|(_, issue)| uses(&issue.repo)));
            if issues.is_empty() {
                return Ok(Vec::new());
            }
            let repository = Repository::open(root, self.rules, Some(self.state))?;
            let of_issue = |(suite, issue): &(&'a str, Issue)| {
                Ok((*suite, work(&repository, issue).with_context(|| format!("in {}", issue.id))?))
            };
            issues.into_par_iter().map(of_issue).collect()
        };
        let results: Result<Vec<Vec<_>>> = self.by_tree.iter().map(of_tree).collect();
        Ok(results?.into_iter().flatten().collect())
    }

    /// For each changed file, the choice among its lines.
    fn line_choices(&self, repository: &Repository<'_>, issue: &Issue) -> Result<Vec<Choice>> {
        let (query, mut choices) = (Query::new(self.rules, &issue.query), Vec::<Choice>::new());
        for (path, changed) in &issue.gold {
            let Some(file) = repository.find(path) else { continue };
            let text = repository.read(file)?;
            let source = source(repository, file, &text);
            let is_changed = |at: usize| {
                changed.iter().any(|range| range.contains(&(at + 1)))
                    && !key(source.lines[at]).is_empty()
            };
            let rows = (0..source.lines.len()).filter(|&at| !source.is_blank(at));
            let rows: Vec<_> = rows.map(|at| (at, is_changed(at))).collect();
            choices.extend(Choice::new(&source.features(&query, &mut Terms::default()), &rows));
        }
        // An issue counts once, however many files its fix changed.
        let share = 1.0 / choices.len() as f32;
        choices.iter_mut().for_each(|choice| choice.weight = share);
        Ok(choices)
    }
}

fn write_group(file: &mut String, group: &str, choices: Vec<&Choice>) -> Result<()> {
    ensure!(!choices.is_empty(), "no issue has changed {group} that the ranking sees");
    write_weights(file, group, &choices)
}

fn recall_at_a_tenth(rules: &RuleSet, case: &Case) -> Result<Option<f64>> {
    let budget = a_tenth_of(count_tokens(case.text.as_bytes()));
    let output = run_squeeze(rules, case, Request { budget, query: case.query.as_deref() })?;
    Ok(lines_shown(case, &output))
}
