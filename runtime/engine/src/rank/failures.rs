//! What the lines of failures are worth by their cause.
//!
//! Each cause's example comes first: its name, message and place, and then its body. The names of
//! the other tests come next, and only then a second report of any cause.

use rustc_hash::{FxHashMap, FxHashSet};
use squeeze_ruleset::{Class, RuleSet};

use crate::against::Earlier;
use crate::failures::{Account, Failures, Status};
use crate::read::{Line, Page, causes::CROWD};

/// What a marker and a header add to a line, in bytes.
const OVERHEAD: usize = 20;

// The worth of 1,000 bytes, where all that the trees find adds up to about 1.
const TOTALS: f32 = 20.0;
const NAME: f32 = 6.0;
const MESSAGE: f32 = 5.0;
const DETAIL: f32 = 3.0;
const OTHER_NAME: f32 = 3.0;
const BODY: f32 = 1.0;
const OTHER_MESSAGE: f32 = 2.5;
const LONG_BODY: f32 = 0.3;
/// Whatever the trees say, a line that is no error or total stays below a message and a place.
const MAX_PLAIN: f32 = 1.5;
/// No more than this is left to a second report of a cause, or to a frame in a library.
const REPEAT: f32 = 0.1;

/// What the example of a cause that the earlier run had keeps of its worth, beside a new one.
const SAME: f32 = 0.25;
/// The same for one whose message differs from an earlier cause's in values alone.
const ALIKE: f32 = 0.7;
/// How many lines of an example are its body before they count as a long one.
const BODY_LINES: usize = 24;
/// After this many causes, or other names, each is worth less than the last.
const FEW: f32 = 12.0;
/// Of the reports with the very same message, only this many are shown, whatever is left.
const MAX_COPIES: usize = 3;
/// How many closing totals outrank the failures.
const LAST_TOTALS: usize = 3;
/// What all this counts in a CI job, whose failed tests may not be why it failed. There
/// it counts only for a crowd of failures, since the trees do better with a few.
const IN_JOB: f32 = 0.03;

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
        // The lines that are nearest to the name, the message or the place say most.
        let anchors = [
            example.name_lines.first(),
            example.message_lines.first(),
            example.place_lines.first(),
        ];
        let distance = |number: &u64| anchors.iter().flatten().map(|at| at.abs_diff(*number)).min();
        let reach = 2 * BODY_LINES as u64;
        let near = anchors.iter().flatten().flat_map(|&&at| at.saturating_sub(reach)..=at + reach);
        let mut body: Vec<u64> =
            near.filter(|number| example.lines.contains(number)).filter(is_own).collect();
        body.sort_unstable_by_key(|number| (distance(number), *number));
        body.dedup();
        self.raise(body.iter().copied(), LONG_BODY * fading);
        self.raise(body.into_iter().take(BODY_LINES), BODY * fading);
        self.raise(
            example.place_lines.iter().copied().chain(example.raised_line),
            BODY * fading * 1.5,
        );
        let details = example.message_lines.iter().chain(example.place_lines.first());
        self.raise(details.copied(), DETAIL * fading);
        self.raise(example.message_lines.first().copied(), MESSAGE * fading);
        self.raise(example.name_lines.iter().copied(), NAME * fading.sqrt());
    }

    /// One of each sort of error that is part of no failure, such as a crash after the last test.
    fn raise_other_errors(&mut self, causes: &[Vec<Account>]) {
        let mut is_told = vec![false; self.page.lines.len()];
        for account in causes.iter().flatten() {
            let reports = account.copies.iter().chain([&account.lines]).flat_map(Clone::clone);
            let numbers = reports.chain(account.mentions.iter().copied());
            numbers
                .filter_map(|number| self.page.index_of(number))
                .for_each(|at| is_told[at] = true);
        }
        let (page, mut sorts) = (self.page, FxHashSet::default());
        for (line, is_told) in page.lines.iter().zip(is_told) {
            if !is_told
                && line.class == Some(Class::Error)
                && !line.is_stub
                && sorts.insert(line.template)
            {
                let density = if line.claim.is_some() { MESSAGE } else { BODY };
                self.raise([line.number], density * fading(4 * sorts.len()).powi(2));
            }
        }
    }

    /// The names of a cause's other failures, and the messages that differ from the example's.
    fn raise_others(&mut self, cause: &[Account], weight: f32) {
        let mut sorts = FxHashMap::<u64, usize>::default();
        cause.iter().for_each(|account| *sorts.entry(account.wording.loose).or_default() += 1);
        let mut messages = FxHashSet::from_iter([cause[0].wording.exact]);
        for (index, other) in cause[1..].iter().enumerate() {
            // Names in a list need no marker between them.
            let name = other.mentions.last().map_or(other.name_lines.clone(), |&last| vec![last]);
            let share =
                if other.test.is_some() { fading(index) } else { fading(index).powi(2) / 2.0 };
            self.raise(name, OTHER_NAME * share * weight.sqrt() * fading(cause.len() / 4));
            if messages.insert(other.wording.exact) {
                let is_odd = sorts[&other.wording.loose] == 1 && sorts.len() <= CROWD;
                let share = if is_odd { 2.0 } else { fading(4 * messages.len()).powi(2) };
                self.raise(other.message_lines.first().copied(), OTHER_MESSAGE * share * weight);
            }
        }
    }
}

