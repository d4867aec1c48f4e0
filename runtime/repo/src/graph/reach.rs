//! Following links backwards, from what is used to its users.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::subject::Subject;
use super::{Graph, Place};

/// A file or a definition that was reached.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub file: usize,
    pub definition: Option<usize>,
    pub distance: usize,
    /// The index of the step that it uses.
    pub uses: usize,
}

impl Step {
    pub fn place(&self) -> Option<Place> {
        Some(Place::new(self.file, self.definition?))
    }
}

impl Graph<'_> {
    /// `files` and then all files that depend on them, by distance.
    pub(super) fn reach_files(&self, files: &[usize]) -> Vec<Step> {
        let start = |&file: &usize| Step { file, definition: None, distance: 0, uses: 0 };
        let users = |step: Step| {
            let imports =
                |user: &usize| self.edge(*user, step.file).is_some_and(|edge| edge.is_import);
            let importers = self.users[step.file].iter().copied().filter(imports);
            let callers = self.calls().uses_of_file(step.file).map(|(user, _)| user);
            let users = BTreeSet::from_iter(importers.chain(callers));
            users.into_iter().map(|user| (user, None)).collect()
        };
        breadth_first(files.iter().map(start).collect(), users)
    }

    /// A symbol with its members, and then all definitions that depend on them, by distance.
    /// A use outside any definition is a step with none, and leads no further.
    pub(super) fn reach_definitions(&self, symbol: &Subject) -> Vec<Step> {
        let start = |it: Place| Step {
            file: it.file(),
            definition: Some(it.definition()),
            distance: 0,
            uses: 0,
        };
        let users = |step: Step| {
            let users = step.place().into_iter().flat_map(|place| self.calls().users(place));
            users.map(|(file, holder)| (file as usize, holder.map(|at| at as usize))).collect()
        };
        breadth_first(self.with_members(symbol).into_iter().map(start).collect(), users)
    }

    /// The definitions of a symbol, and of all that its file defines in it or for it.
    pub(super) fn with_members(&self, symbol: &Subject) -> Vec<Place> {
        let Some(first) = symbol.places.first() else { return Vec::new() };
        let (file, node) = (first.file(), &self.nodes[first.file()]);
        let is_symbol = |it| symbol.places.binary_search(&Place::new(file, it)).is_ok();
        let is_meant = |&it: &usize| {
            is_symbol(it)
                || node.owner(it) == Some(&node.symbol(first.definition()).name)
                || node.around(it).any(is_symbol)
        };
        (0..node.syntax.definitions.len()).filter(is_meant).map(|it| Place::new(file, it)).collect()
    }
}

fn breadth_first(
    mut steps: Vec<Step>,
    mut users: impl FnMut(Step) -> Vec<(usize, Option<usize>)>,
) -> Vec<Step> {
    let mut seen: FxHashSet<_> = steps.iter().map(|it| (it.file, it.definition)).collect();
    let mut at = 0;
    while let Some(&step) = steps.get(at) {
        for (file, definition) in users(step).into_iter().filter(|&it| seen.insert(it)) {
            steps.push(Step { file, definition, distance: step.distance + 1, uses: at });
        }
        at += 1;
    }
    steps
}
