//! The definitions and bindings of a repository, arranged for looking names up.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::families::{self, Family, Sight};
use crate::graph::imports::{Import, Resolver};
use crate::graph::node::is_type;
use crate::graph::{Node, Place, folder};
use crate::syntax::usage::{Binding, Relation};
use crate::syntax::{Kind, Symbol};

/// A use means no more overloads of its name, which bounds what is kept for one use.
const MAX_OVERLOADS: usize = 256;

type Places<K> = FxHashMap<K, Vec<Place>>;

pub(super) struct Tables<'a> {
    pub nodes: &'a [Node],
    pub resolver: &'a Resolver<'a>,
    /// Every name that something defines.
    pub defined: FxHashSet<&'a str>,
    /// Per file, its definitions by the one around them and their name.
    children: Vec<Places<(Option<usize>, &'a str)>>,
    /// Per file and binding, where its import leads.
    pub imports: Vec<Vec<Option<Import<'a>>>>,
    /// Per file, where the imports lead that bind no name, such as `#include`.
    pub included: Vec<Vec<Import<'a>>>,
    /// What needs no import, by its family, its folder or `None` for any, and its name.
    pub in_sight: Places<(Option<usize>, Option<&'a str>, &'a str)>,
    /// The type of each extension, and of each method that is written outside it.
    homes: FxHashMap<Place, Place>,
    /// Per type with members that are written outside it: its extensions, and those members.
    pub extensions: Places<Place>,
    outer_members: Places<(Place, &'a str)>,
}

impl<'a> Tables<'a> {
    /// The result knows nothing of what is written outside its type, until that is `attach`ed.
    pub fn new(nodes: &'a [Node], resolver: &'a Resolver<'a>) -> Self {
        let files = || nodes.par_iter().enumerate();
        let imports = files().map(|(file, node)| {
            let resolve = |bound: &'a Binding| {
                is_import(bound).then(|| resolver.resolve(file, &bound.target))?
            };
            node.syntax.usage.bindings.iter().map(resolve).collect()
        });
        let included = files().map(|(file, node)| {
            let binds = node.syntax.usage.bindings.iter().any(is_import);
            let written = node.syntax.imports.iter().filter(|_| !binds);
            written.filter_map(|import| resolver.resolve(file, import)).collect()
        });
        let (mut defined, mut in_sight) = (FxHashSet::default(), Places::default());
        for (file, node) in nodes.iter().enumerate() {
            let Some(family) = node.rules() else { continue };
            defined.extend(node.syntax.usage.bindings.iter().map(|bound| &*bound.name));
            for (at, symbol) in node.syntax.definitions.iter().enumerate() {
                defined.insert(&*symbol.name);
                let is_mixed_in = family.modules_are_values
                    && symbol.kind == Kind::Function
                    && node.around(at).next().is_some();
                if family.sees == Sight::Nothing
                    || is_mixed_in
                    || !node.is_linkable(at)
                    || node.owner(at).is_some()
                {
                    continue;
                }
                let anywhere = (family.sees == Sight::All).then_some(None);
                for folder in anywhere.into_iter().chain([Some(folder(&node.path))]) {
                    let places = in_sight.entry((node.family, folder, &*symbol.name)).or_default();
                    places.push(Place::new(file, at));
                }
            }
        }
        let (homes, extensions, outer_members) = Default::default();
        let (imports, included) = (imports.collect(), included.collect());
        let children = files().map(children).collect();
        Self {
            nodes,
            resolver,
            defined,
            children,
            imports,
            included,
            in_sight,
            homes,
            extensions,
            outer_members,
        }
    }

    /// Makes `part`, an extension or a method, belong to the type `home`.
    pub fn attach(&mut self, part: Place, home: Place) {
        self.homes.insert(part, home);
        let node = &self.nodes[part.file()];
        let mut members = vec![part.definition()];
        let extensions = self.extensions.entry(home).or_default();
        if node.symbol(part.definition()).kind == Kind::Extension {
            extensions.push(part);
            let after = part.definition() + 1..node.syntax.definitions.len();
            let inside =
                after.take_while(|&at| node.around(at).any(|own| own == part.definition()));
            members = inside.filter(|&at| !node.is_local(at)).collect();
        }
        for at in members {
            let places = self.outer_members.entry((home, &node.symbol(at).name)).or_default();
            add_overload(places, Place::new(part.file(), at));
        }
    }

    pub fn symbol(&self, place: Place) -> &'a Symbol {
        self.nodes[place.file()].symbol(place.definition())
    }

    pub fn family(&self, file: usize) -> &'static Family {
        self.nodes[file].rules().expect("only code has calls")
    }

    /// The definitions of `name` right inside `scope`.
    pub fn children(&self, file: usize, scope: Option<usize>, name: &'a str) -> &[Place] {
        self.children[file].get(&(scope, name)).map_or(&[], Vec::as_slice)
    }

    /// The members of a type that have `name`, without those that it inherits.
    pub fn own_members(&self, of: Place, name: &'a str) -> Vec<Place> {
        let inner = self.children(of.file(), Some(of.definition()), name).iter();
        inner.chain(self.outer_members.get(&(of, name)).into_iter().flatten()).copied().collect()
    }

    pub fn has_children(&self, place: Place) -> bool {
        let (node, next) = (&self.nodes[place.file()], place.definition() + 1);
        next < node.syntax.definitions.len() && node.around(next).next() == Some(place.definition())
    }

    pub fn has_outer_members(&self, place: Place) -> bool {
        self.extensions.contains_key(&place)
    }

    /// What runs when `of` is called, if that is a type.
    pub fn constructors(&self, of: Place) -> Vec<Place> {
        let Symbol { name, kind, .. } = self.symbol(of);
        let names = families::constructors().iter().chain([name]).filter(|_| is_type(*kind));
        names.flat_map(|name| self.own_members(of, name)).collect()
    }

    /// The indexes of a file's bindings of `name`, in one scope or else in all.
    pub fn bindings(&self, file: usize, name: &str, scope: Option<Option<usize>>) -> Range<usize> {
        let all = &self.nodes[file].syntax.usage.bindings;
        let order = |bound: &Binding| {
            let holder = bound.holder.map(|holder| holder as usize);
            // Some names are empty, and `memcmp` is very slow on their dangling pointers.
            bound.name.bytes().cmp(name.bytes()).then(holder.cmp(&scope.unwrap_or(holder)))
        };
        let start = all.partition_point(|bound| order(bound).is_lt());
        match all.get(start).is_some_and(|bound| order(bound).is_eq()) {
            true => start..start + all[start..].partition_point(|bound| order(bound).is_eq()),
            false => start..start,
        }
    }

    pub fn binding(&self, file: usize, at: usize) -> &'a Binding {
        &self.nodes[file].syntax.usage.bindings[at]
    }

    /// The type that a definition is, extends, or is a method of though written outside it.
    pub fn as_type(&self, place: Place) -> Option<Place> {
        self.homes.get(&place).copied().or(is_type(self.symbol(place).kind).then_some(place))
    }

    /// What `self` stands for in `scope`.
    pub fn type_around(&self, file: usize, scope: Option<usize>) -> Option<Place> {
        let (node, mut is_in_method) = (&self.nodes[file], false);
        for at in [scope?].into_iter().chain(node.around(scope?)) {
            let (place, kind) = (Place::new(file, at), node.symbol(at).kind);
            let is_mixin = kind == Kind::Module && self.family(file).modules_are_values;
            match self.as_type(place) {
                Some(found) => return Some(found),
                None if is_mixin || is_in_method && kind == Kind::Value => return Some(place),
                None if is_in_method => return None,
                None => is_in_method = kind == Kind::Method,
            }
        }
        None
    }
}

pub(super) fn is_import(bound: &Binding) -> bool {
    matches!(bound.relation, Relation::Import | Relation::Package | Relation::Wildcard)
}

fn children((file, node): (usize, &Node)) -> Places<(Option<usize>, &str)> {
    let mut children = Places::default();
    for (at, symbol) in node.syntax.definitions.iter().enumerate().filter(|_| node.family.is_some())
    {
        if symbol.kind.is_referable() && !node.is_declaration(at) && node.stated_owner(at).is_none()
        {
            let places = children.entry((node.around(at).next(), &*symbol.name)).or_default();
            add_overload(places, Place::new(file, at));
        }
    }
    children
}

fn add_overload(overloads: &mut Vec<Place>, place: Place) {
    if overloads.len() < MAX_OVERLOADS {
        overloads.push(place);
    }
}
