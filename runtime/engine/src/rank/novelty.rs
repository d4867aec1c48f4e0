//! What an earlier run of the same job changes about the shares of the lines.
//!
//! Against a run that passed, a second, linear model takes the trees' shares and whether each line
//! and its neighbours are new. Few pairs of runs are labelled, so it has few weights. A run that
//! failed may have failed in the same way, so there new lines are only put before the others.

use squeeze_ruleset::{Class, features::AGAINST};

use super::features::{Row, Rows, same_block, same_stanza};
use crate::against::Earlier;
use crate::fit::normalise;
use crate::linear::{Features, relative, spread};

/// A line counts as at least this likely beside the likeliest, since the trees never saw it as new.
const FLOOR: f32 = 1e-4;
/// How much less a new neighbour counts with each line between.
const NEAR_DECAY: f32 = 0.7;
/// The same for the share of a line in the same stretch of new lines.
const STRETCH_DECAY: f32 = 0.85;
/// The most of the failure that the lines of a passing run hold together, however many they are.
const MOST_ROUTINE: f32 = 0.15;
/// Beside a failing run, new lines are raised until they hold this many times as much as the
/// others, by a factor within these bounds.
const NEW_FIRST: f32 = 2.0;
const RAISE: (f32, f32) = (3.0, 30.0);
/// What routine lines keep of their prior, and the prior that new lines divide among themselves.
const ROUTINE_PRIOR: f32 = 0.1;
const NEW_PRIOR: f32 = 4.0;

/// Which rows an earlier run lacks.
pub(crate) struct Novelty<'a> {
    earlier: &'a Earlier,
    is_new: Vec<bool>,
}

impl<'a> Novelty<'a> {
    pub fn of(rows: &Rows<'_>, earlier: &'a Earlier) -> Self {
        let is_new = |row: &Row<'_>| !earlier.has_line(row.line.template, row.text);
        Self { earlier, is_new: rows.rows.iter().map(is_new).collect() }
    }

    /// Whether the lines that both runs have may be the failure.
    pub fn may_share_failure(&self) -> bool {
        self.earlier.has_failed
    }

    /// Each row's share of the failure, given the `shares` that the trees see.
    pub fn shares(&self, rows: &Rows<'_>, shares: &[f32]) -> Vec<f32> {
        let is_fitted = rows.rules.weight(AGAINST, "new") != 0.0;
        if self.may_share_failure() || !is_fitted {
            let (new, old) = self.totals(rows, shares);
            let factor = (NEW_FIRST * old / new.max(f32::MIN_POSITIVE)).clamp(RAISE.0, RAISE.1);
            return self.with_new_times(rows, factor, shares.to_vec());
        }
        let mut odds = self.features(rows, shares).odds(rows.rules, AGAINST);
        normalise(&mut odds);
        let (new, old) = self.totals(rows, &odds);
        let lacking = if new > 0.0 { old / new * (1.0 / MOST_ROUTINE - 1.0) } else { 1.0 };
        self.with_new_times(rows, lacking.clamp(1.0, 1.0 / FLOOR), odds)
    }

    /// Moves the `prior` of each row towards the new ones. Totals and a runner's lines keep theirs.
    pub fn adjust_prior(&self, rows: &Rows<'_>, prior: &mut [f32]) {
        let new_rows = || rows.rows.iter().zip(&self.is_new).filter(|(_, is_new)| **is_new);
        let templates: f32 = new_rows().map(|(row, _)| 1.0 / row.alike as f32).sum();
        for ((row, &is_new), worth) in rows.rows.iter().zip(&self.is_new).zip(prior) {
            let frames_the_run = row.is_runner() || row.line.class == Some(Class::Summary);
            if is_new {
                *worth += NEW_PRIOR / (templates.max(NEW_PRIOR) * row.alike as f32);
            } else if !self.may_share_failure() && !frames_the_run {
                *worth *= ROUTINE_PRIOR;
            }
        }
    }

    /// What the second model knows of each row. `features::OF_PAIRS` has the names.
    pub fn features(&self, rows: &Rows<'_>, shares: &[f32]) -> Features {
        let shares = relative(shares.to_vec());
        let new: Vec<f32> = self.is_new.iter().map(|&is_new| f32::from(is_new)).collect();
        let mean = |values: &[f32], same: fn(&Row<'_>, &Row<'_>) -> bool| {
            let mut means = values.to_vec();
            rows.smooth(&mut means, same, 1.0);
            means
        };
        let logarithms = |values: Vec<f32>| values.into_iter().map(|share| (share + FLOOR).ln());
        let having = |has: &dyn Fn(&Row<'_>) -> bool| -> Vec<f32> {
            rows.rows.iter().map(|row| f32::from(has(row))).collect()
        };
        let (mut of_stretch, mut around) = (Vec::new(), Vec::new());
        for stretch in self.is_new.chunk_by(|&before, &after| before && after) {
            let shares = &shares[around.len()..][..stretch.len()];
            let mean = shares.iter().sum::<f32>() / shares.len() as f32;
            of_stretch.extend(std::iter::repeat_n(mean, shares.len()));
            around.extend(spread(shares, STRETCH_DECAY));
        }
        let per_neighbour = (1.0 - NEAR_DECAY) / (1.0 + NEAR_DECAY);

        let mut features = Features::default();
        features.add("failed step", having(&|row| row.step_failed));
        features.add("failing", having(&|row| row.is_failing()));
        features.add("frame", having(&|row| row.line.class == Some(Class::Frame)));
        features.add("new", new.iter().copied());
        features.add("new in block", mean(&new, same_block));
        features.add("new near", spread(&new, NEAR_DECAY).iter().map(|sum| sum * per_neighbour));
        features.add("new template", having(&|row| !self.earlier.has_template(row.line.template)));
        features.add("runner", having(&|row| row.is_runner()));
        features.add("share", logarithms(shares.clone()));
        features.add("share around", logarithms(around));
        features.add("share of block", logarithms(mean(&shares, same_block)));
        features.add("share of stanza", logarithms(mean(&shares, same_stanza)));
        features.add("share of stretch", logarithms(of_stretch));
        features
    }

    /// The sums of the new rows' shares and of the old ones'. That a step failed is no news.
    fn totals(&self, rows: &Rows<'_>, shares: &[f32]) -> (f32, f32) {
        let total = |wanted: bool| {
            let counts = |&at: &usize| self.is_new[at] == wanted && !rows.rows[at].is_runner();
            (0..shares.len()).filter(counts).map(|at| shares[at]).sum()
        };
        (total(true), total(false))
    }

    fn with_new_times(&self, rows: &Rows<'_>, factor: f32, mut shares: Vec<f32>) -> Vec<f32> {
        for ((row, &is_new), share) in rows.rows.iter().zip(&self.is_new).zip(&mut shares) {
            *share *= if is_new && !row.is_runner() { factor } else { 1.0 };
        }
        normalise(&mut shares);
        shares
    }
}
