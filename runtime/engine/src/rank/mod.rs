//! How much each line is worth when not all of them fit. `docs/architecture.md` gives the method.
//!
//! The trees see features, never text. A *trait* is a rule's class, a signal, a colour or a shape.
//! For each trait they see how far the line is from the last and the next line that has it, and how
//! many lines have it before, after and nearby. They also see the line's place, how common its
//! template is, the size of its block and its CI step, whether that step failed, and whether its
//! rare words recur in an error elsewhere. So a better rule gives better features, and a new signal
//! gives new ones once the weights are fitted again.
//!
//! A small worth by class, rarity and place is added, since a run may not have failed at all. It
//! counts six times as much outside a CI job. It keeps closing totals, the command of the failed
//! step, the name and location of every error, the first failure's body before the others', and the
//! one odd line among thousands alike.
//!
//! Of identical lines, one stands for all and takes their worth. Each distinct cause ranks above
//! the repeats of any.
//!
//! An earlier run of the job moves the shares to what is new, as `novelty.rs` describes.
//!
//! A query that asks only for the failure ("why did the build fail") keeps the lines whose share is
//! near that of a typical failure line, evened out over blocks. Failures that a tool reports in
//! a row with one of those keep their name, message and location too, up to 20 lines.

mod causes;
mod failures;
pub(crate) mod features;
pub(crate) mod novelty;
mod prior;
mod words;

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use squeeze_ruleset::{Class, Ranker, RuleSet};

use crate::against::Earlier;
use crate::fit::pack::{Item, normalise, pack_at_price};
use crate::parallel;
use crate::read::{Line, Page};
use features::{Row, Rows, same_block, same_stanza};
use novelty::Novelty;

// These were chosen by cross-validation, as `docs/evaluation.md` describes.

/// The fitted shares are raised to this power, since they are too sure of themselves on new logs.
const FLATTENING: f32 = 0.85;
/// What the prior counts beside them in a CI job, which is what they were mostly fitted on.
const PRIOR_IN_JOB: f32 = 0.025;
/// The same in other output, where an error is seldom a harmless one of some earlier step.
const PRIOR_ELSEWHERE: f32 = 0.15;
/// What a line keeps of its worth when an identical one stands for it.
const COPY_WORTH: f32 = 0.15;
/// A later copy stands for the others only if it is this many times likelier than the first.
const LATER_COPY: f32 = 1.5;
/// How far shares move towards the mean of their block and of their stanza, under a budget.
const BLOCK_SMOOTHING: f32 = 0.5;
const STANZA_SMOOTHING: f32 = 0.25;
/// The same for an answer, which should hold whole blocks and whole stanzas.
const ANSWER_BLOCK_SMOOTHING: f32 = 0.85;
const ANSWER_STANZA_SMOOTHING: f32 = 0.4;
/// Where an answer ends. The trees spread a failure too widely for one, and the model for a passing
/// run does not.
const CUT_ALONE: Cut = Cut { sharpening: 1.3, part: 0.3, gap: 2 };
const CUT_AGAINST: Cut = Cut { sharpening: 1.0, part: 0.5, gap: 1 };
/// How many error lines of one report an answer is completed with.
const MAX_SIBLING_ERRORS: usize = 20;

/// How the lines of an answer are told from the others.
struct Cut {
    /// The shares are raised to this power.
    sharpening: f32,
    /// A line is in if its share is then above this part of a typical failure line's.
    part: f32,
    /// What a gap costs, where every line costs 2.
    gap: u32,
}

/// What the fitted trees make of a page. They run once, and only if asked.
pub(crate) struct Ranking<'a> {
    rules: &'a RuleSet,
    page: &'a Page<'a>,
    against: Option<&'a Earlier>,
    scored: OnceCell<Scored<'a>>,
}

struct Scored<'a> {
    rows: Rows<'a>,
    /// Each row's share in the failure, judged by this run alone.
    alone: Vec<f32>,
    /// How the rows stand to the earlier run, and their shares in view of that.
    compared: Option<(Novelty<'a>, Vec<f32>)>,
}

impl<'a> Ranking<'a> {
    pub fn new(rules: &'a RuleSet, page: &'a Page<'a>, against: Option<&'a Earlier>) -> Self {
        Self { rules, page, against, scored: OnceCell::new() }
    }

