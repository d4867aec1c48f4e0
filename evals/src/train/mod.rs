//! Fitting the ranking weights to labelled cases, and checking them on cases that they never saw.

mod boost;
pub mod chat;
mod examples;
mod linear;
mod offers;
mod pairs;
pub mod passages;
mod random;
mod relevance;
mod validate;

use std::collections::HashSet;
use std::fmt::Write;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use squeeze_engine::{Engine, MemoryStore};
use squeeze_ruleset::{RuleSet, features::AGAINST};

use crate::corpus::{Case, fold_of};
use examples::Example;
pub use relevance::Relevance;
pub use validate::{Validation, cross_validate};

/// How many parts the groups are divided into, to score each by a fit on the others.
const FOLDS: usize = 5;

/// Loads a rule file over the rules in force.
pub type WithWeights<'a> = &'a (dyn Fn(String) -> Result<RuleSet> + Sync);

/// Labelled cases as the ranker sees them under some rules.
pub struct Training<'a> {
    features: Vec<String>,
    examples: Vec<Example>,
    /// The cases that have a passing run.
    pairs: Vec<&'a Case>,
}

impl<'a> Training<'a> {
    /// Reads the cases with `rules`. A log that comes both with and without a passing run counts once.
    pub fn new(rules: &RuleSet, cases: &[&'a Case]) -> Result<Self> {
        let store = MemoryStore::new(0);
        let engine = Engine::new(rules, &store);
        let (pairs, mut logs): (Vec<&Case>, Vec<&Case>) =
            cases.iter().partition(|case| case.passing.is_some());
        let unpaired: HashSet<&str> = logs.iter().map(|&case| case.text.as_str()).collect();
        logs.extend(pairs.iter().filter(|case| !unpaired.contains(case.text.as_str())));
        let examples: Result<Vec<_>> =
            logs.par_iter().map(|case| Example::of(&engine, case)).collect();
        Ok(Self {
            features: engine.feature_names(),
            examples: examples?.into_iter().flatten().collect(),
            pairs,
        })
    }

    /// Fits weights to the groups that `uses` accepts, and gives them as a rule file. `data` says
    /// what they were fitted on.
    pub fn fit(
        &self,
        uses: &(dyn Fn(&str) -> bool + Sync),
        data: &str,
        with_weights: WithWeights<'_>,
    ) -> Result<String> {
        let pairs: Vec<&Case> =
            self.pairs.iter().copied().filter(|case| uses(&case.group)).collect();
        let mut file = self.fit_trees(uses, data)?;
        // The weights for `--against` must learn how far to trust the trees on a log that they never
        // saw, so each pair is scored by trees made without its fold, if there are other groups.
        let choices_of = |fold: usize| {
            let is_in = |group: &str| fold_of(group, FOLDS) == fold;
            let pairs: Vec<&Case> =
                pairs.iter().copied().filter(|case| is_in(&case.group)).collect();
            if pairs.is_empty() {
                return Ok(Vec::new());
            }
            let trees = self.fit_trees(&|group| uses(group) && !is_in(group), data);
            pairs::choices(&with_weights(trees.unwrap_or_else(|_| file.clone()))?, &pairs)
        };
        let choices: Vec<_> = (0..FOLDS).into_par_iter().map(choices_of).collect::<Result<_>>()?;
        let choices: Vec<_> = choices.iter().flatten().collect();
        if !choices.is_empty() {
            linear::write_weights(&mut file, AGAINST, &choices)?;
        }
        Ok(file)
    }

    fn fit_trees(&self, uses: &dyn Fn(&str) -> bool, data: &str) -> Result<String> {
        let examples: Vec<&Example> =
            self.examples.iter().filter(|example| uses(&example.group)).collect();
        ensure!(!examples.is_empty(), "there is no labelled case to fit on");
        let about =
            format!("Ranks lines under a budget. Fitted on {} cases of {data}.", examples.len());
        let mut file = format!(
            "# Written by `squeeze train`.\nkind = \"weights\"\nid = \"ranker\"\nabout = {}\n\n[ranker]\ntrees = [\n",
            serde_json::to_string(&about)?
        );
        for tree in boost::boost(&examples) {
            let named =
                tree.questions.iter().map(|&(feature, above)| (&self.features[feature], above));
            let above = serde_json::to_string(&named.collect::<Vec<_>>())?;
            writeln!(
                file,
                "{{ above = {above}, leaves = {} }},",
                serde_json::to_string(&tree.leaves)?
            )?;
        }
        Ok(file + "]\n")
    }
}
