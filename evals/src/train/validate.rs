//! Cross-validation by group.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rayon::prelude::*;
use squeeze_engine::Budget;
use squeeze_ruleset::RuleSet;

use super::{FOLDS, Training, WithWeights};
use crate::corpus::{Case, Suite, fold_of};
use crate::metrics::{exceptions_kept, line_score, recall, tests_named};
use crate::suites::FAILURE_QUERY;
use crate::systems::{Request, run_against, run_squeeze};

/// Per suite and metric: each case's id and score.
pub type Validation = BTreeMap<(String, &'static str), Vec<(String, f64)>>;

/// Scores each case of `suites` with weights that were fitted without its fold of groups.
/// `with_weights` loads a rule file over the rules that `training` was made with.
pub fn cross_validate(
    training: &Training<'_>,
    suites: &[Suite],
    with_weights: WithWeights<'_>,
) -> Result<Validation> {
    let fit = |fold| {
        with_weights(training.fit(
            &|group| fold_of(group, FOLDS) != fold,
            "other folds",
            with_weights,
        )?)
    };
    let folds: Vec<RuleSet> = (0..FOLDS)
        .into_par_iter()
        .map(fit)
        .collect::<Result<_>>()
        .context("cross-validation needs labelled cases of several groups")?;
    let mut validation = Validation::new();
    for suite in suites {
        let scored = suite.cases.par_iter().map(|it| score(&folds[fold_of(&it.group, FOLDS)], it));
        for (case, scores) in suite.cases.iter().zip(scored.collect::<Result<Vec<_>>>()?) {
            for (metric, score) in scores {
                let scores = validation.entry((suite.name.clone(), metric)).or_default();
                scores.extend(score.map(|score| (case.id.clone(), score)));
            }
        }
    }
    Ok(validation)
}

fn score(rules: &RuleSet, case: &Case) -> Result<Vec<(&'static str, Option<f64>)>> {
    let shrink = |budget, query| run_squeeze(rules, case, Request { budget, query });
    let small = shrink(Budget::Tokens(1000), None)?;
    if case.gold.is_empty() {
        return Ok(vec![
            ("tests named at 1,000", tests_named(case, &small)),
            ("exceptions kept at 1,000", exceptions_kept(case, &small)),
        ]);
    }
    let at_1000 = recall(case, &small);
    let query = Some(case.query.as_deref().unwrap_or(FAILURE_QUERY));
    let f1 = |answer: String| at_1000.map(|_| line_score(case, &answer).f1);
    let mut scores = vec![
        ("recall at 1,000", at_1000),
        ("recall at 2,000", recall(case, &shrink(Budget::Tokens(2000), None)?)),
        ("F1 with the query", f1(shrink(Budget::ByKind, query)?)),
    ];
    let against = |budget, query| run_against(rules, case, Request { budget, query });
    let small = against(Budget::Tokens(1000), None)?;
    scores.extend(small.map(|small| ("against: recall at 1,000", recall(case, &small))));
    scores.extend(against(Budget::ByKind, query)?.map(|answer| ("against: F1", f1(answer))));
    Ok(scores)
}
