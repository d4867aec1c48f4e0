//! The lines that answer a query, in anything but source. `docs/queries.md` gives the method.
//!
//! Names are split into words and stemmed, so "validate header" finds `validateHeaders`. A word
//! counts more the rarer it is, in general and in this output. It counts most in one line with the
//! query's other words, and less in a header above, in a stack frame, in a patch's context, as the
//! start of a longer word or as a synonym.
//!
//! A unit is relevant if it has about a quarter of what the query's subjects count; of a long
//! query, a few rare words suffice. The answer is the relevant units that score at least 0.8 of the
//! best.

mod absence;
mod by_values;
mod choice;
mod hits;
pub(crate) mod json;
mod question;
mod reread;
mod units;
mod values;
mod vocabulary;

use std::ops::Range;

use bstr::ByteSlice;
use squeeze_ruleset::{Class, Kind};

use crate::fit::normalise;
use crate::plan::Plan;
use crate::rank::Ranking;
use crate::read::{Page, unnumbered};
use crate::rerank::passage;
pub(crate) use absence::Absence;
use choice::{Evidence, sum};
pub(crate) use hits::Finder;
pub(crate) use question::Question;
use units::{Part, Units};
use values::Sheet;

/// A unit brings those under it, if they have no more than this many lines.
const MAX_EXTENT: usize = 150;
/// Under a budget: what a line is worth for its clues or for being an error, beside its unit's 1.
const TELLING: f32 = 3.0;
/// The same for the units that do not answer, at most, and for the failure of a log in all.
const OTHER_UNITS: f32 = 0.1;
const BACKGROUND: f32 = 0.05;
/// How many units that are no failure are shown beside the failure that "why" asks for.
const MAX_BESIDE_FAILURE: usize = 3;
/// So many lines tell whether a log is one of responses.
const SAMPLED_LINES: usize = 40;

/// What a page has to say to a question.
pub(crate) struct Answer {
    /// Per line, whether it is part of the answer.
    pub shown: Vec<bool>,
    /// Per line, its worth under a budget. They add up to about 1.
    pub values: Vec<f32>,
    /// Why no line is, if that is certain.
    pub absence: Option<Absence>,
}

/// What an answer was made from.
struct Grounds {
    /// How many units were chosen.
    units: usize,
    is_by_values: bool,
    /// Whether any of its lines has the look of a failure.
    has_failure: bool,
}

impl Answer {
    pub fn to(
        question: &Question<'_>,
        page: &Page<'_>,
        plan: &Plan,
        ranking: &Ranking<'_>,
    ) -> Self {
        let is_log = plan.kind == Kind::Log;
        // The trees know logs, which may look like anything, but not a command's table.
        let is_table = plan.kind == Kind::Listing && !plan.rules.is_empty();
        let failure = || Self { shown: ranking.failure(), values: ranking.values(), absence: None };
        let asks_for_any = question.asks_only_for_failure && !question.has("every");
        if !is_table && asks_for_any && !has_responses(question, page) {
            return failure();
        }
        let (mut answer, grounds) = Self::by_clues(&mut Finder::new(question), page, plan);
        // The words of "why did the deploy to staging fail" need not stand in the failure.
        let asks_why = question.failure.is_some() && question.has("cause") && !grounds.is_by_values;
        let lacks_failure = match plan.kind {
            Kind::Log | Kind::Prose => !grounds.has_failure,
            _ => is_table && answer.is_empty(),
        };
        if asks_why && lacks_failure {
            let mut failure = failure();
            if grounds.units <= MAX_BESIDE_FAILURE {
                failure.shown.iter_mut().zip(answer.shown).for_each(|(a, b)| *a |= b);
                failure.values.iter_mut().zip(answer.values).for_each(|(a, b)| *a += b);
            }
            return failure;
        }
        if is_log && !plan.answers_only {
            let background = ranking.values();
            let scale = BACKGROUND / background.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            answer.values.iter_mut().zip(background).for_each(|(a, b)| *a += scale * b);
        }
        answer
    }

    /// Whether nothing is relevant.
    pub fn is_empty(&self) -> bool {
        !self.shown.contains(&true)
    }

    /// Per line, whether it meets the question's conditions on values; `None` if it has none.
    pub fn by_values(finder: &mut Finder<'_>, page: &Page<'_>, plan: &Plan) -> Option<Vec<bool>> {
        let (answer, grounds) =
            finder.question.has_conditions().then(|| Self::by_clues(finder, page, plan))?;
        grounds.is_by_values.then_some(answer.shown)
    }