    fn scored(&self) -> &Scored<'a> {
        self.scored.get_or_init(|| {
            let rows = Rows::of(self.rules, self.page);
            let alone = shares_alone(&rows);
            let compared = self.against.map(|earlier| {
                let novelty = Novelty::of(&rows, earlier);
                let shares = novelty.shares(&rows, &alone);
                (novelty, shares)
            });
            Scored { rows, alone, compared }
        })
    }

    /// The worth of each line; 0 for noise and blank lines.
    pub fn values(&self) -> Vec<f32> {
        let (rules, page) = (self.rules, self.page);
        let (by_cause, Scored { rows, alone, compared }) =
            parallel::both(page.lines.len(), || failures::by_cause(rules, page), || self.scored());
        let shares = compared.as_ref().map_or(alone, |(_, shares)| shares);
        let (mut values, mut prior) = (shares.clone(), prior::prior(rows));
        rows.smooth(&mut values, same_block, BLOCK_SMOOTHING);
        rows.smooth(&mut values, same_stanza, STANZA_SMOOTHING);
        pool_copies(rows, &mut values);
        if let Some((novelty, _)) = compared {
            novelty.adjust_prior(rows, &mut prior);
        }
        let is_job = rows.rows.iter().any(Row::is_runner);
        let weight = if is_job { PRIOR_IN_JOB } else { PRIOR_ELSEWHERE };
        for (value, prior) in values.iter_mut().zip(prior) {
            *value = value.powf(FLATTENING) + weight * prior;
        }
        let mut values = per_line(self.page, rows, &values);
        causes::put_distinct_first(self.page, is_job, &mut values);
        failures::put_causes_first(&by_cause, page, self.against, is_job, &mut values);
        values
    }

    /// The lines of the failure. That of an earlier run stays in the answer beside a new one.
    pub fn failure(&self) -> Vec<bool> {
        let Scored { rows, alone, compared } = self.scored();
        let likeliest = |shares, cut| self.likeliest(rows, shares, cut);
        let mut shown = match compared {
            None => likeliest(alone, CUT_ALONE),
            Some((novelty, shares)) if novelty.may_share_failure() => {
                let (shared, new) = (likeliest(alone, CUT_ALONE), likeliest(shares, CUT_ALONE));
                shared.into_iter().zip(new).map(|(shared, new)| shared || new).collect()
            }
            Some((_, shares)) => likeliest(shares, CUT_AGAINST),
        };
        add_sibling_errors(rows, &mut shown);
        shown
    }

    /// The lines with the largest `shares`, cut off where the expected F1 is best.
    fn likeliest(&self, rows: &Rows<'_>, shares: &[f32], cut: Cut) -> Vec<bool> {
        let mut shares: Vec<f32> = shares.iter().map(|share| share.powf(cut.sharpening)).collect();
        normalise(&mut shares);
        rows.smooth(&mut shares, same_block, ANSWER_BLOCK_SMOOTHING);
        rows.smooth(&mut shares, same_stanza, ANSWER_STANZA_SMOOTHING);
        let typical: f32 = shares.iter().map(|share| share * share).sum();
        // Every line costs the same here. Headers come with their lines.
        let item = |(line, value): (&Line<'_>, f32)| Item {
            value,
            cost: (!line.is_stub).then_some(if line.blank { 0 } else { 2 }),
            marker: cut.gap,
            depth: 0,
        };
        let values = per_line(self.page, rows, &shares);
        let items: Vec<Item> = self.page.lines.iter().zip(values).map(item).collect();
        let price = (typical * cut.part / 2.0).max(f32::MIN_POSITIVE);
        pack_at_price(&items, cut.gap, price)
    }
}

/// Each row's share in the failure, as the trees see it.
pub(crate) fn shares_alone(rows: &Rows<'_>) -> Vec<f32> {
    let ranker = rows.rules.ranker();
    let mut shares = ranker.map_or_else(|| prior::prior(rows), |ranker| odds(ranker, rows));
    normalise(&mut shares);
    shares
}

/// Where an answer has one of the failures that a tool reports in a row, it gets the name, message
/// and location of the others, so that it does not pass for all there is.
fn add_sibling_errors(rows: &Rows<'_>, shown: &mut [bool]) {
    let reporter = |row: &Row<'_>| row.line.claim.filter(|it| it.block != 0).map(|it| it.rule);
    for report in rows.rows.chunk_by(|a, b| reporter(a).is_some() && reporter(a) == reporter(b)) {
        let errors = report.iter().filter(|row| row.line.class == Some(Class::Error));
        if errors.clone().any(|row| shown[row.at]) {
            errors.take(MAX_SIBLING_ERRORS).for_each(|row| shown[row.at] = true);
        }
    }
}

/// How likely each row is to be part of the failure, relative to the likeliest.
fn odds(ranker: &Ranker, rows: &Rows<'_>) -> Vec<f32> {
    let columns = rows.columns(&ranker.features);
    let scores = parallel::map_batches(rows.len(), |batch| scores(ranker, &columns, batch));
    let best = scores.iter().copied().max().unwrap_or(0);
    scores.iter().map(|&score| ((score - best) as f32 / 1000.0).exp()).collect()
}

/// The sum of the trees' leaves for each of these `rows`.
fn scores(ranker: &Ranker, columns: &[Vec<u8>], rows: Range<usize>) -> Vec<i32> {
    let (mut scores, mut answers) = (vec![0_i32; rows.len()], vec![0_u8; rows.len()]);
    // Any byte is an index into this, so that none has to be checked.
    let mut by_answer = [0_i16; 256];
    let trees = ranker.questions.chunks(ranker.depth).zip(ranker.leaves.chunks(1 << ranker.depth));
    for (questions, leaves) in trees {
        answers.fill(0);
        for &(feature, threshold) in questions {
            let values = &columns[usize::from(feature)][rows.clone()];
            for (answer, &value) in answers.iter_mut().zip(values) {
                *answer = answer.wrapping_add(*answer).wrapping_add(u8::from(value > threshold));
            }
        }
        by_answer[..leaves.len()].copy_from_slice(leaves);
        for (score, &answer) in scores.iter_mut().zip(&answers) {
            *score += i32::from(by_answer[usize::from(answer)]);
        }
    }
    scores
}

/// The best of some identical lines stands for them all, so it gains what the others lose.
fn pool_copies(rows: &Rows<'_>, values: &mut [f32]) {
    let mut best = FxHashMap::<u64, usize>::default();
    for (at, row) in rows.rows.iter().enumerate() {
        let best = best.entry(row.line.hash).or_insert(at);
        *best = if values[at] > values[*best] * LATER_COPY { at } else { *best };
    }
    for (at, row) in rows.rows.iter().enumerate() {
        let best = best[&row.line.hash];
        if best != at {
            values[best] += values[at];
            values[at] *= COPY_WORTH;
        }
    }
}

fn per_line(page: &Page<'_>, rows: &Rows<'_>, values: &[f32]) -> Vec<f32> {
    let mut per_line = vec![0.0; page.lines.len()];
    rows.rows.iter().zip(values).for_each(|(row, &value)| per_line[row.at] = value);
    per_line
}
