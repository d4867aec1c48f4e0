//! The end of the second pass: choosing what to show.

pub(crate) mod gaps;
pub(crate) mod pack;
pub(crate) mod survey;

use squeeze_ruleset::{Kind, RuleSet};

use crate::kinds::code_answer;
use crate::pick::{self, Picker};
use crate::plan::Plan;
use crate::rank;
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
    let total = page.lines.last().map_or(0, |line| line.number);
    count_tokens(Gap::default().marker(total / 2, total).as_bytes()) as u32
}

pub(crate) fn fits(text: &[u8], budget: Option<usize>) -> bool {
    // A byte is a token at most, unless it is invalid and so becomes three.
    budget.is_none_or(|it| text.len() * 3 <= it || count_up_to(text, it) <= it)
}

/// Renders `page` without what goes for free, and if that is over the budget, its best lines.
pub(crate) fn fit(
    rules: &RuleSet,
    page: &Page<'_>,
    plan: &Plan,
    recall: &Recall<'_>,
    picker: Option<&dyn Picker>,
) -> Rendered {
    let total = page.lines.last().map_or(0, |line| line.number);
    if let (Kind::Code, Some(query)) = (plan.kind, &plan.query)
        && let Some(rendered) = code_answer::answer(rules, page, plan, query, recall)
    {
        return rendered;
    }
    let answer = plan.query.as_deref().filter(|_| plan.answers_only);
    let mut shown = answer.map_or_else(|| undropped(page), |it| rank::answer(rules, page, it));
    let ask =
        |picker, values: &[f32]| pick::ask(picker, rules, page, values, plan.query.as_deref());
    // An answer is cut off whether or not the budget binds, so its picks are needed before that.
    let picked = (picker.filter(|_| answer.is_some()))
        .map(|picker| ask(picker, &rank::values(rules, page, answer)));
    picked.iter().flatten().for_each(|&at| shown[at] = true);
    let wanted = shown.clone();
    if shown.contains(&false) {
        let closing = closing_cost(total, recall);
        if close_cheap_gaps(page, &mut shown, closing + 1) <= closing {
            shown.fill(true);
        }
    }
    let rendered = render(page, &shown, recall);
    let Some(budget) = plan.budget.filter(|_| !fits(&rendered.text, plan.budget)) else {
        return rendered;
    };
    if let Some(rendered) = crate::kinds::fit(rules, page, plan, recall) {
        return rendered;
    }
    let mut values = rank::values(rules, page, plan.query.as_deref());
    if answer.is_some() {
        values.iter_mut().zip(wanted).filter(|it| !it.1).for_each(|it| *it.0 = 0.0);
    }
    let picker = picker.filter(|_| plan.query.is_some() || pick::is_unknown(page));
    if let Some(picked) = picked.or_else(|| Some(ask(picker?, &values))) {
        pick::raise(&mut values, &picked);
    }
    fit_ranked(page, &values, budget, recall)
}

fn fit_ranked(page: &Page<'_>, values: &[f32], budget: usize, recall: &Recall<'_>) -> Rendered {
    let total = page.lines.last().map_or(0, |line| line.number);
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
        let excess = count_tokens(&rendered.text).saturating_sub(budget);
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
    let mut text = Vec::new();
    let mut items = Vec::with_capacity(values.len());
    let (mut is_cut, mut was_blank) = (false, false);
    for (line, &value) in page.lines.iter().zip(values) {
        text.clear();
        text.extend(&page.text_of(line)[line.group.map_or(0, |it| usize::from(it.body_start))..]);
        text.extend(line.ends.then_some(b'\n'));
        // One blank line merges with the line end before it.
        let merges = !std::mem::replace(&mut was_blank, line.blank) && text == b"\n";
        let cost = if merges { 0 } else { count_tokens(&text) as u32 };
        items.push(Item {
            value,
            cost: (!line.is_stub)
                .then_some(cost + if line.starts && !line.ends { CUT_MARKER } else { 0 }),
            marker: marker + if is_cut { CUT_MARKER } else { 0 },
        });
        is_cut = !line.ends;
    }
    items
}
