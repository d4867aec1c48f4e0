//! Fitting one weight per feature, so that a softmax over each case's rows finds its labelled ones.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use squeeze_engine::query::Features;

/// The penalty on the square of each weight, beside a loss that is summed over the cases.
const PENALTY: f32 = 3.0;
const STEPS: usize = 400;
const STEP_SIZE: f32 = 0.05;
const MOMENTUM: f32 = 0.9;
/// About how many unlabelled rows of a case are kept, each standing for those that are not.
const SAMPLED: usize = 300;

/// The sampled rows of one case.
pub(super) struct Choice {
    names: Vec<String>,
    rows: Vec<Row>,
    /// What the case counts in the loss.
    pub weight: f32,
}

struct Row {
    values: Vec<f32>,
    /// Its share of the labelled rows.
    target: f32,
    /// How many rows it stands for.
    stands_for: f32,
}

impl Choice {
    /// A choice among `rows`, each with whether it is labelled; `None` if none is.
    pub fn new(features: &Features, rows: &[(usize, bool)]) -> Option<Self> {
        let labelled = rows.iter().filter(|it| it.1).count();
        let one_in = rows.len().div_ceil(SAMPLED);
        let kept = rows.iter().enumerate().filter(|(at, row)| row.1 || at % one_in == 0);
        let rows = kept.map(|(_, &(row, is_labelled))| Row {
            values: features.columns.iter().map(|it| it.1[row]).collect(),
            target: f32::from(is_labelled) / labelled as f32,
            stands_for: if is_labelled { 1.0 } else { one_in as f32 },
        });
        let names = features.columns.iter().map(|it| it.0.clone()).collect();
        (labelled > 0).then(|| Self { names, rows: rows.collect(), weight: 1.0 })
    }

    fn add_gradient(&self, weights: &[f32], gradient: &mut [f32]) {
        let sum = |row: &Row| row.values.iter().zip(weights).map(|it| it.0 * it.1).sum::<f32>();
        let odds: Vec<f32> = self.rows.iter().map(|row| row.stands_for * sum(row).exp()).collect();
        let total: f32 = odds.iter().sum();
        for (row, odds) in self.rows.iter().zip(odds) {
            let error = self.weight * (odds / total - row.target);
            gradient.iter_mut().zip(&row.values).for_each(|(slope, value)| *slope += error * value);
        }
    }
}

/// Adds the table `[weights.GROUP]` to a rule file, fitted on `choices`.
pub(super) fn write_weights(file: &mut String, group: &str, choices: &[&Choice]) -> Result<()> {
    writeln!(file, "\n[weights.{group}]")?;
    for (name, weight) in fit(choices) {
        writeln!(file, "{name:?} = {weight:.2}")?;
    }
    Ok(())
}

/// The weights, by Adam with a falling step. The loss is convex, so there is one best answer.
fn fit(choices: &[&Choice]) -> BTreeMap<String, f32> {
    let names = choices.first().map_or(&[][..], |it| &it.names);
    let mut weights = vec![0.0_f32; names.len()];
    let mut moments = vec![(0.0_f32, 0.0_f32); names.len()];
    for step in 1..=STEPS {
        let mut gradient: Vec<f32> = weights.iter().map(|it| PENALTY * it).collect();
        choices.iter().for_each(|choice| choice.add_gradient(&weights, &mut gradient));
        let size = STEP_SIZE * (1.0 - step as f32 / STEPS as f32);
        for ((weight, (mean, square)), slope) in weights.iter_mut().zip(&mut moments).zip(gradient)
        {
            *mean += (1.0 - MOMENTUM) * (slope - *mean);
            *square += (slope * slope - *square) / step.min(50) as f32;
            *weight -= size * *mean / (square.sqrt() + 1e-6);
        }
    }
    names.iter().cloned().zip(weights).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_feature_that_tells_the_labelled_rows_gets_weight() {
        let choices = (0..40).map(|case| {
            let mut features = Features::default();
            features.add("telling", (0..10).map(|row| f32::from(row == case % 10)));
            features.add("idle", (0..10).map(|row| f32::from(row % 2 == 0)));
            let rows = Vec::from_iter((0..10).map(|row| (row, row == case % 10)));
            Choice::new(&features, &rows).unwrap()
        });
        let weights = fit(&Vec::from_iter(&Vec::from_iter(choices)));
        assert!(weights["telling"] > 2.0 && weights["idle"].abs() < 0.05, "{weights:?}");
    }
}