    /// The units that have the question's clues or meet its conditions.
    fn by_clues(finder: &mut Finder<'_>, page: &Page<'_>, plan: &Plan) -> (Self, Grounds) {
        let (found, question) = (Units::of(page, plan), finder.question);
        let hits = page.lines.iter().zip(&found.emphasis).map(|(line, emphasis)| {
            let mut hits = finder.hits(page.text_of(line), line.class, line.signals);
            hits.iter_mut().for_each(|hit| hit.1 *= emphasis);
            hits
        });
        let hits: Vec<_> = hits.collect();
        let evidence = found.units.iter().enumerate().map(|(at, unit)| {
            let has_children = found.units.get(at + 1).is_some_and(|next| next.parent == Some(at));
            let lines = unit.lines.clone().filter(|&row| !hits[row].is_empty());
            Evidence {
                parent: unit.parent,
                is_header: unit.part == Part::Header && has_children,
                is_legend: unit.part == Part::Legend,
                lines: lines.map(|row| hits[row].clone()).collect(),
            }
        });
        let text = |at: usize| {
            let header = found.headers(at).next().filter(|outer| outer.part == Part::Header);
            let lines = header
                .map(|unit| unit.lines.start)
                .into_iter()
                .chain(found.units[at].lines.clone());
            passage(lines.map(|row| page.text_of(&page.lines[row])))
        };
        let rows = found.units.iter().map(|unit| unit.lines.clone());
        let sheet = (question.has_conditions() || has_responses(question, page))
            .then(|| read_sheet(question, page, rows))
            .flatten();
        let choice = question.choose(evidence.collect(), sheet.as_ref(), &page.text, text);
        let is_by_values = choice.header_lines.is_some();
        let weights: Vec<f32> = hits.iter().map(|line| sum(line, &choice.weights)).collect();
        let heaviest = weights.iter().copied().fold(f32::MIN_POSITIVE, f32::max);

        let (mut shown, mut values) = (vec![false; hits.len()], vec![0.0_f32; hits.len()]);
        for (unit, score) in found.units.iter().zip(&choice.scores) {
            values[unit.lines.clone()].fill(OTHER_UNITS * score.powi(3));
        }
        for &at in &choice.chosen {
            let (own, extent) = (found.units[at].lines.clone(), found.extent(at));
            // Rows whose numbers are aligned to the right only seem to stand under each other.
            let extent = if is_by_values && found.units[at].part != Part::Header {
                own.clone()
            } else {
                extent
            };
            let score = choice.scores[at].powi(2);
            for at in extent.start..extent.end.min(own.end + MAX_EXTENT) {
                let line = &page.lines[at];
                let is_first = at == own.start;
                let telling = match is_first || line.class == Some(Class::Error) {
                    true => 1.0,
                    false => weights[at] / heaviest,
                };
                // Noise that is asked for is shown, but not the noise inside a failure.
                let is_wanted = line.dropped.is_none()
                    || page.lines[own.start].dropped.is_some()
                    || telling > 0.5;
                if is_wanted && !line.is_stub {
                    shown[at] = true;
                    values[at] = values[at].max(score * (1.0 + TELLING * telling));
                }
            }
            for at in found.headers(at).flat_map(|header| header.lines.clone()) {
                shown[at] = true;
                values[at] = values[at].max(score * (1.0 + TELLING));
            }
        }
        for &at in choice.header_lines.iter().flatten() {
            (shown[at], values[at]) = (true, 1.0 + TELLING);
        }
        normalise(&mut values);
        let is_failure = |at: usize| {
            matches!(page.lines[at].class, Some(Class::Error | Class::Failure | Class::Verdict))
                || (page.lines[at].claim.is_none()
                    && hits[at].iter().any(|hit| Some(hit.0) == question.failure))
        };
        let has_failure = (0..shown.len()).any(|at| shown[at] && is_failure(at));
        let grounds = Grounds { units: choice.chosen.len(), is_by_values, has_failure };
        (Self { shown, values, absence: choice.absence }, grounds)
    }
}

/// The values of a page whose `rows` are these lines, in order.
fn read_sheet<'r>(
    question: &Question<'r>,
    page: &Page<'_>,
    rows: impl Iterator<Item = Range<usize>>,
) -> Option<Sheet<'r>> {
    let mut sheet = question.sheet()?;
    let text = |at: usize| {
        page.lines
            .get(at)
            .map(|line| unnumbered(page.text_of(line)).to_str_lossy())
            .unwrap_or_default()
    };
    let mut read = 0;
    for (row, lines) in rows.enumerate() {
        // A table ends at a blank line, but not where lines were thinned out.
        if page.lines[read.min(lines.start)..lines.start].iter().any(|line| !line.is_stub) {
            sheet.add_line(row, read, "", "");
        }
        for at in lines.clone().filter(|&at| page.lines[at].starts) {
            sheet.add_line(row, at, &text(at), &text(at + 1));
        }
        let first = &page.lines[lines.start];
        if first.claim.is_some()
            && first.class == Some(Class::Summary)
            && !first.is_newest_first(question.rules)
        {
            sheet.mark_total(row);
        }
        read = lines.end;
    }
    sheet.is_newest_first = page.lines.iter().any(|line| line.is_newest_first(question.rules));
    Some(sheet)
}

/// Whether the question asks for failures, and the page starts as a log of responses does.
fn has_responses(question: &Question<'_>, page: &Page<'_>) -> bool {
    let count = page.lines.len().min(SAMPLED_LINES);
    let sample = || read_sheet(question, page, (0..count).map(|at| at..at + 1));
    question.failure.is_some() && sample().is_some_and(|sheet| sheet.statuses() * 2 > count)
}
