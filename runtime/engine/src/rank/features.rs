//! What the ranker knows about a line. Every feature is a byte, most on a logarithmic scale.
//!
//! A *trait* is something that a line has or lacks: a rule's class, a signal, a colour. Each gives
//! five features, so a new signal in the rules is five new features with no change here.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use squeeze_ruleset::{Class, Effect, RuleSet, Signals, features};

use super::words::words;
use crate::parallel;
use crate::read::{Line, Page};

/// The value of a distance to something that is not there.
const NEVER: u8 = 63;
/// How many lines on each side `near` counts.
const NEAR: usize = 6;

type Has = fn(&Row<'_>) -> bool;

const TRAITS: [(&str, Has); 17] = [
    ("failing", |row| row.is_failing()),
    ("not-failing", |row| !row.is_failing()),
    ("unclassed", |row| row.line.class.is_none()),
    ("failure-start", |row| {
        row.is_error()
            && row.line.claim.is_some_and(|it| matches!(it.pattern.effect, Effect::Open(_)))
    }),
    ("red", |row| row.line.colours.red),
    ("yellow", |row| row.line.colours.yellow),
    ("green", |row| row.line.colours.green),
    ("bold", |row| row.line.colours.bold),
    ("any-error", |row| row.is_error()),
    ("rare-error", |row| row.is_error() && row.alike <= 2),
    ("error-of-failed-step", |row| row.is_error() && row.step_failed),
    ("rare", |row| row.alike == 1),
    ("common", |row| row.alike > 15),
    ("after-blank", |row| row.after_blank),
    ("after-noise", |row| row.after_noise),
    ("margin", |row| row.line.indent == 0),
    ("repeat", |row| row.line.repeats),
];

type Measure = fn(&Rows<'_>) -> Vec<u8>;

const MEASURES: [(&str, Measure); 29] = [
    ("from-start", |rows| rows.each(|at, _| at)),
    ("from-end", |rows| rows.each(|at, _| rows.len() - 1 - at)),
    ("place", |rows| (0..rows.len()).map(|at| (at * 50 / rows.len()) as u8).collect()),
    ("lines", |rows| rows.each(|_, _| rows.len())),
    ("length", |rows| rows.each(|_, row| row.text.len())),
    ("indent", |rows| rows.each(|_, row| usize::from(row.line.indent))),
    ("piece", |rows| {
        rows.each(|_, row| usize::from(!row.line.starts) * 2 + usize::from(!row.line.ends))
    }),
    ("letters", |rows| rows.share(u8::is_ascii_alphabetic)),
    ("digits", |rows| rows.share(u8::is_ascii_digit)),
    ("spaces", |rows| rows.share(u8::is_ascii_whitespace)),
    ("alike", |rows| rows.each(|_, row| row.alike)),
    ("alike-earlier", |rows| rows.earlier(|row| row.line.template)),
    ("same-earlier", |rows| rows.earlier(|row| row.line.hash)),
    ("same-later", |rows| rows.later(|row| row.line.hash)),
    ("opening-earlier", |rows| rows.earlier(Row::opening)),
    ("opening-later", |rows| rows.later(Row::opening)),
    ("opening-run", |rows| rows.over_runs(|a, b| a.opening() == b.opening(), |run| run.len())),
    ("paragraph-lines", |rows| rows.over_runs(same_paragraph, |run| run.len())),
    ("paragraph-errors", |rows| rows.over_runs(same_paragraph, errors)),
    ("stanza-lines", |rows| rows.over_runs(same_stanza, |run| run.len())),
    ("stanza-errors", |rows| rows.over_runs(same_stanza, errors)),
    ("block-lines", |rows| rows.over_runs(same_block, |run| run.len())),
    ("block-errors", |rows| rows.over_runs(same_block, errors)),
    ("failing-run", |rows| {
        rows.over_runs(|a, b| a.is_failing() && b.is_failing(), |run| run.len())
    }),
    ("step-lines", |rows| rows.over_runs(same_step, |run| run.len())),
    ("step-errors", |rows| rows.over_runs(same_step, errors)),
    ("step-failed", |rows| rows.each(|_, row| usize::from(row.step_failed))),
    ("rare-words", |rows| rows.echoes().iter().map(|it| scale(it.0)).collect()),
    ("error-words", |rows| rows.echoes().iter().map(|it| scale(it.1)).collect()),
];

/// A line that the ranker scores: not blank, and not noise.
pub(crate) struct Row<'a> {
    /// Its index in the page.
    pub at: usize,
    pub line: &'a Line<'a>,
    pub text: &'a [u8],
    /// Its line's, which are asked about so often that they should be at hand.
    signals: Signals,
    after_blank: bool,
    after_noise: bool,
    /// How many rows have its template.
    pub alike: usize,
    /// Whether the next thing that a CI runner says is that the step failed.
    pub step_failed: bool,
}

impl Row<'_> {
    fn is_error(&self) -> bool {
        self.line.class == Some(Class::Error)
    }

    /// Whether a CI runner wrote it.
    pub fn is_runner(&self) -> bool {
        self.line.class.is_some_and(Class::is_runner)
    }

    /// Whether a rule takes it for part of a failure.
    pub fn is_failing(&self) -> bool {
        self.line.claim.is_some()
            && matches!(self.line.class, Some(Class::Error | Class::Failure | Class::Frame))
    }

    /// A hash of how the line starts, with all digits alike.
    fn opening(&self) -> u64 {
        let start = self.text.trim_ascii_start().iter().take(7);
        start.fold(0, |hash, &byte| {
            hash << 8 | u64::from(if byte.is_ascii_digit() { b'0' } else { byte })
        })
    }
}

