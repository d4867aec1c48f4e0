//! JSON and JSON Lines: minified, and over a budget still valid. See `docs/shrinking.md`.
//!
//! Output is JSON if it starts with `[` or `{` and parses, unless the command promises a more
//! delicate kind: `cat package.json` is a file read, and stays verbatim. Several values that each
//! start a line are JSON Lines, and count as the items of an array.
//!
//! Up to 8 KiB of other text may stand around the values, such as headers or a warning. It is shown
//! but for its noise, and pointers pass over it. Values that a rule's records call routine go for free, and
//! those that they call failures come first.
//!
//! The outer keys and the first item of each array come first, then the unusual items, then further
//! items and more of long strings. An object of over 48 members is sampled like an array. An item
//! is unusual if, within five levels:
//!
//! - it has a string that the rules' signals class as an error, and at most half of the items do;
//! - it has a type, a set of keys or a value that at most one item in ten has, in a place where the
//!   items mostly agree;
//! - it has a number that is orders of magnitude from the rest.
//!
//! `aggressive` stops at about three items of each array and 500 bytes of each string, plus the
//! unusual items, whatever the budget.
//!
//! Markers name a key by place if it is repeated, is over 40 bytes, or holds anything but letters,
//! digits and `_-.`. So a marker's command needs no quoting.

pub(crate) mod document;
mod frame;
mod oddity;
mod order;
mod pointer;
mod preamble;
pub(crate) mod roles;
mod view;

use std::fmt::Display;

use squeeze_ruleset::{Kind, RuleSet};

use crate::fit::{Stride, longest_prefix};
use crate::plan::Plan;
use crate::recall::Recall;
use crate::render::Rendered;
use crate::tokens::fits;
pub(crate) use document::{Document, MAX_SIZE, NodeId, Type, is_start_of_framed, is_start_of_json};
pub(crate) use order::Step;
pub(crate) use pointer::select;
use roles::Roles;

/// Shrinks `text`, unless it is not JSON within the limits. `answer` gives up to so many steps that
/// answer the query, if there is one, or the reason why nothing does.
pub(crate) fn shrink<A: Display>(
    rules: &RuleSet,
    text: &[u8],
    plan: &Plan,
    answer: impl Fn(&Document, usize) -> Result<Vec<Step>, A>,
    recall: &Recall<'_>,
) -> Option<Rendered> {
    let mut document = Document::parse(text).ok()?;
    let mut has_gaps = false;
    if let Some(before) = document.frame.first_mut()
        && let Some((lines, rest)) = before.rsplit_once('\n')
    {
        let tidied = preamble::tidy(rules, plan, text, lines.matches('\n').count() + 1, recall)?;
        (*before, has_gaps) = (tidied.0 + rest, tidied.1);
    }
    let mut rendered = fit(rules, &document, plan, answer, recall)?;
    rendered.has_gaps |= has_gaps;
    Some(rendered)
}

fn fit<A: Display>(
    rules: &RuleSet,
    document: &Document,
    plan: &Plan,
    answer: impl Fn(&Document, usize) -> Result<Vec<Step>, A>,
    recall: &Recall<'_>,
) -> Option<Rendered> {
    let is_framed = !document.frame.is_empty();
    let budget = plan.budget.or(plan.structure.default_budget);
    // Where the text around it is much, or may be source with a literal, the lines are read instead.
    let is_literal = |before: &String| !before.is_empty() && !before.ends_with('\n');
    if !fits(document.frame.concat().as_bytes(), budget.map(|budget| budget / 2))
        || (plan.kind > Kind::Listing && document.frame.first().is_some_and(is_literal))
    {
        return None;
    }
    // A program that prints JSON from JSON has chosen the values of a stream.
    let is_chosen = document.type_of(document.root) == Type::Lines;
    let roles = Roles::of(rules, &plan.rules, document, plan.structure.drops && !is_chosen);
    let keeps_all = !plan.is_aggressive && (roles.routine.is_empty() || !roles.drops);
    let most = budget.map_or(usize::MAX, |budget| budget.saturating_mul(2));
    let answer = match answer(document, most) {
        // The answer may be in the text around the JSON.
        Err(_) if plan.answers_only && is_framed => return None,
        Err(absence) if plan.answers_only => {
            let rendered = view::nothing_relevant(&absence.to_string(), recall);
            if rendered.fits(budget) {
                return Some(rendered);
            }
            Vec::new()
        }
        answer => answer.unwrap_or_default(),
    };
    let steps = if plan.answers_only && (is_framed || !answer.is_empty()) {
        answer
    } else if let Some(whole) =
        keeps_all.then(|| view::whole(document)).filter(|whole| whole.fits(budget))
    {
        return Some(whole);
    } else {
        [answer, order::steps(rules, document, &roles, plan, most)].concat()
    };
    let render = |count: usize| view::render(document, &roles, &steps[..count], recall);
    let count = longest_prefix(steps.len(), Stride::Long, |count| render(count).fits(budget));
    (count > 0 || !is_framed).then(|| render(count))
}
