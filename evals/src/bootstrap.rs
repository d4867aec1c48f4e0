//! Means with confidence intervals. Cases of one group are alike, so whole groups are resampled.

use std::collections::BTreeMap;

use serde::Serialize;

const RESAMPLES: usize = 1000;
const SEED: u64 = 1;

/// A mean over cases.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its 95% percentile interval; `None` if there is only one group to draw from.
    pub interval: Option<[f64; 2]>,
    /// How many cases it is over.
    pub cases: usize,
}

/// Estimates the mean of values, each given with its group. The same values always give the same
/// interval. `None` if there are none.
pub fn estimate<'a>(values: impl IntoIterator<Item = (&'a str, f64)>) -> Option<Estimate> {
    estimate_weighted(values.into_iter().map(|(group, value)| (group, value, 1)))
}

/// As [`estimate`], with a weight for each value.
pub fn estimate_weighted<'a>(
    values: impl IntoIterator<Item = (&'a str, f64, usize)>,
) -> Option<Estimate> {
    let (mut groups, mut cases) = (BTreeMap::<&str, (f64, usize)>::new(), 0);
    for (group, value, weight) in values.into_iter().filter(|it| it.2 > 0) {
        let (sum, weights) = groups.entry(group).or_default();
        *sum += value * weight as f64;
        *weights += weight;
        cases += 1;
    }
    let groups: Vec<(f64, usize)> = groups.into_values().collect();
    let interval = (groups.len() > 1).then(|| {
        let mut random = fastrand::Rng::with_seed(SEED);
        // Drawing a `usize` would give other numbers on a 32-bit target.
        let mut draw = || groups[random.u64(..groups.len() as u64) as usize];
        let mut means: Vec<f64> =
            (0..RESAMPLES).map(|_| pooled_mean(groups.iter().map(|_| draw()))).collect();
        means.sort_by(f64::total_cmp);
        [means[RESAMPLES / 40], means[RESAMPLES - 1 - RESAMPLES / 40]]
    });
    (cases > 0).then(|| Estimate { mean: pooled_mean(groups.into_iter()), interval, cases })
}

fn pooled_mean(groups: impl Iterator<Item = (f64, usize)>) -> f64 {
    let (sum, weights) = groups.fold((0.0, 0), |total, it| (total.0 + it.0, total.1 + it.1));
    sum / weights as f64
}
