//! Answering a query about one file of source, within the budget.

use squeeze_ruleset::RuleSet;

use super::file::Source;
use super::lines::Match;
use super::reread::reread;
use crate::fit::costs::{items, marker_cost};
use crate::fit::lines::render_without_cheap_gaps;
use crate::fit::{Aim, best_by_worth, normalise};
use crate::plan::Plan;
use crate::query::output::Question;
use crate::query::terms::Terms;
use crate::read::Page;
use crate::read::unnumbered;
use crate::recall::Recall;
use crate::render::Rendered;

/// A file with fewer definitions is settings, data or prose.
const MIN_DEFINITIONS: usize = 2;

/// Answers `question`, unless `page` is not source, or has nothing to do with it.
pub(crate) fn answer(
    rules: &RuleSet,
    page: &Page<'_>,
    plan: &Plan,
    question: &Question<'_>,
    recall: &Recall<'_>,
) -> Option<Rendered> {
    let lines = page.lines.iter().flat_map(|line| [unnumbered(page.text_of(line)), b"\n"]);
    let text = lines.collect::<Vec<_>>().concat();
    let text = String::from_utf8_lossy(&text);
    let source = Source::new(rules, &plan.file, &text, None);
    if source.definitions.len() <= MIN_DEFINITIONS {
        return None;
    }
    let found = Match::new(&source, &question.query, &mut Terms::default());
    let (has_words, reading) = (found.is_relevant(), question.reading.as_ref());
    if !has_words && reading.is_none() {
        return None;
    }
    let mut values = source.odds(rules, &found.features());
    let has_meaning = reading.is_some_and(|reranker| reread(reranker, &source, &mut values));
    if !has_words && !has_meaning {
        return None;
    }
    normalise(&mut values);
    for (earlier, place) in found.places.iter().enumerate() {
        source.raise(&mut values, place, earlier);
    }
    if plan.answers_only {
        source.keep_best_units(&mut values);
    }

    let finish = |mut shown: Vec<bool>| {
        if plan.answers_only {
            source.add_signatures(&mut shown);
        }
        shown.iter_mut().zip(&page.lines).for_each(|(shown, line)| *shown &= !line.is_stub);
        let rendered = render_without_cheap_gaps(page, shown, plan, recall);
        let tokens = rendered.tokens();
        (rendered, tokens)
    };
    let (budget, marker) = (plan.budget?, marker_cost(page));
    let (all, tokens) = finish(values.iter().map(|&value| value > 0.0).collect());
    if tokens <= budget {
        return Some(all);
    }
    // Source is shown in runs, which take in lines of little value, so every line is counted.
    let mut items = items(page, &values, marker, usize::MAX);
    // Each line pays for the first lines of the definitions around it.
    items.iter_mut().zip(source.header_counts()).for_each(|(item, count)| item.depth = count);
    best_by_worth(&items, marker, budget, Aim::Fullest, finish)
}
