//! Each definition's share of the rank of the files.

use rustc_hash::FxHashMap;

use super::Node;
use super::links::Links;
use super::rank::WAY_OUT;
use crate::syntax::{Kind, Symbol};

/// What a use in a definition's own file counts.
const OWN_USE: f64 = 0.05;
/// The share of a file's rank that its definitions get by their size, used or not.
const BY_SIZE: f64 = 0.3;
/// A definition counts by this power of its lines, up to so many.
const LENGTH_POWER: f64 = 0.35;
const MAX_LENGTH: usize = 400;

/// Per file and definition, the rank that reaches it.
pub(super) fn of(nodes: &[Node], links: &[Links], rank: &[f64]) -> Vec<Vec<f64>> {
    let by_size = |(node, rank): (&Node, &f64)| {
        let sizes = node.syntax.definitions.iter().map(|symbol| length(symbol) as f64);
        let total: f64 = sizes.clone().sum();
        sizes.map(|size| BY_SIZE * rank * size / (total + MAX_LENGTH as f64)).collect()
    };
    let mut ranks: Vec<Vec<f64>> = nodes.iter().zip(rank).map(by_size).collect();
    for (from, links) in links.iter().enumerate() {
        let total: f64 = links.uses.iter().map(|link| f64::from(link.weight)).sum();
        for link in &links.uses {
            let file = link.target.file();
            let counts = if file == from { OWN_USE } else { nodes[file].prominence() };
            let share = counts * f64::from(link.weight) / (total + WAY_OUT);
            ranks[file][link.target.definition()] += rank[from] * share;
        }
    }
    nodes.iter().zip(&mut ranks).for_each(|(node, ranks)| favour_substance(node, ranks));
    ranks
}

/// Links alone favour one-line helpers. This lifts long definitions, and types by their members.
fn favour_substance(node: &Node, ranks: &mut [f64]) {
    let mut members = FxHashMap::<&str, (f64, usize)>::default();
    for (at, rank) in ranks.iter().enumerate() {
        if let Some(owner) = node.owner(at) {
            let sum = members.entry(owner).or_default();
            *sum = (sum.0 + rank, sum.1 + node.symbol(at).lines.len());
        }
    }
    for (at, rank) in ranks.iter_mut().enumerate() {
        let symbol = node.symbol(at);
        let own = members.get(&*symbol.name).filter(|_| node.owner(at).is_none());
        let (of_members, lines) = own.copied().unwrap_or_default();
        let lines = lines.max(length(symbol)).min(MAX_LENGTH) as f64;
        *rank = (*rank + of_members / 2.0) * lines.powf(LENGTH_POWER);
    }
}

/// A table of data is no more important for being long.
fn length(symbol: &Symbol) -> usize {
    if symbol.kind == Kind::Value { 1 } else { symbol.lines.len() }
}