fn fading(index: usize) -> f32 {
    (FEW / (index as f32 + 1.0)).min(1.0).sqrt()
}

/// The failures that `page` reports, by cause.
pub(super) fn by_cause(rules: &RuleSet, page: &Page<'_>) -> Vec<Vec<Account>> {
    let mut failures = Failures::new(rules);
    failures.add_page(page);
    failures.by_cause()
}

/// Adjusts `values`, the worth of each line of `page`, to its `causes`.
pub(super) fn put_causes_first(
    causes: &[Vec<Account>],
    page: &Page<'_>,
    against: Option<&Earlier>,
    is_job: bool,
    values: &mut [f32],
) {
    if causes.iter().map(Vec::len).sum::<usize>() <= if is_job { CROWD } else { 0 } {
        return;
    }
    let mut worths = Worths { page, values, scale: if is_job { IN_JOB } else { 1.0 } };
    if !is_job {
        let is_plain =
            |line: &&Line<'_>| !matches!(line.class, Some(Class::Error | Class::Summary));
        worths.cap(page.lines.iter().filter(is_plain).map(|line| line.number), MAX_PLAIN);
        causes.iter().for_each(|cause| lower_repeats(&mut worths, cause));
    }
    for (cause, weight) in weighed(causes, against) {
        worths.raise_example(&cause[0], weight);
        worths.raise_others(cause, weight);
    }
    if !is_job {
        worths.raise_other_errors(causes);
    }
    let lines = page.lines.iter().rev().filter(|line| line.claim.is_some());
    let totals = lines.filter(|line| line.class == Some(Class::Summary)).take(LAST_TOTALS);
    let mut totals: Vec<u64> = totals.map(|line| line.number).collect();
    // Where totals follow the first error, those before it closed an earlier stage, such as the build.
    let first_error = page.lines.iter().find(|line| line.class == Some(Class::Error));
    if let Some(error) = first_error.filter(|error| totals.first() > Some(&error.number)) {
        totals.retain(|&number| number > error.number);
    }
    worths.raise(totals, TOTALS);
}

/// Each cause with its weight. What is new comes first, and each sort of message before any comes
/// twice.
fn weighed<'a>(causes: &'a [Vec<Account>], against: Option<&Earlier>) -> Vec<(&'a [Account], f32)> {
    let is_same =
        |cause: &[Account]| against.is_some_and(|run| Status::of(cause, run) == Status::Same);
    let has_new = !causes.iter().all(|cause| is_same(cause));
    let mut sorts = FxHashMap::<u64, usize>::default();
    causes.iter().for_each(|cause| *sorts.entry(cause[0].wording.loose).or_default() += 1);
    let mut seen = FxHashSet::default();
    let weigh = |cause: &'a Vec<Account>| {
        let (news, sort) =
            (if has_new && is_same(cause) { SAME } else { 1.0 }, cause[0].wording.loose);
        let rarity = if seen.insert(sort) { 1.0 } else { ALIKE * fading(sorts[&sort]).powi(2) };
        (cause.as_slice(), news * rarity)
    };
    let mut weighed: Vec<_> = causes.iter().map(weigh).collect();
    weighed.sort_by(|a, b| b.1.total_cmp(&a.1));
    weighed.iter_mut().enumerate().for_each(|(index, (_, weight))| *weight *= fading(index));
    weighed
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
