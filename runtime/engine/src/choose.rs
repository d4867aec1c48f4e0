//! The end of the second pass: which way of choosing lines an output gets.

use squeeze_ruleset::{Kind, RuleSet};

use crate::fit::lines::{fit_ranked, render_if_cheaper};
use crate::kinds;
use crate::parts;
use crate::pick::{Picker, Picks};
use crate::plan::Plan;
use crate::query::output::{Answer, Question};
use crate::query::source;
use crate::rank::Ranking;
use crate::read::Page;
use crate::recall::Recall;
use crate::render::Rendered;

/// The lines that stay when no budget binds.
pub(crate) fn undropped(page: &Page<'_>) -> Vec<bool> {
    page.lines.iter().map(|line| line.dropped.is_none() && !line.is_stub).collect()
}

/// Renders the answer to a query, or `page` without what goes for free, and if that is over the
/// budget, its best lines.
pub(crate) fn choose(
    rules: &RuleSet,
    page: &Page<'_>,
    plan: &Plan,
    question: Option<&Question<'_>>,
    recall: &Recall<'_>,
    picker: Option<&dyn Picker>,
) -> Rendered {
    if let (Kind::Code, Some(question)) = (plan.kind, question)
        && let Some(rendered) = source::answer(rules, page, plan, question, recall)
    {
        return rendered;
    }
    let widened = parts::widen_budget(page, plan);
    let plan = widened.as_ref().unwrap_or(plan);
    let ranking = Ranking::new(rules, page, plan.against.as_deref());
    let answer = question.map(|question| Answer::to(question, page, plan, &ranking));
    let ask = |values: &[f32]| Picks::ask(picker, rules, page, values, plan.query.as_deref());
    let answer = match answer {
        Some(answer) if plan.answers_only => {
            match fit_answer(page, &ask(&answer.values), answer, plan, recall) {
                Some(rendered) => return rendered,
                None => None,
            }
        }
        answer => answer.filter(|answer| !answer.is_empty()),
    };
    let mut shown = undropped(page);
    // What is asked for may be noise.
    shown
        .iter_mut()
        .zip(answer.iter().flat_map(|answer| &answer.shown))
        .for_each(|(shown, answers)| *shown |= answers);
    let rendered = render_if_cheaper(page, shown, plan, recall);
    if rendered.fits(plan.budget) {
        return rendered;
    }
    // Only the ranker knows what is new, and a run's output may read like prose or a listing.
    let is_compared = plan.against.is_some() && matches!(plan.kind, Kind::Listing | Kind::Prose);
    if answer.is_none()
        && !is_compared
        && let Some(rendered) = kinds::fit(rules, page, plan, recall)
    {
        return rendered;
    }
    let values = answer.map_or_else(|| ranking.values(), |answer| answer.values);
    fit_ranked(page, &parts::raise_fixed(page, ask(&values).raise(values)), plan, recall)
}

/// Renders an answer and the picks beside it, and if that is over the budget, their best lines.
/// `None` if there are none, and yet it is not certain that nothing answers.
fn fit_answer(
    page: &Page<'_>,
    picks: &Picks,
    mut answer: Answer,
    plan: &Plan,
    recall: &Recall<'_>,
) -> Option<Rendered> {
    picks.show(&mut answer.shown);
    let rendered = render_if_cheaper(page, answer.shown.clone(), plan, recall);
    if rendered.has_gaps && answer.is_empty() {
        let reason = answer.absence?.to_string();
        return Some(Rendered::nothing_relevant(&reason, page, plan, recall));
    } else if rendered.fits(plan.budget) {
        return Some(rendered);
    }
    answer
        .values
        .iter_mut()
        .zip(answer.shown)
        .filter(|(_, shown)| !shown)
        .for_each(|(value, _)| *value = 0.0);
    Some(fit_ranked(page, &picks.raise(answer.values), plan, recall))
}
