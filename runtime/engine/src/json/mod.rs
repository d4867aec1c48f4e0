//! JSON and JSON Lines: minified, and over a budget still valid. `docs/kinds.md` has the contract.

mod document;
mod oddity;
mod order;
mod pointer;
mod view;

use squeeze_ruleset::RuleSet;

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
    recall: &Recall<'_>,
) -> Option<Rendered> {
    let document = Document::parse(text).ok()?;
    if !plan.is_aggressive && fits(document.text.as_bytes(), plan.budget) {
        return Some(Rendered { text: document.text.into_bytes(), has_gaps: false });
    }
    let steps = order::steps(rules, &document, plan);
    let render = |count: usize| view::render(&document, &steps[..count], recall);
    Some(render(longest_prefix(steps.len(), |count| fits(&render(count).text, plan.budget))))
}
