//! The dependences between files, summed from their links.

use super::links::Links;
use super::node::Place;

/// How many names explain an edge.
const NAMES_SHOWN: usize = 3;

/// One file's dependence on another.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Edge {
    pub to: usize,
    pub weight: f32,
    pub is_import: bool,
    /// The definitions that it uses most.
    pub names: Vec<Place>,
}

pub(super) fn edges((from, links): (usize, &Links)) -> Vec<Edge> {
    let uses = links.uses.iter().filter(|link| link.target.file() != from);
    let uses = uses.map(|link| (link.target.file(), link.weight, Some(link.target)));
    let mut all: Vec<_> =
        uses.chain(links.imported.iter().map(|&file| (file, 0.5, None))).collect();
    all.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let edge = |group: &[(usize, f32, Option<Place>)]| Edge {
        to: group[0].0,
        is_import: group.iter().any(|(_, _, place)| place.is_none()),
        weight: group.iter().map(|&(_, weight, _)| weight).sum::<f32>().sqrt(),
        names: group.iter().filter_map(|&(_, _, place)| place).take(NAMES_SHOWN).collect(),
    };
    all.chunk_by(|a, b| a.0 == b.0).map(edge).collect()
}
