//! From an import as it is written to the file that it means.

use rustc_hash::FxHashMap;

use super::Node;
use super::families::{self, Family, Search, folded};
use super::modules::{MAX_PARTS, Modules};
use super::paths::{ancestors, closeness, folder, join};

/// Where a package keeps its modules.
const SOURCE_FOLDERS: [&str; 3] = ["", "src", "lib"];

/// What an import leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Import<'a> {
    /// A file, and the one name that is taken from it, if the import says so.
    File(usize, Option<&'a str>),
    Folder(&'a str),
}

/// Resolves the imports of a repository.
pub(super) struct Resolver<'a> {
    nodes: &'a [Node],
    modules: Vec<Modules<'a>>,
}

impl<'a> Resolver<'a> {
    /// `read` gives the text of a manifest.
    pub fn new(nodes: &'a [Node], read: impl Fn(usize) -> Option<String>) -> Self {
        let of_family = |(index, family): (usize, &Family)| {
            let mut modules = Modules::default();
            for (at, node) in
                nodes.iter().enumerate().filter(|(_, node)| node.family == Some(index))
            {
                modules.add(family, at, &node.path);
            }
            if !modules.files.is_empty() {
                modules.name_packages(family, nodes, &read);
            }
            modules
        };
        Self { nodes, modules: families::all().iter().enumerate().map(of_family).collect() }
    }

    /// The module `name` inside that of `file`.
    pub fn child(&self, file: usize, name: &str) -> Option<usize> {
        let node = &self.nodes[file];
        self.modules[node.family?].files.get(&join(node.module(), name)).copied()
    }

    /// `None` means that the import is of something outside the repository.
    pub fn resolve(&self, from: usize, import: &'a str) -> Option<Import<'a>> {
        let (node, index) = (&self.nodes[from], self.nodes[from].family?);
        let (family, modules) = (&families::all()[index], &self.modules[index]);
        let is_path = import.contains('/') || family.separators.is_empty();
        let separators = if is_path { "/" } else { &family.separators };
        let parts = import.split(|letter| separators.contains(letter)).map(str::trim);
        let parts: Vec<&str> = parts.filter(|part| !matches!(*part, "" | "*")).collect();
        if parts.len() > MAX_PARTS {
            return None;
        }
        let lookup = Lookup { nodes: self.nodes, family, modules, from, is_path };
        let (here, first) = (folder(&node.path), parts.first().copied());
        if import.starts_with('.') {
            let dots =
                if is_path { 1 } else { import.bytes().take_while(|byte| *byte == b'.').count() };
            return lookup.under(ancestors(here).nth(dots - 1)?, &parts, 0);
        }
        let is = |word: &Option<String>, part: &str| word.as_deref() == Some(part);
        if is(&family.own_word, first?) || is(&family.parent_word, first?) {
            let up = parts.iter().take_while(|part| is(&family.parent_word, part)).count();
            let base = ancestors(node.module()).nth(up)?;
            return lookup.under(base, &parts[up.max(1)..], 0);
        }
        if family.root_words.iter().any(|word| Some(&**word) == first) {
            return lookup.in_package(lookup.root(), &parts[1..], 0);
        }
        let searched = family.search.iter().find_map(|&search| lookup.search(search, &parts));
        searched.or_else(|| lookup.named(&parts))
    }
}

/// The search for one import.
struct Lookup<'a, 'm> {
    nodes: &'a [Node],
    family: &'static Family,
    modules: &'m Modules<'a>,
    from: usize,
    /// A path names a file with all its parts. Other imports may go on to a name in the file.
    is_path: bool,
}

impl<'a> Lookup<'a, '_> {
    fn here(&self) -> &'a str {
        folder(&self.nodes[self.from].path)
    }

    fn root(&self) -> &'a str {
        ancestors(self.here()).find(|folder| self.modules.roots.contains(folder)).unwrap_or("")
    }

    fn search(&self, search: Search, parts: &[&'a str]) -> Option<Import<'a>> {
        match search {
            Search::Module => self.under(self.nodes[self.from].module(), parts, 1),
            Search::Folder => self.under(self.here(), parts, 1),
            Search::Ancestors => ancestors(self.here())
                .filter(|folder| !self.modules.packages.contains(folder))
                .find_map(|folder| self.in_package(folder, parts, 1)),
            Search::Root if parts.len() > 1 => self.in_package(self.root(), parts, 1),
            Search::Root => None,
            Search::Suffix => self.by_end(parts),
        }
    }

    fn named(&self, parts: &[&'a str]) -> Option<Import<'a>> {
        (1..=parts.len()).rev().find_map(|length| {
            let packages = self.modules.named.get(&folded(&parts[..length].join("/")))?;
            let (file, base) = *nearest(self.nodes, self.from, packages, |package| package.0)?;
            self.in_package(base, &parts[length..], 0).filter(|_| self.may_guess(file))
        })
    }

    fn in_package(&self, base: &str, parts: &[&'a str], least: usize) -> Option<Import<'a>> {
        SOURCE_FOLDERS.iter().find_map(|folder| self.under(&join(base, folder), parts, least))
    }

    /// What the longest start of `parts`, of `least` or more, names in the folder `base`.
    fn under(&self, base: &str, parts: &[&'a str], least: usize) -> Option<Import<'a>> {
        let least = if self.is_path { parts.len() } else { least };
        (least..=parts.len()).rev().find_map(|length| {
            let path = join(base, &parts[..length].join("/"));
            let folder = self.modules.folders.get_key_value(&*path);
            if let Some((folder, _)) = folder.filter(|_| self.family.imports_folders) {
                return Some(Import::Folder(folder));
            }
            // TypeScript imports `a.ts` as `a.js`.
            let other_extension = || {
                let (module, extension) = path.rsplit_once('.')?;
                self.modules.files.get(module).filter(|_| extension.ends_with("js"))
            };
            let file = self.modules.files.get(&path).or_else(other_extension)?;
            Some(Import::File(*file, parts.get(length).copied()))
        })
    }

    fn by_end(&self, parts: &[&'a str]) -> Option<Import<'a>> {
        // What is left of `java.util.List` must not be taken for a folder named `java`.
        let least = if self.is_path { parts.len() } else { parts.len().min(2) };
        (least..=parts.len()).rev().find_map(|length| {
            let end = folded(&parts[..length].join("/"));
            let find = |ends: &FxHashMap<String, Vec<usize>>| {
                let file = *nearest(self.nodes, self.from, ends.get(&end)?, |file| *file)?;
                self.may_guess(file).then_some(file)
            };
            let in_folder = || Some(folder(&self.nodes[find(&self.modules.folder_ends)?].path));
            let file = find(&self.modules.file_ends);
            let file = file.map(|file| Import::File(file, parts.get(length).copied()));
            file.or_else(|| in_folder().map(Import::Folder))
        })
    }

    fn may_guess(&self, file: usize) -> bool {
        self.nodes[self.from].may_use(&self.nodes[file])
    }
}

/// Of `items`, which are in the order of their files, the one that lies closest to `from`.
fn nearest<'a, T>(
    nodes: &[Node],
    from: usize,
    items: &'a [T],
    file: impl Fn(&T) -> usize,
) -> Option<&'a T> {
    let after = items.partition_point(|item| file(item) < from);
    let around = items[after.saturating_sub(1)..].iter().take(3).filter(|item| file(item) != from);
    around.max_by_key(|item| closeness(&nodes[from].path, &nodes[file(item)].path))
}
