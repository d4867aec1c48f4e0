//! PageRank over the files, and each definition's share of it.

use super::{Edge, Graph, Node};

/// The chance of following a link. It is below the usual 0.85, at which rank drains into helpers
/// that use nothing.
const DAMPING: f64 = 0.7;
/// A fixed count keeps results identical. `DAMPING` to this power is two in a million.
const ROUNDS: usize = 36;
/// What a use in a definition's own file counts.
const OWN_USE: f64 = 0.05;
/// The share of a file's rank that its definitions get by their size, used or not.
const BY_SIZE: f64 = 0.3;

pub(super) fn of_files(nodes: &[Node], edges: &[Vec<Edge>]) -> Vec<f64> {
    let start = |node: &Node| {
        let size = (node.syntax.definitions.len() + node.syntax.references.len()) as f64;
        node.prominence() * if node.family.is_some() { (1.0 + size).sqrt() } else { 0.05 }
    };
    let start: Vec<f64> = nodes.iter().map(start).collect();
    let total = |edges: &Vec<Edge>| edges.iter().map(|it| f64::from(it.weight)).sum();
    // The one more is a way out, so that a file's only link does not get all of its rank.
    let totals: Vec<f64> = edges.iter().map(total).map(|it: f64| it + 1.0).collect();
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
            let sizes = node.syntax.definitions.iter().map(|it| it.lines.len() as f64);
            let total: f64 = sizes.clone().sum();
            sizes.map(|it| BY_SIZE * rank * it / total.max(1.0)).collect()
        };
        let mut ranks: Vec<Vec<f64>> = self.nodes.iter().zip(&self.rank).map(by_size).collect();
        for (from, links) in self.links.iter().enumerate() {
            let total: f64 = links.uses.iter().map(|it| f64::from(it.weight)).sum();
            for link in &links.uses {
                let file = link.target.file();
                let counts = if file == from { OWN_USE } else { self.nodes[file].prominence() };
                let share = counts * f64::from(link.weight) / (total + 2.0);
                ranks[file][link.target.definition()] += self.rank[from] * share;
            }
        }
        ranks
    }
}
