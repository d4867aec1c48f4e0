//! The order in which a budget shows the values of a document.
//!
//! A value's rank is its parent's plus the logarithm of its place among its siblings. So the first
//! item is shown in depth before the hundredth at all, and a record's members come together.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use squeeze_ruleset::RuleSet;

use super::document::{Document, NodeId, Type};
use super::oddity::oddities;
use crate::plan::Plan;

/// A string is shown in pieces of this many bytes.
pub(super) const STRING_PIECE: usize = 160;
/// An object with more members is a collection, like an array, and not a record.
const MAX_RECORD: usize = 48;
/// A key or a number cannot be cut, so a longer one comes last.
const MAX_UNCUT: usize = 256;
/// How many of a query's words are looked for.
const MAX_QUERY_WORDS: usize = 12;
/// What a doubling of a value's place adds to its rank.
const DOUBLING: f32 = 1000.0;
/// Aggressive fidelity shows the ranks up to that of a third item.
const AGGRESSIVE_RANK: u32 = 2600;
const LAST: u32 = 1 << 20;

/// Showing a value, or one more piece of a string.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Step {
    rank: u32,
    depth: u32,
    pub node: NodeId,
    pub pieces: usize,
}

/// The rank that the `place`th of its sort adds, counting from 0.
fn rank_of(place: usize) -> u32 {
    (((place + 1) as f32).log2() * DOUBLING) as u32
}

/// The rank of an item that nothing singles out. Unusual items come before the second.
fn ordinary(place: usize) -> u32 {
    if place == 0 { 0 } else { rank_of(2 * place + 1) }
}

/// More steps than the budget can pay for, in order. A value follows its parent.
pub(super) fn steps(rules: &RuleSet, document: &Document, plan: &Plan) -> Vec<Step> {
    let most = plan.budget.map_or(usize::MAX, |it| it.saturating_mul(2));
    let query = plan.query.as_deref().map(|it| Query::new(it, document));
    let mut waiting = BinaryHeap::new();
    waiting.push(Reverse(Step { rank: 0, depth: 0, node: document.root, pieces: 1 }));
    let mut steps = Vec::new();
    while let Some(Reverse(step)) = waiting.pop().filter(|_| steps.len() < most) {
        if plan.is_aggressive && step.rank > AGGRESSIVE_RANK {
            break;
        }
        steps.push(step);
        let Step { rank, depth, node, pieces } = step;
        if document.type_of(node) == Type::String
            && pieces * STRING_PIECE < document.value(node).len()
        {
            let rank = rank - ordinary(pieces - 1) + ordinary(pieces);
            waiting.push(Reverse(Step { rank, pieces: pieces + 1, ..step }));
        }
        let children: Vec<NodeId> = document.children(node).collect();
        let mut ranks = match document.type_of(node) {
            Type::Object if children.len() <= MAX_RECORD => vec![0; children.len()],
            _ if children.len() < 2 => vec![0; children.len()],
            _ => collection_ranks(rules, document, &children),
        };
        if let Some(query) = &query {
            query.promote(document, &children, &mut ranks);
        }
        waiting.extend(children.into_iter().zip(ranks).map(|(node, own)| {
            let number = (document.type_of(node) == Type::Number).then(|| document.value(node));
            let uncut = document.key(node).len() + number.map_or(0, str::len);
            let rank = rank + if uncut > MAX_UNCUT { LAST } else { own };
            Reverse(Step { rank, depth: depth + 1, node, pieces: 1 })
        }));
    }
    steps
}

fn collection_ranks(rules: &RuleSet, document: &Document, items: &[NodeId]) -> Vec<u32> {
    let mut ranks: Vec<u32> = (0..items.len()).map(ordinary).collect();
    let found = oddities(rules, document, items).into_iter().zip(0..);
    let mut odd: Vec<_> = found.filter_map(|(oddity, at)| Some((oddity?, at))).collect();
    odd.sort_unstable();
    // One item of each oddity comes before a second of any.
    for (sort, alike) in odd.chunk_by(|a, b| a.0 == b.0).enumerate() {
        for (place, &(oddity, at)) in alike.iter().enumerate() {
            let repeat = if oddity.is_harmless { 2 * ordinary(place) } else { rank_of(place) };
            ranks[at] = ranks[at].min(rank_of(sort) / 2 + repeat);
        }
    }
    ranks
}

struct Query {
    words: Vec<String>,
    lower_case_text: String,
}

impl Query {
    fn new(query: &str, document: &Document) -> Self {
        let words = query.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it));
        let words = words.filter(|it| it.len() > 1).take(MAX_QUERY_WORDS);
        Self {
            words: words.map(str::to_ascii_lowercase).collect(),
            lower_case_text: document.text.to_ascii_lowercase(),
        }
    }

    /// Moves up the siblings that hold a word of the query which most of them lack.
    fn promote(&self, document: &Document, siblings: &[NodeId], ranks: &mut [u32]) {
        let mut scores = FxHashMap::<usize, usize>::default();
        for word in &self.words {
            let text = |at: usize| &self.lower_case_text[document.span(siblings[at], siblings[at])];
            let hits: Vec<usize> =
                (0..siblings.len()).filter(|&at| text(at).contains(word.as_str())).collect();
            for &at in hits.iter().filter(|_| hits.len() * 2 <= siblings.len()) {
                *scores.entry(at).or_default() += siblings.len() / hits.len();
            }
        }
        let mut best: Vec<(usize, usize)> = scores.into_iter().collect();
        best.sort_unstable_by_key(|&(at, score)| (Reverse(score), at));
        for (place, (at, _)) in best.into_iter().enumerate() {
            ranks[at] = ranks[at].min(rank_of(place) / 2);
        }
    }
}
