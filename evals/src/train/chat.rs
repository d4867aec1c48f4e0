//! Labelled cases as chats with the model fallback.

use anyhow::Result;
use serde_json::Value;
use squeeze_model::{Windowing, chat_examples};
use squeeze_ruleset::RuleSet;

use super::offers;
use crate::corpus::Case;

/// Refuses a case that a chat model cannot learn from.
pub fn check(case: &Case) -> Result<()> {
    offers::check(case)
}

/// Per case, a chat for each question that the model would be asked; `None` if it would not be.
pub fn examples(
    rules: &RuleSet,
    cases: &[Case],
    windowing: Windowing,
) -> Result<Vec<Option<Vec<Value>>>> {
    offers::each(rules, cases, windowing.capacity(), |case, _, offers| {
        let (query, lines) = offers.lines.into_inner()?;
        let answers = |number: u64| {
            let mut ranges = case.gold.iter().chain(&case.gold_alternatives);
            ranges.any(|range| range.contains(&(number as usize)))
        };
        Some(chat_examples(windowing, &lines, query.as_deref(), answers))
    })
}
