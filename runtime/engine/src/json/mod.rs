//! JSON and JSON Lines: minified, and over a budget still valid. `docs/kinds.md` has the contract.

mod answer;
mod document;
mod oddity;
mod order;
mod pointer;
mod view;

use squeeze_ruleset::RuleSet;

use crate::answer::Question;
use crate::fit::fits;
use crate::kinds::longest_prefix;
use crate::plan::Plan;
use crate::recall::Recall;
use crate::render::Rendered;
use document::Document;
pub(crate) use document::is_start_of_json;
pub(crate) use pointer::select;

/// The most bytes that are read as JSON.
pub(crate) const MAX_SIZE: usize = 16 << 20;

/// Shrinks `text`, unless it is not JSON within the limits.
pub(crate) fn shrink(
    rules: &RuleSet,
    text: &[u8],
    plan: &Plan,
    question: Option<&Question<'_>>,
    recall: &Recall<'_>,
) -> Option<Rendered> {
    let document = Document::parse(text).ok()?;
    let most = plan.budget.map_or(usize::MAX, |it| it.saturating_mul(2));
    let answer = |question| answer::steps(rules, &document, question, most);
    let answer = || question.map(answer).unwrap_or_default();
    let steps = if plan.answers_only {
        answer()
    } else if !plan.is_aggressive && fits(document.text.as_bytes(), plan.budget) {
        return Some(Rendered::new(document.text.into_bytes(), false));
    } else {
        [answer(), order::steps(rules, &document, plan, most)].concat()
    };
    if steps.is_empty() {
        return Some(view::nothing_relevant(recall));
    }
    let render = |count: usize| view::render(&document, &steps[..count], recall);
    Some(render(longest_prefix(steps.len(), |count| render(count).fits(plan.budget))))
}
