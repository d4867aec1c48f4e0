//! The definitions whose names a query means.

use anyhow::{Result, ensure};
use squeeze_engine::query::{Query, Terms};

use crate::Field;
use crate::graph::{Graph, Place, folded};

/// A match with less than this share of the best one's score is left out.
const LEAST_SHARE: f64 = 0.25;
/// The score of a name that has a one-word query somewhere in it.
const PART: f64 = 0.3;
const SHORTEST_PART: usize = 3;

impl Graph<'_> {
    /// Those of `places` that match, the best first. Rank only decides between close matches.
    pub(super) fn matching(
        &self,
        text: &str,
        places: &[Place],
        rank: impl Fn(Place) -> f64,
    ) -> Result<Vec<Place>> {
        let (query, mut terms) = (Query::new(self.repository.rules(), text), Terms::default());
        ensure!(!query.names.is_empty(), "the query has no word to look for");
        let whole = folded(&query.text.split_whitespace().collect::<String>());
        let mut weights = Vec::from_iter(query.terms.values().map(|it| f64::from(it.weight())));
        weights.sort_by(|a, b| b.total_cmp(a));
        // No name has all the words of a long text.
        let attainable = weights.iter().take(4).sum::<f64>().max(f64::MIN_POSITIVE);

        // Stemming every name would take longer than all the rest.
        let mut may_match = vec![false; self.nodes.len()];
        for (file, _) in
            query.terms.keys().flat_map(|&term| self.repository.postings(Field::Names, term))
        {
            may_match[file] = true;
        }

        let mut score = |place: Place| {
            let node = &self.nodes[place.file()];
            let name = &node.symbol(place.definition()).name;
            let mut words = if may_match[place.file()] { terms.in_text(name) } else { Vec::new() };
            words.sort_unstable();
            words.dedup();
            let found = Vec::from_iter(words.iter().filter_map(|it| query.terms.get(it)));
            let weight: f64 = found.iter().map(|it| f64::from(it.weight())).sum();
            let share_of_name = found.len() as f64 / words.len().max(1) as f64;
            let mut score = (weight / attainable).min(1.0) * (0.5 + 0.5 * share_of_name);
            let spelling = folded(name);
            if whole.len() >= SHORTEST_PART && spelling.contains(&whole) {
                score = score.max(PART);
            }
            if let Some(mention) = query.names.get(name) {
                score += 0.5 * f64::from(mention.certainty());
                let owner = node.owner(place.definition());
                score +=
                    if owner.is_some_and(|it| query.names.contains_key(it)) { 2.0 } else { 0.0 };
            }
            score + if spelling == whole { 0.5 } else { 0.0 }
        };
        let mut scored = Vec::from_iter(places.iter().map(|&it| (score(it), it)));
        let best = scored.iter().map(|it| it.0).fold(0.0, f64::max);
        scored.retain(|it| it.0 > 0.0 && it.0 >= LEAST_SHARE * best.min(1.0));
        for (score, place) in &mut scored {
            let is_code = self.nodes[place.file()].family.is_some();
            let prominence =
                self.nodes[place.file()].prominence() * if is_code { 1.0 } else { 0.05 };
            *score *= prominence.powf(0.2) * rank(*place).powf(0.05);
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(scored.into_iter().map(|it| it.1).collect())
    }
}