fn same_paragraph(_: &Row<'_>, next: &Row<'_>) -> bool {
    !next.after_blank && !next.after_noise
}

/// A stanza is a line at the margin and the indented lines under it.
pub(super) fn same_stanza(_: &Row<'_>, next: &Row<'_>) -> bool {
    next.line.indent > 0
}

pub(super) fn same_block(row: &Row<'_>, next: &Row<'_>) -> bool {
    let block = |row: &Row<'_>| row.line.claim.map_or(0, |claim| claim.block);
    block(row) != 0 && block(row) == block(next)
}

fn same_step(row: &Row<'_>, next: &Row<'_>) -> bool {
    row.line.class != Some(Class::Verdict) && next.line.class != Some(Class::Step)
}

fn errors(run: &[Row<'_>]) -> usize {
    run.iter().filter(|row| row.is_error()).count()
}

/// Exact up to 7, then three steps for each doubling.
fn scale(count: usize) -> u8 {
    if count < 8 {
        return count as u8;
    }
    let doublings = count.ilog2() as usize - 3;
    (8 + 3 * doublings + ((count >> doublings) - 8) * 3 / 8).min(usize::from(NEVER) - 1) as u8
}

/// The rows of a page.
pub(crate) struct Rows<'a> {
    pub rules: &'a RuleSet,
    pub rows: Vec<Row<'a>>,
    echoes: OnceLock<Vec<(usize, usize)>>,
}

