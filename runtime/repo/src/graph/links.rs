//! Which definitions and files each file uses.
//!
//! No types are known, so a name is matched only where an import, or the language's rules of
//! sight, make the match likely. A missing link misleads less than a false one.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::families::{self, Sight, is_common};
use super::imports::{Import, Resolver};
use super::paths::{closeness, folder, inside};
use super::{Node, Place};

/// A name with more definitions links nothing, which bounds the work for one use.
const MAX_DEFINITIONS: usize = 256;
/// A name that could mean as many files or more links none of them.
const AMBIGUOUS: usize = 4;
/// How many files one import can bring into sight.
const MAX_PASSED_ON: usize = 512;

/// A name in one file that means a definition.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub target: Place,
    pub weight: f32,
}

/// What one file uses.
#[derive(Default)]
pub(crate) struct Links {
    pub uses: Vec<Use>,
    /// The files that it imports, in order.
    pub imported: Vec<usize>,
}

pub(super) fn link(nodes: &[Node], read: impl Fn(usize) -> Option<String>) -> Vec<Links> {
    let resolver = Resolver::new(nodes, read);
    let resolve = |(from, node): (usize, &'_ Node)| {
        let written = nodes[from].syntax.imports.iter().filter(|it| !node.imports_itself(it));
        written.map(|it| (&**it, resolver.resolve(from, it))).collect()
    };
    let imports: Vec<Vec<_>> = nodes.par_iter().enumerate().map(resolve).collect();
    let mut definitions: FxHashMap<_, Vec<Place>> = FxHashMap::default();
    for (file, node) in nodes.iter().enumerate() {
        for (at, symbol) in node.syntax.definitions.iter().enumerate() {
            if let Some(family) = node.family.filter(|_| node.is_linkable(at)) {
                definitions.entry((family, &*symbol.name)).or_default().push(Place::new(file, at));
            }
        }
    }
    let passed_on = (0..nodes.len()).into_par_iter().map(|it| passed_on(nodes, &imports, it));
    let linker = Linker { nodes, passed_on: passed_on.collect(), imports, definitions };
    (0..nodes.len()).into_par_iter().map(|it| linker.links(it).unwrap_or_default()).collect()
}

type Imports<'a> = Vec<(&'a str, Option<Import<'a>>)>;

/// The files whose names an import of `file` may bring, each with its distance from `file`.
fn passed_on(nodes: &[Node], imports: &[Imports], file: usize) -> FxHashMap<usize, u8> {
    let (mut found, mut queue) = (FxHashMap::from_iter([(file, 0)]), vec![(file, 0u8)]);
    let module = nodes[file].module();
    let mut next = 0;
    while let Some(&(at, distance)) = queue.get(next) {
        next += 1;
        for (_, import) in
            imports[at].iter().filter(|_| at == file || nodes[at].stands_for_folder())
        {
            if let Some(Import::File(to, _)) = *import
                && inside(&nodes[to].path, module).is_some()
                && found.len() < MAX_PASSED_ON
                && !found.contains_key(&to)
            {
                found.insert(to, distance.saturating_add(1));
                queue.push((to, distance.saturating_add(1)));
            }
        }
    }
    found
}

struct Linker<'a> {
    nodes: &'a [Node],
    imports: Vec<Imports<'a>>,
    passed_on: Vec<FxHashMap<usize, u8>>,
    definitions: FxHashMap<(usize, &'a str), Vec<Place>>,
}

/// What one file can see.
#[derive(Default)]
struct Scope<'a> {
    /// The files of whole modules that it imports, with the steps by which they are passed on.
    files: FxHashMap<usize, u8>,
    folders: FxHashSet<&'a str>,
    /// The names that it imports one by one. Those from outside the repository have no places.
    names: FxHashMap<&'a str, Vec<Place>>,
}

impl<'a> Linker<'a> {
    fn links(&self, from: usize) -> Option<Links> {
        let (node, family) = (&self.nodes[from], self.nodes[from].family?);
        let (scope, mut imported) = self.scope(from, family);
        let references = &node.syntax.references;
        let mut uses = Vec::new();
        let mut add = |reference: Option<usize>, places: &[Place]| {
            let count = reference.map_or(1, |it| references[it].count.max(1));
            let weight = (1.0 + (count as f32).ln()) / places.len() as f32;
            uses.extend(places.iter().map(|&target| Use { target, weight }));
        };
        // Types come first, since a member is only believed if its type is in use.
        let (mut types, mut members) = (FxHashSet::default(), Vec::new());
        for (at, reference) in references.iter().enumerate() {
            match self.outer(from, family, &scope, &reference.name) {
                Some(places) if !places.is_empty() => {
                    types.insert(&*reference.name);
                    add(Some(at), &places);
                }
                Some(_) => members.push(at),
                None => {}
            }
        }
        let mut named: Vec<_> = scope.names.iter().filter(|it| !it.1.is_empty()).collect();
        named.sort_unstable();
        for (name, places) in named {
            if types.insert(name) {
                add(None, places);
            }
        }
        imported.sort_unstable();
        imported.dedup();
        for at in members {
            let name = &*references[at].name;
            let likelihood = |place: Place| {
                let other = &self.nodes[place.file()];
                let owner = other.owner(place.definition())?;
                let is_imported = imported.binary_search(&place.file()).is_ok();
                let is_seen = is_imported || scope.files.contains_key(&place.file());
                let is_near = scope.folders.contains(folder(&other.path));
                match () {
                    () if place.file() == from => Some(0),
                    () if is_common(name) || !node.may_use(other) => None,
                    () if types.contains(owner) && (is_seen || is_near) => Some(1),
                    () if types.contains(owner) && is_compound(name) => Some(2),
                    () if (is_seen || is_near) && is_compound(name) => Some(3),
                    () => None,
                }
            };
            add(Some(at), &self.likeliest(family, name, likelihood));
        }
        Some(Links { uses, imported })
    }

