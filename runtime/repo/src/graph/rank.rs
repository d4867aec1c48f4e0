//! PageRank over the files, and each definition's share of it.

use rustc_hash::FxHashMap;

use super::{Edge, Graph, Node};
use crate::syntax::{Kind, Symbol};

/// The chance of following a link. It is below the usual 0.85, at which rank drains into helpers
/// that use nothing.
const DAMPING: f64 = 0.7;
/// A fixed count keeps results identical. `DAMPING` to this power is two in a million.
const ROUNDS: usize = 36;
/// The weight of a link to nowhere, so that a file's only link does not get all of its rank.
const WAY_OUT: f64 = 10.0;
/// What a use in a definition's own file counts.
const OWN_USE: f64 = 0.05;
/// The share of a file's rank that its definitions get by their size, used or not.
const BY_SIZE: f64 = 0.3;
/// A definition counts by this power of its lines, up to so many.
const LENGTH_POWER: f64 = 0.35;
const MAX_LENGTH: usize = 400;

pub(super) fn of_files(nodes: &[Node], edges: &[Vec<Edge>]) -> Vec<f64> {
    let start = |node: &Node| {
        let size = (node.syntax.definitions.len() + node.syntax.references.len()) as f64;
        node.prominence() * if node.family.is_some() { (1.0 + size).sqrt() } else { 0.05 }
    };
    let start: Vec<f64> = nodes.iter().map(start).collect();
    let total = |edges: &Vec<Edge>| edges.iter().map(|it| f64::from(it.weight)).sum();
    let totals: Vec<f64> = edges.iter().map(total).map(|it: f64| it + WAY_OUT).collect();
    let mut rank = start.clone();
    for _ in 0..ROUNDS {
        let mut next = start.clone();
        for (from, edges) in edges.iter().enumerate() {
            let share = DAMPING * rank[from] / totals[from];
            edges.iter().for_each(|edge| next[edge.to] += share * f64::from(edge.weight));
        }
        rank = next;
    }
    // What flows into a library from the source that uses it does not make it the subject.
    let lowered =
        |(at, node): (usize, &Node)| start[at] + (rank[at] - start[at]) * node.prominence();
    let rank: Vec<f64> = nodes.iter().enumerate().map(lowered).collect();
    let sum: f64 = rank.iter().sum();
    rank.iter().map(|it| it / sum).collect()
}

impl Graph<'_> {
    /// Per file and definition, the rank that reaches it.
    pub(crate) fn definition_ranks(&self) -> Vec<Vec<f64>> {
        let by_size = |(node, rank): (&Node, &f64)| {
            let sizes = node.syntax.definitions.iter().map(|it| length(it) as f64);
            let total: f64 = sizes.clone().sum();
            sizes.map(|it| BY_SIZE * rank * it / (total + MAX_LENGTH as f64)).collect()
        };
        let mut ranks: Vec<Vec<f64>> = self.nodes.iter().zip(&self.rank).map(by_size).collect();
        for (from, links) in self.links.iter().enumerate() {
            let total: f64 = links.uses.iter().map(|it| f64::from(it.weight)).sum();
            for link in &links.uses {
                let file = link.target.file();
                let counts = if file == from { OWN_USE } else { self.nodes[file].prominence() };
                let share = counts * f64::from(link.weight) / (total + WAY_OUT);
                ranks[file][link.target.definition()] += self.rank[from] * share;
            }
        }
        self.nodes.iter().zip(&mut ranks).for_each(|(node, ranks)| favour_substance(node, ranks));
        ranks
    }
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