impl<'a> Rows<'a> {
    pub fn of(rules: &'a RuleSet, page: &'a Page<'a>) -> Self {
        let (mut rows, mut alike) = (Vec::new(), FxHashMap::<u64, usize>::default());
        let (mut after_blank, mut after_noise) = (false, false);
        for (at, line) in page.lines.iter().enumerate() {
            if line.blank {
                after_blank = true;
            } else if line.is_stub || (line.dropped.is_some() && !line.repeats) {
                after_noise = true;
            } else {
                *alike.entry(line.template).or_default() += 1;
                let text = page.text_of(line);
                rows.push(Row {
                    at,
                    line,
                    text,
                    signals: line.signals,
                    after_blank,
                    after_noise,
                    alike: 0,
                    step_failed: false,
                });
                (after_blank, after_noise) = (false, false);
            }
        }
        for step in rows.chunk_by_mut(same_step) {
            let failed = step[step.len() - 1].line.class == Some(Class::Verdict);
            for row in step {
                (row.alike, row.step_failed) = (alike[&row.line.template], failed);
            }
        }
        Self { rules, rows, echoes: OnceLock::new() }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Moves each of the rows' `values` towards the mean of its neighbours in the same run.
    pub fn smooth(&self, values: &mut [f32], same: fn(&Row<'_>, &Row<'_>) -> bool, weight: f32) {
        let mut at = 0;
        for run in self.rows.chunk_by(same) {
            let values = &mut values[at..at + run.len()];
            at += run.len();
            let mean = values.iter().sum::<f32>() / run.len() as f32;
            values.iter_mut().for_each(|value| *value += weight * (mean - *value));
        }
    }

    /// The name of every feature that these rules give.
    pub fn feature_names(rules: &RuleSet) -> Vec<String> {
        features::of_ranker(rules.signals().iter().map(|signal| signal.name.as_str()))
    }

    /// Each feature's value for each row. A trait that the rules lack is one that no line has.
    pub fn columns(&self, features: &[String]) -> Vec<Vec<u8>> {
        let names = features.iter().filter_map(|feature| Some(feature.split_once(' ')?.1));
        let names = Vec::from_iter(FxHashSet::from_iter(names));
        let traits = parallel::map(self.len(), &names, |name| self.having(name));
        let traits = FxHashMap::from_iter(names.into_iter().zip(traits));
        let ramp: Vec<u8> = (0..self.len()).map(scale).collect();
        parallel::map(self.len(), features, |feature| match feature.split_once(' ') {
            Some((how, name)) => column_of_trait(how, &traits[name], &ramp),
            None => {
                let measure = MEASURES.iter().find(|(name, _)| name == feature);
                measure.map_or_else(|| vec![0; self.len()], |(_, measure)| measure(self))
            }
        })
    }

    /// The indices of the rows that have a trait.
    fn having(&self, name: &str) -> Vec<usize> {
        if let Some(signal) = name.strip_prefix("signal:") {
            let bit = self.rules.signals().iter().position(|known| known.name == signal);
            let mask = bit.map_or(0, |bit| 1 << bit);
            return self.indices(|row| row.signals & mask != 0);
        }
        if let Some(class) = name.strip_prefix("class:") {
            let class = features::CLASSES.into_iter().find(|known| known.name() == class);
            return self.indices(|row| row.line.claim.is_some() && row.line.class == class);
        }
        let has = TRAITS.iter().find(|(known, _)| *known == name);
        has.map_or_else(Vec::new, |(_, has)| self.indices(has))
    }

    fn indices(&self, has: impl Fn(&Row<'a>) -> bool) -> Vec<usize> {
        self.rows.iter().enumerate().filter(|(_, row)| has(row)).map(|(at, _)| at).collect()
    }

    fn each(&self, count: impl Fn(usize, &Row<'a>) -> usize) -> Vec<u8> {
        self.rows.iter().enumerate().map(|(at, row)| scale(count(at, row))).collect()
    }

    /// The share of a line's first bytes that are of some sort, in twentieths.
    fn share(&self, is: impl Fn(&u8) -> bool) -> Vec<u8> {
        let of = |text: &[u8]| text.iter().filter(|byte| is(byte)).count() * 20 / text.len().max(1);
        self.rows.iter().map(|row| of(&row.text[..row.text.len().min(80)]) as u8).collect()
    }

    fn earlier(&self, key: fn(&Row<'a>) -> u64) -> Vec<u8> {
        occurrences(self.rows.iter().map(key))
    }

    fn later(&self, key: fn(&Row<'a>) -> u64) -> Vec<u8> {
        occurrences(self.rows.iter().rev().map(key)).into_iter().rev().collect()
    }

    fn over_runs(
        &self,
        same: fn(&Row<'_>, &Row<'_>) -> bool,
        count: fn(&[Row<'_>]) -> usize,
    ) -> Vec<u8> {
        let runs = self.rows.chunk_by(same);
        runs.flat_map(|run| std::iter::repeat_n(scale(count(run)), run.len())).collect()
    }

    /// Per row: how many of its words are rare in the output, and how many of those also stand in
    /// another line that is an error. A failure's details echo the names in its summary.
    fn echoes(&self) -> &[(usize, usize)] {
        self.echoes.get_or_init(|| {
            let mut counts = FxHashMap::<u64, (usize, usize)>::default();
            let mut seen = FxHashSet::default();
            for row in self.rows.iter().filter(|row| seen.insert(row.line.template)) {
                for word in words(row.text) {
                    let (all, in_errors) = counts.entry(word).or_default();
                    *all += 1;
                    *in_errors += usize::from(row.is_error());
                }
            }
            let of = |row: &Row<'_>| {
                let rare = words(row.text).filter_map(|it| counts.get(&it)).filter(|it| it.0 <= 8);
                rare.fold((0, 0), |(rare, echoed), &(_, in_errors)| {
                    (rare + 1, echoed + usize::from(in_errors > usize::from(row.is_error())))
                })
            };
            self.rows.iter().map(of).collect()
        })
    }
}

fn occurrences(keys: impl Iterator<Item = u64>) -> Vec<u8> {
    let mut seen = FxHashMap::<u64, usize>::default();
    keys.map(|key| scale(*seen.entry(key).and_modify(|count| *count += 1).or_default())).collect()
}

/// A feature of the trait that the rows at `places` have. `ramp` has the scale of each row's index.
fn column_of_trait(how: &str, places: &[usize], ramp: &[u8]) -> Vec<u8> {
    let mirrored = |column: fn(&[usize], &[u8]) -> Vec<u8>| {
        let places: Vec<usize> = places.iter().rev().map(|at| ramp.len() - 1 - at).collect();
        let mut column = column(&places, ramp);
        column.reverse();
        column
    };
    match how {
        "since" => distances(places, ramp),
        "until" => mirrored(distances),
        "earlier" => counts(places, ramp),
        "later" => mirrored(counts),
        _ => densities(places, ramp.len()),
    }
}

fn distances(places: &[usize], ramp: &[u8]) -> Vec<u8> {
    let mut column = vec![NEVER; ramp.len()];
    for (&start, &end) in places.iter().zip(places.iter().skip(1).chain([&ramp.len()])) {
        column[start..end].copy_from_slice(&ramp[..end - start]);
    }
    column
}

fn counts(places: &[usize], ramp: &[u8]) -> Vec<u8> {
    let mut column = Vec::with_capacity(ramp.len());
    places.iter().zip(ramp).for_each(|(at, &before)| column.resize(at + 1, before));
    column.resize(ramp.len(), scale(places.len()));
    column
}

fn densities(places: &[usize], len: usize) -> Vec<u8> {
    let mut padded = vec![0; len + 2 * NEAR];
    for &at in places {
        padded[at..][..2 * NEAR + 1].iter_mut().for_each(|count| *count += 1);
    }
    padded[NEAR..NEAR + len].to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_features_that_weights_may_name_are_those_that_are_computed() {
        assert_eq!(MEASURES.map(|(name, _)| name), features::MEASURES);
        assert_eq!(TRAITS.map(|(name, _)| name), features::TRAITS);
    }

    #[test]
    fn a_trait_gives_distances_counts_and_densities() {
        let ramp: Vec<u8> = (0..9).map(scale).collect();
        let column = |how| column_of_trait(how, &[1, 3], &ramp);
        assert_eq!(column("since"), [NEVER, 0, 1, 0, 1, 2, 3, 4, 5]);
        assert_eq!(column("until")[..5], [1, 0, 1, 0, NEVER]);
        assert_eq!(column("earlier")[..5], [0, 0, 1, 1, 2]);
        assert_eq!(column("later")[..5], [2, 1, 1, 0, 0]);
        assert_eq!(column("near"), [2, 2, 2, 2, 2, 2, 2, 2, 1]);
    }
}
