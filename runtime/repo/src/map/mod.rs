//! The definitions that matter most, as their own first lines.
//!
//! Files are ranked by PageRank over the links, starting from their size. Each passes its rank to
//! the definitions that it uses. A long definition counts more, and a type gains from its members.
//! Tests, docs and settings count a twentieth, generated and vendored code a fiftieth. In a map,
//! each further definition of one file counts less, so that many files appear.

mod matching;
mod sheet;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;
use squeeze_engine::Marker;

use crate::budget::check_budget;
use crate::graph::{Graph, Node, Place, similar};
use crate::listing::{counted, fit};
use crate::syntax::Kind;
use sheet::Sheet;

/// Each further definition of a file counts this much of the one before, so that a map is broad.
const CROWDING: f64 = 0.88;

/// What to map.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// Only this file or folder.
    pub path: Option<&'a str>,
    /// Only definitions whose names match this.
    pub query: Option<&'a str>,
    /// The most tokens of the text.
    pub budget: usize,
}

/// A map.
#[derive(Debug, Serialize)]
pub struct Map {
    /// Paths, each above the numbered first lines of its definitions.
    pub text: String,
    /// The definitions in the text, the best first, without those that are only around them.
    pub definitions: Vec<MappedDefinition>,
    /// How many there were to choose from.
    pub total: usize,
}

/// A definition in a map.
#[derive(Debug, Serialize)]
pub struct MappedDefinition {
    /// The path of its file.
    pub path: String,
    /// Its name, after that of its type.
    pub name: String,
    /// What it defines.
    pub kind: Kind,
    /// Its first line, counting from 1.
    pub start: usize,
    /// Its last line.
    pub end: usize,
}

impl Graph<'_> {
    /// Fails if the budget is out of range, or if the path is unknown or ambiguous.
    pub fn map(&self, request: Request) -> Result<Map> {
        check_budget(request.budget)?;
        let mut files = match request.path {
            Some(path) => self.files(path)?.files,
            None => Vec::from_iter(0..self.nodes.len()),
        };
        let copies = self.remove_copies(&mut files);
        let (ranks, is_outline) =
            (&self.definition_ranks, request.path.is_some() && files.len() == 1);
        let in_file = |&file: &usize| {
            let node = &self.nodes[file];
            let all = (0..ranks[file].len()).filter(move |&at| is_outline || is_mapped(node, at));
            all.map(move |at| Place::new(file, at))
        };
        let mut places: Vec<Place> = files.iter().flat_map(in_file).collect();
        let is_code = |place: &Place| self.nodes[place.file()].family.is_some();
        if request.query.is_none() && places.iter().any(is_code) {
            places.retain(is_code);
        }
        let rank = |place: Place| ranks[place.file()][place.definition()];
        let chosen = match request.query {
            Some(query) => self.matching(query, &places, rank)?,
            None if is_outline => self.outermost_first(places.clone(), rank),
            None => self.broadest_first(places.clone(), rank),
        };

        let mut sheet = Sheet::new(self, copies, request.path.or(request.query).is_some());
        let (count, text) = fit(chosen.len(), request.budget, |count| {
            let note = match (chosen.len(), request.query) {
                (0, None) => "no definitions".to_owned(),
                (0, Some(query)) => {
                    let names = places
                        .iter()
                        .map(|place| &*self.nodes[place.file()].symbol(place.definition()).name);
                    format!(
                        "no definition has such a name{}",
                        similar(query.trim(), names.map(|name| (name, name)))
                    )
                }
                (all, _) if count == all => return sheet.write(&chosen),
                (all, _) => format!(
                    "{count} of {}; narrow by path or query, or raise the budget",
                    counted(all, "definition")
                ),
            };
            sheet.write(&chosen[..count]) + &Marker::Note(&note).line()
        });
        sheet.finish()?;
        let entry = |place: &Place| {
            let node = &self.nodes[place.file()];
            let (symbol, name) =
                (node.symbol(place.definition()), node.qualified_name(place.definition()));
            let (start, end) = (symbol.lines.start + 1, symbol.lines.end);
            MappedDefinition { path: node.path.clone(), name, kind: symbol.kind, start, end }
        };
        Ok(Map {
            text,
            definitions: chosen[..count].iter().map(entry).collect(),
            total: chosen.len(),
        })
    }

    /// Keeps the most central of identical files, and gives how many others each stands for.
    fn remove_copies(&self, files: &mut Vec<usize>) -> FxHashMap<usize, usize> {
        let (mut first, mut copies) = (FxHashMap::default(), FxHashMap::default());
        let hash = |file: usize| self.repository.files()[file].hash;
        for file in self.by_rank(files.iter().copied()) {
            let original = *first.entry(hash(file)).or_insert(file);
            *copies.entry(original).or_insert(0) += usize::from(original != file);
        }
        files.retain(|file| copies.contains_key(file));
        copies
    }

    fn outermost_first(&self, mut places: Vec<Place>, rank: impl Fn(Place) -> f64) -> Vec<Place> {
        let depth = |place: &Place| self.nodes[place.file()].around(place.definition()).count();
        places.sort_by(|a, b| depth(a).cmp(&depth(b)).then(rank(*b).total_cmp(&rank(*a))));
        places
    }

    fn broadest_first(&self, places: Vec<Place>, rank: impl Fn(Place) -> f64) -> Vec<Place> {
        let mut scored = Vec::from_iter(places.into_iter().map(|place| (rank(place), place)));
        for in_file in scored.chunk_by_mut(|a, b| a.1.file() == b.1.file()) {
            in_file.sort_by(|a, b| b.0.total_cmp(&a.0));
            in_file
                .iter_mut()
                .zip(0..)
                .for_each(|(ranked, before)| ranked.0 *= CROWDING.powi(before.min(20)));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, place)| place).collect()
    }
}

fn is_mapped(node: &Node, definition: usize) -> bool {
    node.symbol(definition).kind != Kind::Extension && !node.is_declaration(definition)
}
