//! Named numbers about each of some rows, and the score that fitted weights give them.

use squeeze_ruleset::RuleSet;

/// A table of features. Most lie between 0 and 1.
#[derive(Clone, Debug, Default)]
pub struct Features {
    /// Per feature, its name and its value in each row.
    pub columns: Vec<(String, Vec<f32>)>,
}

impl Features {
    /// Adds a feature.
    pub fn add(&mut self, name: impl Into<String>, values: impl IntoIterator<Item = f32>) {
        self.columns.push((name.into(), values.into_iter().collect()));
    }

    /// The values of a feature; none if there is no such feature.
    pub fn column(&self, name: &str) -> &[f32] {
        self.columns.iter().find(|column| column.0 == name).map_or(&[], |column| &column.1)
    }

    /// The highest value of a feature, or 0.
    pub fn highest(&self, name: &str) -> f32 {
        self.column(name).iter().copied().fold(0.0, f32::max)
    }

    /// Each row's odds under the rules' weights of this `group`: e to the weighted sum.
    pub fn odds(&self, rules: &RuleSet, group: &str) -> Vec<f32> {
        let mut sums = vec![0.0_f32; self.columns.first().map_or(0, |column| column.1.len())];
        for (name, values) in &self.columns {
            let weight = rules.weight(group, name);
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
        }
        // Whatever the weights, millions of these can be added up.
        sums.iter().map(|sum| sum.clamp(-60.0, 60.0).exp()).collect()
    }
}

/// Each value as a share of the highest.
pub fn relative(mut values: Vec<f32>) -> Vec<f32> {
    let highest = values.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    values.iter_mut().for_each(|value| *value /= highest);
    values
}

/// For each value, minus the logarithm of its place from the top. Equal values share the last.
pub fn place_scores(values: &[f32]) -> Vec<f32> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    values
        .iter()
        .map(|value| -(sorted.partition_point(|other| other >= value) as f32).ln())
        .collect()
}

/// Each value plus those of its neighbours, which count `decay` times less with every step.
pub(crate) fn spread(values: &[f32], decay: f32) -> Vec<f32> {
    let mut spread = values.to_vec();
    let (mut ahead, mut back) = (0.0_f32, 0.0_f32);
    for (at, mirrored) in (0..values.len()).zip((0..values.len()).rev()) {
        spread[at] += ahead;
        spread[mirrored] += back;
        // Numbers that fade for ever become subnormal, and slow.
        let faded = |sum: f32| if sum < 1e-9 { 0.0 } else { sum * decay };
        (ahead, back) = (faded(ahead + values[at]), faded(back + values[mirrored]));
    }
    spread
}
