//! What a budget keeps of code, prose, diffs and listings. `docs/kinds.md` has the contract.
//!
//! Each kind puts its lines in a strict order, and the result is the longest start of it that fits.

pub(crate) mod code;
pub(crate) mod code_answer;
mod code_reread;
pub(crate) mod diff;
mod listing;
pub(crate) mod prose;

use std::ops::Range;

use squeeze_ruleset::{Kind, RuleSet};

use crate::fit::gaps::close_cheap_gaps;
use crate::plan::Plan;
use crate::read::{Line, Page};
use crate::recall::Recall;
use crate::render::{Rendered, render};

/// After the first unit that does not fit, this many more are tried.
const FURTHER_TRIES: usize = 12;

/// Lines of a page that are shown together or not at all.
type Unit = Range<usize>;

/// Fits `page` into the budget, unless its lines are ranked, as those of a log are.
pub(crate) fn fit(
    rules: &RuleSet,
    page: &Page<'_>,
    plan: &Plan,
    recall: &Recall<'_>,
) -> Option<Rendered> {
    let units = match plan.kind {
        Kind::Log | Kind::Json => return None,
        Kind::Prose => {
            let (page, units) = prose::sentences(page);
            return Some(fit_in_order(&page, &units, plan, recall));
        }
        Kind::Listing => in_order(page, &listing::ranks(page)),
        Kind::Diff => in_order(page, &diff::ranks(page)),
        Kind::Code => in_order(page, &code::ranks(rules, page)),
    };
    Some(fit_in_order(page, &units, plan, recall))
}

/// Each line that can be shown as a unit, the lowest rank first.
/// Later pieces of long lines wait, and so do blank lines, which mostly fill a cheap gap anyway.
fn in_order(page: &Page<'_>, ranks: &[impl Ord]) -> Vec<Unit> {
    let is_wanted = |line: &Line<'_>| !line.is_stub && line.dropped.is_none();
    let mut order: Vec<usize> = (0..ranks.len()).filter(|&at| is_wanted(&page.lines[at])).collect();
    order.sort_by_key(|&at| (page.lines[at].blank, !page.lines[at].starts, &ranks[at]));
    order.into_iter().map(|at| at..at + 1).collect()
}

fn fit_in_order(page: &Page<'_>, units: &[Unit], plan: &Plan, recall: &Recall<'_>) -> Rendered {
    let attempt = |units: &[Unit]| {
        let mut shown = vec![false; page.lines.len()];
        units.iter().for_each(|unit| shown[unit.clone()].fill(true));
        close_cheap_gaps(page, &mut shown, 0);
        Some(render(page, &shown, recall)).filter(|it| it.fits(plan.budget))
    };
    let count = longest_prefix(units.len(), |count| attempt(&units[..count]).is_some());
    let mut chosen = units[..count].to_vec();
    for unit in units.iter().skip(count + 1).take(FURTHER_TRIES) {
        chosen.push(unit.clone());
        if attempt(&chosen).is_none() {
            chosen.pop();
        }
    }
    attempt(&chosen).unwrap_or_else(|| render(page, &vec![false; page.lines.len()], recall))
}

/// A count up to `len` that fits while the next does not, or else 0. Small counts are tried first,
/// so that the work follows the budget and not the input.
pub(crate) fn longest_prefix(len: usize, fits: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, 64);
    while high <= len && fits(high) {
        (low, high) = (high, high * 4);
    }
    high = high.min(len + 1);
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if fits(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}
