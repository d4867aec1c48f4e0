//! The names by which a family's files and folders can be imported.

use regex_automata::meta::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Node;
use super::families::{Family, Search, folded};
use super::paths::{folder, join, split_name};

/// An import with more parts is none.
pub(super) const MAX_PARTS: usize = 32;

/// The modules of one family.
#[derive(Default)]
pub(super) struct Modules<'a> {
    /// By path, with and without its extension.
    pub files: FxHashMap<String, usize>,
    /// The folders that a file stands for.
    pub packages: FxHashSet<&'a str>,
    /// By folder, one of its files.
    pub folders: FxHashMap<&'a str, usize>,
    /// By the folded name of a package, one of its files and its folder.
    pub named: FxHashMap<String, Vec<(usize, &'a str)>>,
    /// By the folded end of a path, the files that have it, or that lie in a folder that has it.
    pub file_ends: FxHashMap<String, Vec<usize>>,
    pub folder_ends: FxHashMap<String, Vec<usize>>,
    pub roots: FxHashSet<&'a str>,
}

impl<'a> Modules<'a> {
    pub fn add(&mut self, family: &Family, at: usize, path: &'a str) {
        let (here, (stem, _)) = (folder(path), split_name(path));
        let module = join(here, stem);
        if family.folder_files.iter().any(|it| it == stem) && self.packages.insert(here) {
            self.files.entry(here.to_owned()).or_insert(at);
        }
        let is_first = *self.folders.entry(here).or_insert(at) == at;
        if family.search.contains(&Search::Suffix) {
            let note = |ends: &mut FxHashMap<String, Vec<usize>>, path: &str| {
                let starts = path.rmatch_indices('/').map(|it| it.0 + 1).chain([0]);
                for start in starts.take(MAX_PARTS) {
                    ends.entry(folded(&path[start..])).or_default().push(at);
                }
            };
            note(&mut self.file_ends, path);
            note(&mut self.file_ends, &module);
            if is_first && family.imports_folders {
                note(&mut self.folder_ends, here);
            }
        }
        self.files.insert(path.to_owned(), at);
        self.files.entry(module).or_insert(at);
    }

    pub fn name_packages(
        &mut self,
        family: &Family,
        nodes: &'a [Node],
        read: impl Fn(usize) -> Option<String>,
    ) {
        let manifest = family.manifest.as_ref();
        let manifest = manifest.map(|it| (&it.file, Regex::new(&it.name).expect("it is tested")));
        for (at, node) in nodes.iter().enumerate() {
            let (here, file) = (folder(&node.path), split_name(&node.path).1);
            if family.root_files.iter().any(|it| it == file) {
                self.roots.insert(here);
            }
            let name = match &manifest {
                Some((name, pattern)) if *name == file => read(at).and_then(|text| {
                    let mut groups = pattern.create_captures();
                    pattern.captures(&text, &mut groups);
                    Some(folded(&text[groups.get_group(1)?.range()]))
                }),
                _ if family.folders_are_packages
                    && self.files.get(here) == Some(&at)
                    && !self.packages.contains(folder(here)) =>
                {
                    Some(folded(split_name(here).1))
                }
                _ => None,
            };
            if let Some(name) = name {
                self.named.entry(name).or_default().push((at, here));
            }
        }
    }
}
