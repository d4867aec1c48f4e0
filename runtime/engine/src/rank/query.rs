//! What a query asks for: the failure, lines with certain words, or both.

use super::features::Rows;
use super::words::words;

/// Words that ask for the failure, and need not stand in it.
const FAILURE_WORDS: &str = "fail fails failed failing failure failures error errors wrong broke \
    broken break breaks crash crashed crashes cause problem problems red";

/// Words that any question may have.
const FILLER_WORDS: &str = "why what which where when who how did does are was were has have the \
    this that these with for from and not went show find give tell root reason happened build \
    builds job run test tests step pipeline log logs output command";

/// How much of a line's relevance reaches the next line, and the one before.
const FORWARD: f32 = 0.7;
const BACKWARD: f32 = 0.4;

pub(super) struct Query {
    pub asks_for_failure: bool,
    terms: Vec<u64>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let is_in = |list: &str, word: u64| words(list.as_bytes()).any(|it| it == word);
        let mut terms: Vec<u64> = words(text.as_bytes()).collect();
        terms.sort_unstable();
        terms.dedup();
        let asks_for_failure = terms.iter().any(|&word| is_in(FAILURE_WORDS, word));
        terms.retain(|&word| !is_in(FAILURE_WORDS, word) && !is_in(FILLER_WORDS, word));
        Self { asks_for_failure: asks_for_failure || terms.is_empty(), terms }
    }

    /// Whether it names nothing that would set one failure apart from the others.
    pub fn asks_only_for_failure(&self) -> bool {
        self.terms.is_empty()
    }

    /// Per row, from 0 to 1: how well it or a neighbour matches the terms, the rare ones counting
    /// most. `None` if no row has any.
    pub fn relevance(&self, rows: &Rows<'_>) -> Option<Vec<f32>> {
        self.terms.first()?;
        let terms_of = |text| {
            let mut found: Vec<usize> =
                words(text).filter_map(|word| self.terms.binary_search(&word).ok()).collect();
            found.sort_unstable();
            found.dedup();
            found
        };
        let found: Vec<Vec<usize>> = rows.rows.iter().map(|row| terms_of(row.text)).collect();
        let mut counts = vec![0.0_f32; self.terms.len()];
        found.iter().flatten().for_each(|&term| counts[term] += 1.0);
        let rarity = |&term: &usize| (1.0 + rows.len() as f32 / counts[term]).ln();
        let mut scores: Vec<f32> = found.iter().map(|it| it.iter().map(rarity).sum()).collect();
        let best = scores.iter().copied().reduce(f32::max).filter(|&best| best > 0.0)?;
        scores.iter_mut().for_each(|score| *score = (*score / best).powi(2));
        for at in 1..scores.len() {
            scores[at] = scores[at].max(scores[at - 1] * FORWARD);
        }
        for at in (1..scores.len()).rev() {
            scores[at - 1] = scores[at - 1].max(scores[at] * BACKWARD);
        }
        Some(scores)
    }
}
