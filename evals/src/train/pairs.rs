//! The cases that have a passing run, as choices for the weights of `--against`.

use anyhow::Result;
use rayon::prelude::*;
use squeeze_engine::{Earlier, Engine, MemoryStore};
use squeeze_ruleset::RuleSet;

use super::examples::{failure_lines, options_for};
use super::linear::Choice;
use crate::corpus::Case;

/// What the only case of a group counts. Those of a larger group count less, being alike.
const SOLE_CASE: f32 = 6.0;

/// The choice among the lines of each of `pairs`, as the trees of `rules` see them.
pub(super) fn choices(rules: &RuleSet, pairs: &[&Case]) -> Result<Vec<Choice>> {
    let store = MemoryStore::new(0);
    let engine = Engine::new(rules, &store);
    let choice = |case: &&Case| {
        let (options, failure) = (options_for(case), failure_lines(case));
        let passing = case.passing.as_deref().unwrap_or_default();
        let earlier = Earlier::read(rules, passing.as_bytes(), &options)?;
        let (lines, features) =
            engine.features_against(case.text.as_bytes(), &options, &earlier)?;
        let is_gold = lines.iter().map(|&number| failure.contains(&(number as usize)));
        let mut choice = Choice::new(&features, &is_gold.enumerate().collect::<Vec<_>>());
        if let Some(choice) = &mut choice {
            let alike = pairs.iter().filter(|other| other.group == case.group).count();
            choice.weight = SOLE_CASE / (alike as f32).sqrt();
        }
        Ok(choice)
    };
    let choices: Result<Vec<_>> = pairs.par_iter().map(choice).collect();
    Ok(choices?.into_iter().flatten().collect())
}
