//! What imports bring, through aliases and re-exports.

use super::{Link, Meaning, Spot, Trace};
use crate::graph::families::{self, Sight};
use crate::graph::imports::Import;
use crate::graph::{Place, split_name};
use crate::syntax::Kind;

impl<'a> Trace<'_, 'a> {
    /// What the import that is a file's binding `at` brings.
    pub fn imported(&self, file: usize, at: usize) -> Meaning<'a> {
        let (tables, bound) = (self.tables, self.tables.binding(file, at));
        let family = tables.family(file);
        let parts = bound.target.split(|letter| family.separators.contains(letter));
        let parts = Vec::from_iter(parts.filter(|part| !part.is_empty()));
        let spot = Spot { file, scope: bound.holder.map(|holder| holder as usize), at: bound.at };
        let first = parts.first().copied().unwrap_or_default();
        let is_inner =
            family.parent_word.as_deref() == Some(first) && self.is_in_inner_module(spot);
        let (start, rest) = match tables.imports[file][at] {
            _ if is_inner => (Meaning::Module(file), &parts[1..]),
            Some(Import::File(module, Some(name))) => {
                let named = parts.iter().rposition(|part| *part == name);
                (self.module(module), &parts[named.unwrap_or(parts.len())..])
            }
            Some(Import::File(module, None)) => (self.module(module), &[][..]),
            Some(Import::Folder(folder)) => (Meaning::Folder(folder), &[][..]),
            None => match tables.children(file, None, first) {
                own @ [_, ..] if family.own_word.is_some() => {
                    (Meaning::Defined(own.to_vec()), &parts[1..])
                }
                _ => return self.not_found(file, &bound.target, &parts),
            },
        };
        let names = rest.iter().copied().chain(bound.member.as_deref());
        names.fold(start, |module, name| self.member(&self.defined_value(module), Link::new(name)))
    }

    /// An import that leads to no file is another project's, unless it looks like this one's.
    fn not_found(&self, file: usize, written: &str, parts: &[&'a str]) -> Meaning<'a> {
        let tables = self.tables;
        if let [.., namespace, name] = *parts {
            // A namespace need not match its path.
            let is_inside = |place: &&Place| {
                let declared = &tables.nodes[place.file()].syntax.definitions;
                declared.iter().take(4).any(|own| own.kind == Kind::Module && own.name == namespace)
            };
            let all = tables.in_sight.get(&(tables.nodes[file].family, None, name));
            if let Some(place) = all.into_iter().flatten().find(is_inside) {
                return Meaning::Defined(vec![*place]);
            }
        }
        let is_alias = written.starts_with(['.', '@', '#', '~', '$']);
        if is_alias { Meaning::Unbound } else { Meaning::Outside }
    }

    /// A file as an import means it. Where all names are in sight, that is its main type.
    fn module(&self, file: usize) -> Meaning<'a> {
        let stem = split_name(&self.tables.nodes[file].path).0;
        match self.tables.children(file, None, stem) {
            main @ [_, ..] if self.tables.family(file).sees == Sight::All => {
                Meaning::Defined(main.to_vec())
            }
            _ => Meaning::Module(file),
        }
    }

    /// What a file defines or passes on under `name`.
    pub(super) fn exported(&self, file: usize, name: &'a str) -> Option<Meaning<'a>> {
        self.step(|| self.declared(file, None, Link::new(name), u32::MAX, true))
    }

    pub(super) fn in_module(&self, file: usize, link: Link<'a>) -> Option<Meaning<'a>> {
        let child = || self.tables.resolver.child(file, link.name).map(Meaning::Module);
        let of_default = || {
            let default =
                self.exported(file, "default").filter(|own| *own != Meaning::Module(file));
            Some(self.member(&self.defined_value(default?), link))
        };
        let first = if link.is_path { child() } else { None };
        first
            .or_else(|| self.exported(file, link.name))
            .or_else(child)
            .or_else(|| self.step(of_default))
    }

    pub(super) fn in_folder(&self, folder: &'a str, name: &'a str) -> Option<Meaning<'a>> {
        let find = |family| self.tables.in_sight.get(&(Some(family), Some(folder), name));
        let all = families::all().iter().enumerate();
        let places = all.filter(|(_, own)| own.imports_folders).find_map(|(at, _)| find(at))?;
        Some(Meaning::Defined(places.clone()))
    }

    /// What a scope's imports of all names bring under one.
    pub(super) fn by_wildcard(
        &self,
        file: usize,
        scope: Option<usize>,
        link: Link<'a>,
    ) -> Option<Meaning<'a>> {
        let mut is_open = false;
        for at in self.tables.bindings(file, "*", Some(scope)) {
            let found = match self.defined_value(self.bound(file, at)) {
                Meaning::Module(module) if module != file => self.exported(module, link.name),
                Meaning::Folder(folder) => self.in_folder(folder, link.name),
                Meaning::Defined(places) => self.step(|| self.in_namespace(places[0], link)),
                Meaning::Object { of, .. } => {
                    self.in_type(of, link).filter(|own| matches!(own, Meaning::Defined(_)))
                }
                other => {
                    is_open |= matches!(other, Meaning::Unknown | Meaning::Unbound);
                    None
                }
            };
            if found.is_some() {
                return found;
            }
            if is_open && self.is_exhausted() {
                break;
            }
        }
        (is_open && link.is_called).then_some(Meaning::Unbound)
    }

    fn is_in_inner_module(&self, spot: Spot) -> bool {
        let node = &self.tables.nodes[spot.file];
        let mut scopes =
            spot.scope.into_iter().flat_map(|own| [own].into_iter().chain(node.around(own)));
        scopes.any(|scope| node.symbol(scope).kind == Kind::Module)
    }

    /// The module that `self::` or `super::` stands for.
    pub(super) fn relative_module(&self, spot: Spot, word: &'a str) -> Meaning<'a> {
        match self.tables.resolver.resolve(spot.file, word) {
            _ if self.is_in_inner_module(spot) => Meaning::Module(spot.file),
            Some(Import::File(module, None)) => Meaning::Module(module),
            _ => Meaning::Unbound,
        }
    }

    /// The module that the start of `chain` spells out with no import, and how many names that is.
    pub(super) fn qualifier(&self, file: usize, chain: &'a str) -> Option<(usize, Meaning<'a>)> {
        let tables = self.tables;
        let (first, _) = chain.split_once('.')?;
        let found = |(length, path): (usize, &'a str)| match tables.resolver.resolve(file, path)? {
            Import::File(module, None) => Some((length, self.module(module))),
            _ => None,
        };
        if let Some(module) =
            first.strip_suffix(':').filter(|_| tables.family(file).own_word.is_some())
        {
            return found((1, module));
        }
        // `a.b.f()` after `import a.b`, where `a` is only a folder.
        let written = &tables.nodes[file].syntax.imports;
        let is_start = |path: &&String| {
            chain.strip_prefix(path.as_str()).is_some_and(|rest| rest.starts_with('.'))
        };
        let path = written
            .iter()
            .filter(is_start)
            .filter(|path| path.contains('.'))
            .max_by_key(|path| path.len())?;
        found((path.split('.').count(), path))
    }
}
