//! What a name means with no receiver: from the innermost scope outwards.

use super::{Link, Meaning, Spot, Trace};
use crate::graph::calls::tables::is_import;
use crate::graph::families::{Sight, is_common};
use crate::graph::imports::Import;
use crate::graph::node::is_type;
use crate::graph::{Place, folder};
use crate::syntax::Kind;

/// A name with more definitions in sight is not resolved, which bounds the work for one use.
const MAX_IN_SIGHT: usize = 256;

impl<'a> Trace<'_, 'a> {
    /// `is_receiver` says that more names follow.
    pub(super) fn name(&self, spot: Spot, link: Link<'a>, is_receiver: bool) -> Meaning<'a> {
        let (tables, file) = (self.tables, spot.file);
        let (node, family) = (&tables.nodes[file], tables.family(file));
        let is_among = |words: &[String]| words.iter().any(|word| word == link.name);
        let is_module_word = [&family.own_word, &family.parent_word]
            .into_iter()
            .flatten()
            .any(|word| word == link.name);
        if link.is_path && is_module_word {
            return self.relative_module(spot, link.name);
        }
        if (is_among(&family.selves) || is_among(&family.supers))
            && let Some(of) = tables.type_around(file, spot.scope)
        {
            return match is_among(&family.selves) {
                true => Meaning::Object { of, is_exact: false },
                false => Meaning::Inherited(of),
            };
        }
        let scopes =
            spot.scope.into_iter().flat_map(|own| [own].into_iter().chain(node.around(own)));
        let mut may_be_inherited = false;
        for scope in scopes.map(Some).chain([None]) {
            let place = scope.map(|scope| Place::new(file, scope));
            let is_innermost = scope == spot.scope;
            let is_members = place.is_some_and(|place| is_type(tables.symbol(place).kind));
            if !is_members || is_innermost && !family.implicit_self {
                let is_late = !is_innermost || link.is_path;
                let before = if is_late { u32::MAX } else { spot.at };
                if let Some(found) = self.declared(file, scope, link, before, false) {
                    return found;
                }
            }
            let of = place.filter(|_| family.implicit_self).and_then(|own| tables.as_type(own));
            match of.and_then(|of| self.in_type(of, link)) {
                Some(Meaning::Outside | Meaning::Unknown) if !self.has_field(of, link) => {
                    may_be_inherited = true
                }
                Some(found) => return found,
                None => {}
            }
        }
        if let Some(found) = self.in_sight(file, link) {
            return found;
        }
        let is_capital = link.name.starts_with(char::is_uppercase);
        let is_outside = match family.sees {
            _ if is_among(&family.built_ins) => true,
            _ if self.is_exhausted() => false,
            Sight::All if is_capital => !tables.defined.contains(link.name),
            Sight::All => may_be_inherited && link.is_called && is_common(link.name),
            _ if is_receiver => is_capital || link.is_path,
            _ => !node.syntax.imports.is_empty() || is_common(link.name),
        };
        if is_outside { Meaning::Outside } else { Meaning::Unbound }
    }

    fn has_field(&self, of: Option<Place>, link: Link) -> bool {
        of.is_some_and(|of| {
            let declared = self.tables.bindings(of.file(), link.name, Some(Some(of.definition())));
            !link.is_called && !declared.is_empty()
        })
    }

    /// What one scope defines, binds `before` some byte, or imports wholesale.
    pub(super) fn declared(
        &self,
        file: usize,
        scope: Option<usize>,
        link: Link<'a>,
        before: u32,
        with_methods: bool,
    ) -> Option<Meaning<'a>> {
        let tables = self.tables;
        let kind = |place: &Place| tables.symbol(*place).kind;
        let defined = tables.children(file, scope, link.name).iter();
        let defined = defined.filter(|place| with_methods || kind(place) != Kind::Method);
        let defined = Vec::from_iter(defined.copied());
        // Where methods need no receiver, a call never means a variable.
        let may_be_variable = !(link.is_called && tables.family(file).implicit_self);
        let bindings = tables.bindings(file, link.name, Some(scope)).filter(|&at| {
            let bound = tables.binding(file, at);
            is_import(bound) || may_be_variable && bound.at <= before
        });
        let is_imported = bindings.clone().any(|at| is_import(tables.binding(file, at)));
        if defined.first().is_some_and(|first| kind(first) != Kind::Value || !is_imported) {
            return Some(Meaning::Defined(defined));
        }
        self.agreed(file, bindings).or_else(|| self.by_wildcard(file, scope, link))
    }

    /// What the file sees without naming it in an import.
    fn in_sight(&self, file: usize, link: Link<'a>) -> Option<Meaning<'a>> {
        let (tables, node) = (self.tables, &self.tables.nodes[file]);
        let family = tables.family(file);
        let in_included = |import: &Import<'a>| match *import {
            Import::File(module, _) => self.exported(module, link.name),
            Import::Folder(folder) => self.in_folder(folder, link.name),
        };
        let included = || tables.included[file].iter().find_map(in_included);
        if family.imports_folders || family.sees != Sight::All {
            let beside = tables.in_sight.get(&(node.family, Some(folder(&node.path)), link.name));
            let found = beside.map(|places| Meaning::Defined(places.clone())).or_else(included);
            if found.is_some() || family.sees != Sight::All {
                return found;
            }
        }
        let all = tables.in_sight.get(&(node.family, None, link.name))?;
        let usable = all.iter().filter(|place| node.may_use(&tables.nodes[place.file()]));
        let mut places = Vec::from_iter(usable.copied().take(MAX_IN_SIGHT));
        let first = tables.symbol(*places.first()?).kind;
        if family.imports_folders {
            // A package is one namespace, though its tests lie in another tree.
            let package = |file: usize| folder(&tables.nodes[file].path).rsplit('/').next();
            places.retain(|place| package(place.file()) == package(file));
        }
        // A function may have a prototype in another file.
        let most_files = match first {
            Kind::Module => MAX_IN_SIGHT,
            Kind::Function => 2,
            _ => 1,
        };
        let files = places.chunk_by(|a, b| a.file() == b.file()).count();
        Some(match (1..=most_files).contains(&files) {
            true => Meaning::Defined(places),
            false if first == Kind::Function => Meaning::Unbound,
            false => included().unwrap_or(Meaning::Unbound),
        })
    }
}