    fn scope(&self, from: usize, family: usize) -> (Scope<'a>, Vec<usize>) {
        let (mut scope, mut imported) = (Scope::default(), Vec::new());
        if families::all()[family].sees != Sight::Nothing {
            scope.folders.insert(folder(&self.nodes[from].path));
        }
        for &(written, import) in &self.imports[from] {
            match import {
                Some(Import::File(file, Some(name))) => {
                    let distance = |place: Place| {
                        let is_outer = self.nodes[place.file()].owner(place.definition()).is_none();
                        self.passed_on[file]
                            .get(&place.file())
                            .filter(|_| is_outer)
                            .map(|it| *it as usize)
                    };
                    // A name that is only passed on leads to the file that defines it.
                    let places = self.likeliest(family, name, distance);
                    imported.extend(places.iter().map(|it| it.file()));
                    imported.extend(places.is_empty().then_some(file));
                    if !places.is_empty() {
                        scope.names.insert(name, places);
                    }
                }
                Some(Import::File(file, None)) => {
                    imported.push(file);
                    for (&file, &distance) in &self.passed_on[file] {
                        let known = scope.files.entry(file).or_insert(distance);
                        *known = distance.min(*known);
                    }
                }
                Some(Import::Folder(folder)) => drop(scope.folders.insert(folder)),
                None => {
                    let separators = &families::all()[family].separators;
                    if let Some((_, name)) = written.rsplit_once(|it| separators.contains(it)) {
                        scope.names.entry(name).or_default();
                    }
                }
            }
        }
        imported.retain(|&it| it != from);
        (scope, imported)
    }

    /// The definitions outside any type that `name` means, or `None` if it is another project's.
    fn outer(&self, from: usize, family: usize, scope: &Scope, name: &str) -> Option<Vec<Place>> {
        let sees_all = families::all()[family].sees == Sight::All;
        let (node, is_common) = (&self.nodes[from], is_common(name));
        match scope.names.get(name) {
            Some(places) if !places.is_empty() => return Some(places.clone()),
            // Where a module's name need not match its path, the import may be of this project.
            Some(_) if !(sees_all && is_compound(name)) => return None,
            _ => {}
        }
        let is_telling = !is_common && (is_compound(name) || name.starts_with(char::is_uppercase));
        Some(self.likeliest(family, name, |place| {
            let other = &self.nodes[place.file()];
            match scope.files.get(&place.file()) {
                _ if other.owner(place.definition()).is_some() => None,
                _ if place.file() == from => Some(0),
                Some(0) => Some(1),
                _ if is_common && name.starts_with(char::is_lowercase) => None,
                Some(2..) if !is_telling => None,
                Some(&distance) => Some(1 + distance as usize),
                None if !node.may_use(other) => None,
                None if scope.folders.contains(folder(&other.path)) => Some(1),
                None if sees_all && is_telling => {
                    Some(usize::MAX - closeness(&node.path, &other.path))
                }
                None => None,
            }
        }))
    }

    /// The definitions of `name` whose `doubt` is least, unless they are in too many files.
    fn likeliest(
        &self,
        family: usize,
        name: &str,
        doubt: impl Fn(Place) -> Option<usize>,
    ) -> Vec<Place> {
        let all = self.definitions.get(&(family, name)).filter(|it| it.len() <= MAX_DEFINITIONS);
        let doubted = all.into_iter().flatten().filter_map(|&it| Some((doubt(it)?, it)));
        let doubted: Vec<_> = doubted.collect();
        let least = doubted.iter().map(|it| it.0).min();
        let best: Vec<_> = doubted.iter().filter(|it| Some(it.0) == least).map(|it| it.1).collect();
        let files = best.chunk_by(|a, b| a.file() == b.file()).count();
        if files < AMBIGUOUS { best } else { Vec::new() }
    }
}

/// Whether `name` has several words.
fn is_compound(name: &str) -> bool {
    let name = name.trim_matches('_');
    let mut pairs = name.chars().zip(name.chars().skip(1));
    name.contains('_') || pairs.any(|(a, b)| a.is_lowercase() && b.is_uppercase())
}
