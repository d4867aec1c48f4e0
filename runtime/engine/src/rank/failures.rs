//! What the lines of failures are worth by their cause.
//!
//! Each cause's example comes first: its name, message and place, and then its body. The names of
//! the other tests come next, and only then a second report of any cause.

use rustc_hash::FxHashSet;
use squeeze_ruleset::{Class, RuleSet};

use crate::against::Earlier;
use crate::failures::{Account, Failures, Status};
use crate::read::Page;

/// What a marker and a header add to a line, in bytes.
const OVERHEAD: usize = 20;

// The worth of 1,000 bytes, where all that the trees find adds up to about 1.
const TOTALS: f32 = 20.0;
const NAME: f32 = 6.0;
const MESSAGE: f32 = 5.0;
const DETAIL: f32 = 3.0;
const OTHER_NAME: f32 = 3.0;
const BODY: f32 = 1.0;
const OTHER_MESSAGE: f32 = 1.2;
const LONG_BODY: f32 = 0.3;
/// No more than this is left to a second report of a cause, or to a frame in a library.
const REPEAT: f32 = 0.1;

/// What the example of a cause that the earlier run had keeps of its worth, beside a new one.
const SAME: f32 = 0.25;
/// How many lines of an example are its body before they count as a long one.
const BODY_LINES: usize = 24;
/// After this many causes, or other names, each is worth less than the last.
const FEW: f32 = 12.0;
/// Of the reports with the very same message, only this many are shown, whatever is left.
const MAX_COPIES: usize = 3;
/// How many closing totals outrank the failures.
const LAST_TOTALS: usize = 3;
/// What all this counts in a CI job, whose failed tests may not be why it failed.
const IN_JOB: f32 = 0.1;

struct Worths<'a> {
    page: &'a Page<'a>,
    values: &'a mut [f32],
    scale: f32,
}

impl Worths<'_> {
    fn set(&mut self, number: u64, density: f32, choose: fn(f32, f32) -> f32) {
        let Some(at) = self.page.index_of(number) else { return };
        let line = &self.page.lines[at];
        // Noise and blank lines are worth nothing, and stay so.
        if line.dropped.is_none() && !line.blank {
            let worth = self.scale * density * (line.text.len() + OVERHEAD) as f32 / 1000.0;
            self.values[at] = choose(self.values[at], worth);
        }
    }

    fn raise(&mut self, numbers: impl IntoIterator<Item = u64>, density: f32) {
        numbers.into_iter().for_each(|number| self.set(number, density, f32::max));
    }

    fn cap(&mut self, numbers: impl IntoIterator<Item = u64>, density: f32) {
        numbers.into_iter().for_each(|number| self.set(number, density, f32::min));
    }

    fn raise_example(&mut self, example: &Account, fading: f32) {
        let is_own = |number: &u64| !example.library_lines.contains(number);
        self.raise(example.lines.clone().filter(is_own).take(4 * BODY_LINES), LONG_BODY * fading);
        // The lines that lead up to the message and the place say most.
        let told = example.message_lines.iter().chain(example.place_lines.first());
        let around = told.flat_map(|&number| number.saturating_sub(2)..=number + 2);
        let body = example.lines.clone().filter(is_own).take(BODY_LINES).chain(around);
        self.raise(
            body.filter(|number| example.lines.contains(number) && is_own(number)),
            BODY * fading,
        );
        self.raise(example.place_lines.iter().copied(), BODY * fading * 1.5);
        let details = example.message_lines.iter().chain(example.place_lines.first());
        self.raise(details.copied(), DETAIL * fading);
        self.raise(example.message_lines.first().copied(), MESSAGE * fading);
        self.raise(example.name_lines.iter().copied(), NAME * fading.sqrt());
    }
}

fn fading(index: usize) -> f32 {
    (FEW / (index as f32 + 1.0)).min(1.0).sqrt()
}

/// Adjusts `values`, the worth of each line, to the causes in `page`.
pub(super) fn put_causes_first(
    rules: &RuleSet,
    page: &Page<'_>,
    against: Option<&Earlier>,
    is_job: bool,
    values: &mut [f32],
) {
    let mut failures = Failures::new(rules);
    failures.add_page(page);
    let mut causes = failures.by_cause();
    if causes.is_empty() {
        return;
    }
    // Each sort of message comes once before any comes twice, and what is new before what is not.
    let is_same =
        |cause: &[Account]| against.is_some_and(|run| Status::of(cause, run) == Status::Same);
    let has_new = !causes.iter().all(|cause| is_same(cause));
    let mut seen = FxHashSet::default();
    let mut order: Vec<_> = causes
        .drain(..)
        .map(|cause| ((is_same(&cause), !seen.insert(cause[0].wording.loose)), cause))
        .collect();
    order.sort_by_key(|(key, _)| *key);
    causes.extend(order.into_iter().map(|(_, cause)| cause));
    let mut worths = Worths { page, values, scale: if is_job { IN_JOB } else { 1.0 } };
    if !is_job {
        causes.iter().for_each(|cause| lower_repeats(&mut worths, cause));
    }
    let mut others = 0;
    for (index, cause) in causes.iter().enumerate() {
        worths.raise_example(
            &cause[0],
            fading(index) * if has_new && is_same(cause) { SAME } else { 1.0 },
        );
        let mut messages = FxHashSet::from_iter([cause[0].wording.exact]);
        for other in &cause[1..] {
            // Names in a list need no marker between them.
            let name = other.mentions.last().map_or(other.name_lines.clone(), |&last| vec![last]);
            let weight =
                if other.test.is_some() { fading(others) } else { fading(others).powi(2) / 2.0 };
            worths.raise(name, OTHER_NAME * weight);
            if messages.insert(other.wording.exact) {
                let density = OTHER_MESSAGE * fading(messages.len() * 2).powi(2) * fading(index);
                worths.raise(other.message_lines.first().copied(), density);
            }
            others += 1;
        }
    }
    let lines = page.lines.iter().rev().filter(|line| line.claim.is_some());
    let totals = lines.filter(|line| line.class == Some(Class::Summary)).take(LAST_TOTALS);
    worths.raise(totals.map(|line| line.number), TOTALS);
}

fn lower_repeats(worths: &mut Worths<'_>, cause: &[Account]) {
    let mut copies = 0;
    for (index, account) in cause.iter().enumerate() {
        worths.cap(account.library_lines.iter().copied(), REPEAT);
        worths.cap(account.copies.iter().flat_map(Clone::clone), REPEAT / 2.0);
        worths.cap(account.mentions.iter().copied(), BODY / 2.0);
        copies += usize::from(account.wording.exact == cause[0].wording.exact);
        if index > 0 {
            let is_spent = copies > MAX_COPIES && account.wording.exact == cause[0].wording.exact;
            worths.cap(account.lines.clone(), if is_spent { 0.0 } else { REPEAT });
        }
    }
}
