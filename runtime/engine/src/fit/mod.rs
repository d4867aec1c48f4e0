//! The end of the second pass: choosing what to show.

pub(crate) mod gaps;
pub(crate) mod pack;
pub(crate) mod survey;

use squeeze_ruleset::{Kind, RuleSet};

use crate::answer::{Answer, Question};
use crate::kinds::code_answer;
use crate::parallel;
use crate::pick::{Picker, Picks};
use crate::plan::Plan;
use crate::rank::Ranking;
use crate::read::Page;
use crate::recall::Recall;
use crate::render::{Gap, Rendered, render};
use crate::tokens::{count_tokens, count_up_to};
use gaps::close_cheap_gaps;
use pack::Item;

/// The lines that stay when no budget binds.
pub(crate) fn undropped(page: &Page<'_>) -> Vec<bool> {
    page.lines.iter().map(|line| line.dropped.is_none() && !line.is_stub).collect()
}

/// The tokens of the closing marker, at most, for an output of up to `lines` lines.
pub(crate) fn closing_cost(lines: u64, recall: &Recall<'_>) -> usize {
    count_tokens(recall.closing_marker(lines, lines, false).as_bytes())
}

/// The tokens of a usual marker in `page`.
pub(crate) fn marker_cost(page: &Page<'_>) -> u32 {
    let total = page.last_number();
    count_tokens(Gap::default().marker(total / 2, total).as_bytes()) as u32
}

pub(crate) fn fits(text: &[u8], budget: Option<usize>) -> bool {
    // A byte is a token at most, unless it is invalid and so becomes three.
    budget.is_none_or(|it| text.len() * 3 <= it || count_up_to(text, it) <= it)
}

/// Renders the answer to a query, or `page` without what goes for free, and if that is over the
/// budget, its best lines.
pub(crate) fn fit(
    rules: &RuleSet,
    page: &Page<'_>,
    plan: &Plan,
    question: Option<&Question<'_>>,
    recall: &Recall<'_>,
    picker: Option<&dyn Picker>,
) -> Rendered {
    if let (Kind::Code, Some(question)) = (plan.kind, question)
        && let Some(rendered) = code_answer::answer(rules, page, plan, question, recall)
    {
        return rendered;
    }
    let ranking = Ranking::new(rules, page);
    let answer = question.map(|it| Answer::to(it, page, plan, &ranking));
    let ask = |values: &[f32]| Picks::ask(picker, rules, page, values, plan.query.as_deref());
    let budget = plan.budget.unwrap_or(usize::MAX);
    let answer = match answer {
        Some(answer) if plan.answers_only => {
            return fit_answer(page, &ask(&answer.values), answer, budget, recall);
        }
        answer => answer.filter(|it| !it.is_empty()),
    };
    let mut shown = undropped(page);
    // What is asked for may be noise.
    shown.iter_mut().zip(answer.iter().flat_map(|it| &it.shown)).for_each(|(a, b)| *a |= b);
    let rendered = render_if_cheaper(page, shown, recall);
    if rendered.fits(plan.budget) {
        return rendered;
    }
    if answer.is_none()
        && let Some(rendered) = crate::kinds::fit(rules, page, plan, recall)
    {
        return rendered;
    }
    let values = answer.map_or_else(|| ranking.values(), |it| it.values);
    fit_ranked(page, &ask(&values).raise(values), budget, recall)
}

/// Renders an answer and the picks beside it, and if that is over the budget, their best lines.
fn fit_answer(
    page: &Page<'_>,
    picks: &Picks,
    mut answer: Answer,
    budget: usize,
    recall: &Recall<'_>,
) -> Rendered {
    picks.show(&mut answer.shown);
    let mut rendered = render_if_cheaper(page, answer.shown.clone(), recall);
    if rendered.has_gaps && answer.is_empty() {
        rendered = Rendered::nothing_relevant(page.last_number(), recall);
    }
    if rendered.fits(Some(budget)) {
        return rendered;
    }
    answer.values.iter_mut().zip(answer.shown).filter(|it| !it.1).for_each(|it| *it.0 = 0.0);
    fit_ranked(page, &picks.raise(answer.values), budget, recall)
}

/// Renders the `shown` lines and those that are cheaper than their markers.
fn render_if_cheaper(page: &Page<'_>, mut shown: Vec<bool>, recall: &Recall<'_>) -> Rendered {
    if shown.contains(&false) {
        let closing = closing_cost(page.last_number(), recall);
        if close_cheap_gaps(page, &mut shown, closing + 1) <= closing {
            shown.fill(true);
        }
    }
    render(page, &shown, recall)
}

fn fit_ranked(page: &Page<'_>, values: &[f32], budget: usize, recall: &Recall<'_>) -> Rendered {
    let total = page.last_number();
    let marker = marker_cost(page);
    let items = items(page, values, marker);
    let mut target = budget.saturating_sub(closing_cost(total, recall));
    // The costs are per line, and only the whole text can be counted exactly. So each miss
    // lowers the target by more than the last, down to markers alone, which fit any budget.
    let mut attempts = 0;
    loop {
        let mut shown = pack::pack(&items, marker, target);
        close_cheap_gaps(page, &mut shown, 0);
        let rendered = render(page, &shown, recall);
        let excess = rendered.tokens().saturating_sub(budget);
        if excess == 0 {
            return rendered;
        }
        if target == 0 {
            return render(page, &vec![false; items.len()], recall);
        }
        // Pieces of one endless word cost far more joined, so a miss can exceed the whole target.
        let step = excess.min(target / 2).max(1);
        target = target.saturating_sub(step + (1 << attempts.min(30)) - 1);
        attempts += 1;
    }
}

/// What a marker for a cut inside a line costs on top of a plain one.
const CUT_MARKER: u32 = 6;

pub(crate) fn items(page: &Page<'_>, values: &[f32], marker: u32) -> Vec<Item> {
    let cost = |text: &mut Vec<u8>, at: usize| {
        let line = &page.lines[at];
        text.clear();
        text.extend(&page.text_of(line)[line.group.map_or(0, |it| usize::from(it.body_start))..]);
        text.extend(line.ends.then_some(b'\n'));
        // One blank line merges with the line end before it.
        let merges = text == b"\n" && (at == 0 || !page.lines[at - 1].blank);
        let cost = if merges { 0 } else { count_tokens(text) as u32 };
        cost + if line.starts && !line.ends { CUT_MARKER } else { 0 }
    };
    parallel::map_batches(values.len(), |batch| {
        let mut text = Vec::new();
        let item = |at: usize| Item {
            value: values[at],
            cost: (!page.lines[at].is_stub).then(|| cost(&mut text, at)),
            marker: marker + if at > 0 && !page.lines[at - 1].ends { CUT_MARKER } else { 0 },
        };
        batch.map(item).collect()
    })
}
