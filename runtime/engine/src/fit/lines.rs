//! Rendering the lines of a page within the plan's budget.

use std::ops::Range;

use super::costs::{closing_cost, items, marker_cost};
use super::gaps::close_cheap_gaps;
use super::prefix::{Stride, longest_prefix};
use super::worth::{Aim, best_by_worth};
use crate::plan::Plan;
use crate::read::Page;
use crate::recall::Recall;
use crate::render::{Rendered, render};

/// After the first unit that does not fit, this many more are tried.
const FURTHER_TRIES: usize = 12;

/// Lines of a page that are shown together or not at all.
pub(crate) type Unit = Range<usize>;

/// Renders the `shown` lines, their headers and those that are cheaper than their markers.
pub(crate) fn render_if_cheaper(
    page: &Page<'_>,
    mut shown: Vec<bool>,
    plan: &Plan,
    recall: &Recall<'_>,
) -> Rendered {
    if shown.contains(&false) {
        page.add_headers(&mut shown);
        let closing = closing_cost(page.last_number(), recall);
        if close_cheap_gaps(page, &mut shown, closing + 1) <= closing {
            shown.fill(true);
        }
        page.add_headers(&mut shown);
    }
    render(page, &shown, plan, recall)
}

/// Renders the lines whose `values` add up to the most.
pub(crate) fn fit_ranked(
    page: &Page<'_>,
    values: &[f32],
    plan: &Plan,
    recall: &Recall<'_>,
) -> Rendered {
    let (marker, budget) = (marker_cost(page), plan.budget.unwrap_or(usize::MAX));
    let aim = Aim::FirstFit { reserved: closing_cost(page.last_number(), recall) };
    let best = best_by_worth(&items(page, values, marker, budget), marker, budget, aim, |shown| {
        let rendered = render_without_cheap_gaps(page, shown, plan, recall);
        let tokens = rendered.tokens();
        (rendered, tokens)
    });
    best.unwrap_or_else(|| markers_alone(page, plan, recall))
}

/// Renders the longest start of `units` that fits, and any of the next few that still do.
pub(crate) fn fit_in_order(
    page: &Page<'_>,
    units: &[Unit],
    plan: &Plan,
    recall: &Recall<'_>,
) -> Rendered {
    let attempt = |units: &[Unit]| {
        let mut shown = vec![false; page.lines.len()];
        units.iter().for_each(|unit| shown[unit.clone()].fill(true));
        Some(render_without_cheap_gaps(page, shown, plan, recall))
            .filter(|rendered| rendered.fits(plan.budget))
    };
    let count =
        longest_prefix(units.len(), Stride::Long, |count| attempt(&units[..count]).is_some());
    let mut chosen = units[..count].to_vec();
    for unit in units.iter().skip(count + 1).take(FURTHER_TRIES) {
        chosen.push(unit.clone());
        if attempt(&chosen).is_none() {
            chosen.pop();
        }
    }
    attempt(&chosen).unwrap_or_else(|| markers_alone(page, plan, recall))
}

/// Renders the `shown` lines, their headers and each gap that is not worth its marker.
pub(crate) fn render_without_cheap_gaps(
    page: &Page<'_>,
    mut shown: Vec<bool>,
    plan: &Plan,
    recall: &Recall<'_>,
) -> Rendered {
    page.add_headers(&mut shown);
    close_cheap_gaps(page, &mut shown, 0);
    page.add_headers(&mut shown);
    render(page, &shown, plan, recall)
}

/// This fits any budget.
fn markers_alone(page: &Page<'_>, plan: &Plan, recall: &Recall<'_>) -> Rendered {
    render(page, &vec![false; page.lines.len()], plan, recall)
}
