//! Gradient boosting of trees that ask one question per level.
//!
//! The loss is the cross-entropy between a softmax over the lines of a case and the case's failure
//! spread evenly over its lines. A line's softmax is then the recall that showing it is expected
//! to gain, which is what the packer needs.

use std::ops::Range;

use super::examples::Example;
use super::random::Random;

const SEED: u64 = 1;
const TREES: usize = 480;
const DEPTH: usize = 5;
const LEARNING_RATE: f32 = 0.05;
/// Added to each leaf's second derivative, so that a leaf of few cases moves little.
const DAMPING: f32 = 3.0;
/// Each question is the best among a random one in this many of the features.
const FEATURE_SAMPLING: usize = 8;

/// Feature values are below this.
const BINS: usize = 64;

/// A tree: its questions as (feature, threshold), and its leaves in thousandths.
pub(super) struct Tree {
    pub questions: Vec<(usize, u8)>,
    pub leaves: Vec<i16>,
}

/// The first and second derivative of the loss, summed over some rows.
#[derive(Clone, Copy, Default)]
struct Slope {
    gradient: f32,
    hessian: f32,
}

impl Slope {
    fn add(&mut self, other: Self) {
        self.gradient += other.gradient;
        self.hessian += other.hessian;
    }

    fn gain(self) -> f32 {
        self.gradient * self.gradient / (self.hessian + DAMPING)
    }
}

/// The rows of many cases, column by column.
struct Table {
    columns: Vec<Vec<u8>>,
    targets: Vec<f32>,
    weights: Vec<f32>,
    /// Per case: its rows, and its weight.
    cases: Vec<(Range<usize>, f32)>,
}

impl Table {
    fn of(examples: &[&Example]) -> Self {
        let joined = |feature: usize| {
            examples.iter().flat_map(|example| &example.columns[feature]).copied().collect()
        };
        let mut end = 0;
        let rows_of = |example: &&Example| {
            end += example.targets.len();
            // Cases of one group are alike, so many of them count for little more than a few.
            let alike = examples.iter().filter(|other| other.group == example.group).count();
            (
                end - example.targets.len()..end,
                example.weight * (8.0 / alike as f32).sqrt().min(2.0),
            )
        };
        Self {
            columns: (0..examples[0].columns.len()).map(joined).collect(),
            targets: examples.iter().flat_map(|example| &example.targets).copied().collect(),
            weights: examples.iter().flat_map(|example| &example.weights).copied().collect(),
            cases: examples.iter().map(rows_of).collect(),
        }
    }

    fn slopes(&self, scores: &[f32]) -> Vec<Slope> {
        let mut slopes = Vec::with_capacity(scores.len());
        for (rows, weight) in &self.cases {
            let best = scores[rows.clone()].iter().copied().fold(f32::MIN, f32::max);
            let odds: Vec<f32> =
                rows.clone().map(|at| self.weights[at] * (scores[at] - best).exp()).collect();
            let total: f32 = odds.iter().sum();
            slopes.extend(rows.clone().zip(odds).map(|(at, odds)| Slope {
                gradient: weight * (odds / total - self.targets[at]),
                hessian: weight * (odds / total + self.targets[at]) / 2.0,
            }));
        }
        slopes
    }
}

/// Fits trees to at least one example. The same examples give the same trees.
pub(super) fn boost(examples: &[&Example]) -> Vec<Tree> {
    let table = Table::of(examples);
    let mut random = Random::new(SEED);
    let mut scores = vec![0.0; table.targets.len()];
    let grow = |_| {
        let slopes = table.slopes(&scores);
        let (rows, sampled) = sample(&table, &slopes, &mut random);
        let mut leaf_of = vec![0_u8; scores.len()];
        let mut questions = Vec::new();
        for level in 0..DEPTH {
            let leaves: Vec<u8> = rows.iter().map(|&at| leaf_of[at]).collect();
            let features = (0..table.columns.len()).filter(|_| random.below(FEATURE_SAMPLING) == 0);
            let best = features.map(|feature| {
                let values = rows.iter().map(|&at| table.columns[feature][at]);
                let (gain, threshold) = best_threshold(values, &leaves, &sampled, 1 << level);
                (gain, feature, threshold)
            });
            let (_, feature, threshold) =
                best.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            for (leaf, &value) in leaf_of.iter_mut().zip(&table.columns[feature]) {
                *leaf = *leaf << 1 | u8::from(value > threshold);
            }
            questions.push((feature, threshold));
        }
        let mut sums = vec![Slope::default(); 1 << DEPTH];
        leaf_of.iter().zip(slopes).for_each(|(&leaf, slope)| sums[usize::from(leaf)].add(slope));
        let step = |sum: &Slope| {
            (-1000.0 * LEARNING_RATE * sum.gradient / (sum.hessian + DAMPING)).round() as i16
        };
        let leaves: Vec<i16> = sums.iter().map(step).collect();
        for (score, leaf) in scores.iter_mut().zip(leaf_of) {
            *score += f32::from(leaves[usize::from(leaf)]) / 1000.0;
        }
        Tree { questions, leaves }
    };
    (0..TREES).map(grow).collect()
}

/// The rows that choose a tree's questions: from half of the cases, and the steeper the likelier.
fn sample(table: &Table, slopes: &[Slope], random: &mut Random) -> (Vec<usize>, Vec<Slope>) {
    const ALWAYS: f32 = 0.02;
    let mut sampled = (Vec::new(), Vec::new());
    for (rows, _) in &table.cases {
        if table.cases.len() > 20 && random.below(2) == 0 {
            continue;
        }
        for at in rows.clone() {
            let Slope { gradient, hessian } = slopes[at];
            let chance = (hessian / ALWAYS).min(1.0);
            if (random.below(1 << 20) as f32) < chance * (1 << 20) as f32 {
                sampled.0.push(at);
                sampled.1.push(Slope { gradient: gradient / chance, hessian: hessian / chance });
            }
        }
    }
    sampled
}

/// The gain of the best threshold on one feature, when every leaf is split by it.
fn best_threshold(
    values: impl Iterator<Item = u8>,
    leaves: &[u8],
    slopes: &[Slope],
    leaf_count: usize,
) -> (f32, u8) {
    let mut histograms = vec![[Slope::default(); BINS]; leaf_count];
    for ((value, &leaf), &slope) in values.zip(leaves).zip(slopes) {
        histograms[usize::from(leaf)][usize::from(value) % BINS].add(slope);
    }
    let mut gains = [0.0_f32; BINS];
    for histogram in &histograms {
        let (mut all, mut below) = (Slope::default(), Slope::default());
        histogram.iter().for_each(|&slope| all.add(slope));
        for (gain, &slope) in gains.iter_mut().zip(histogram) {
            below.add(slope);
            let above = Slope {
                gradient: all.gradient - below.gradient,
                hessian: all.hessian - below.hessian,
            };
            *gain += below.gain() + above.gain();
        }
    }
    gains
        .into_iter()
        .zip(0..BINS as u8)
        .rev()
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap_or_default()
}
