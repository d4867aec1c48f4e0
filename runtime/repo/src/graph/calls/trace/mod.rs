//! Following a chain of names to what it means.

mod imported;
mod members;
mod names;

use std::cell::Cell;

use super::tables::{Tables, is_import};
use crate::graph::Place;
use crate::graph::node::is_type;
use crate::syntax::Kind;
use crate::syntax::usage::{BUILT_IN, Relation, UNKNOWN};

/// The look-ups that one chain may take. This also ends circles of imports and of bases.
const MAX_STEPS: usize = 400;
/// How many look-ups may wait for one another.
const MAX_DEPTH: usize = 24;

#[derive(Clone, PartialEq)]
pub(super) enum Meaning<'a> {
    Module(usize),
    /// A package whose files share their names.
    Folder(&'a str),
    /// Some definitions of one name; at least one.
    Defined(Vec<Place>),
    /// A value of a type. Unless it is exact, it may be of one that inherits from that.
    Object {
        of: Place,
        is_exact: bool,
    },
    /// What a type inherits.
    Inherited(Place),
    /// It belongs to the language or to another project.
    Outside,
    /// A value of which nothing is known.
    Unknown,
    /// A name whose definition was not found.
    Unbound,
}

/// Where a chain is written.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub file: usize,
    pub scope: Option<usize>,
    pub at: u32,
}

/// One name of a chain.
#[derive(Clone, Copy)]
struct Link<'a> {
    name: &'a str,
    is_called: bool,
    /// Whether it is written as a module or a type, and so is no variable.
    is_path: bool,
}

impl<'a> Link<'a> {
    fn new(text: &'a str) -> Self {
        let name = text.trim_end_matches(['(', ')', ':']);
        Self { name, is_called: text.ends_with(')'), is_path: text.ends_with(':') }
    }
}

/// The work on one chain.
pub(super) struct Trace<'t, 'a> {
    tables: &'t Tables<'a>,
    steps: Cell<usize>,
    depth: Cell<usize>,
}

impl<'t, 'a> Trace<'t, 'a> {
    pub fn new(tables: &'t Tables<'a>) -> Self {
        Self { tables, steps: Cell::new(0), depth: Cell::new(0) }
    }

    /// The receiver of the last name of `chain`, if it has one, and what that name means.
    pub fn follow(&self, spot: Spot, chain: &'a str) -> (Option<Meaning<'a>>, Meaning<'a>) {
        let mut links = chain.split('.').map(Link::new);
        let Some(mut link) = links.next() else { return (None, Meaning::Unknown) };
        let mut meaning = match link.name {
            UNKNOWN => Meaning::Unknown,
            BUILT_IN => Meaning::Outside,
            name if name.starts_with(|first: char| first.is_ascii_digit()) => Meaning::Outside,
            _ => self.name(spot, link, link.name.len() + 2 < chain.len()),
        };
        if matches!(meaning, Meaning::Outside | Meaning::Unbound)
            && let Some((length, module)) = self.qualifier(spot.file, chain)
        {
            meaning = module;
            link = links.by_ref().take(length - 1).last().unwrap_or(link);
        }
        let (mut receiver, mut before) = (None, None);
        for next in links {
            let value = self.value(spot.file, meaning, before, link);
            meaning = self.member(&value, next);
            (receiver, before, link) = (Some(value), Some(link), next);
        }
        (receiver, meaning)
    }

    /// What is used when a name with `meaning` is: for a module, what it exports by default.
    pub fn callee(&self, meaning: Meaning<'a>) -> Meaning<'a> {
        match meaning {
            Meaning::Module(module) => self.exported(module, "default").unwrap_or(meaning),
            other => other,
        }
    }

    /// Does `work`, unless the chain has taken too much already.
    fn step<T>(&self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        if self.steps.replace(self.steps.get() + 1) >= MAX_STEPS || self.depth.get() >= MAX_DEPTH {
            return None;
        }
        self.depth.update(|depth| depth + 1);
        let result = work();
        self.depth.update(|depth| depth - 1);
        result
    }

    fn is_exhausted(&self) -> bool {
        self.steps.get() >= MAX_STEPS
    }

    /// What `link` gives as a receiver, when its name has `meaning`.
    fn value(
        &self,
        file: usize,
        meaning: Meaning<'a>,
        before: Option<Link>,
        link: Link,
    ) -> Meaning<'a> {
        match meaning {
            // Another project's function may hand back one of this project's objects.
            Meaning::Outside if link.is_called => {
                let is_capital = |link: Link| link.name.starts_with(char::is_uppercase);
                let is_built_in =
                    self.tables.family(file).built_ins.iter().any(|own| own == link.name);
                let is_factory =
                    before.is_some_and(|own| own.is_path && !self.is_wrapper(file, own));
                let is_own = is_capital(link) || is_built_in || is_factory;
                if is_own { Meaning::Outside } else { Meaning::Unknown }
            }
            Meaning::Unbound if link.is_called => Meaning::Unknown,
            Meaning::Module(module) if link.is_called => {
                let default = self.exported(module, "default").filter(|found| *found != meaning);
                default.map_or(Meaning::Unknown, |found| self.defined_value(found))
            }
            other => self.defined_value(other),
        }
    }

    fn is_wrapper(&self, file: usize, link: Link) -> bool {
        self.tables.family(file).wrappers.iter().any(|wrapper| wrapper == link.name)
    }

    /// A type's instance, a function's result, or what a constant was given.
    fn defined_value(&self, meaning: Meaning<'a>) -> Meaning<'a> {
        let Meaning::Defined(places) = &meaning else { return meaning };
        let is_a_type = |place: &&Place| is_type(self.tables.symbol(**place).kind);
        let place = *places.iter().find(is_a_type).unwrap_or(&places[0]);
        let (file, symbol) = (place.file(), self.tables.symbol(place));
        let (name, scope) = match symbol.kind {
            kind if is_type(kind) => return Meaning::Object { of: place, is_exact: true },
            Kind::Module => return meaning,
            // A constructor function, with methods on its prototype.
            Kind::Function if self.tables.has_outer_members(place) => {
                return Meaning::Object { of: place, is_exact: true };
            }
            Kind::Value if self.tables.has_children(place) => return meaning,
            Kind::Value => {
                (&*symbol.name, self.tables.nodes[file].around(place.definition()).next())
            }
            _ => ("", Some(place.definition())),
        };
        let found = self.step(|| {
            let found = self.agreed(file, self.tables.bindings(file, name, Some(scope)))?;
            Some(if found == meaning { Meaning::Unknown } else { self.defined_value(found) })
        });
        found.unwrap_or(Meaning::Unknown)
    }

    /// What some bindings of one name say: a declared type, or else what they all agree on.
    fn agreed(&self, file: usize, bindings: impl Iterator<Item = usize>) -> Option<Meaning<'a>> {
        let mut all = Vec::from_iter(bindings.take(MAX_STEPS));
        let is_stated = |&at: &usize| {
            let bound = self.tables.binding(file, at);
            is_import(bound) || bound.relation != Relation::Value && bound.target != UNKNOWN
        };
        if all.iter().any(is_stated) {
            all.retain(is_stated);
        }
        let mut meanings = all.into_iter().map(|at| self.bound(file, at));
        let first = meanings.next()?;
        let is_agreed = first == Meaning::Unknown || meanings.all(|other| other == first);
        Some(if is_agreed { first } else { Meaning::Unknown })
    }

    /// What one binding says.
    fn bound(&self, file: usize, at: usize) -> Meaning<'a> {
        let bound = self.tables.binding(file, at);
        let mut scope = bound.holder.map(|holder| holder as usize);
        if bound.relation == Relation::Base {
            scope = scope.and_then(|own| self.tables.nodes[file].around(own).next());
        }
        let found = self.step(|| {
            if is_import(bound) {
                return Some(self.imported(file, at));
            }
            let (_, meaning) = self.follow(Spot { file, scope, at: bound.at - 1 }, &bound.target);
            let mut links = bound.target.rsplit('.').map(Link::new);
            let (last, before) = (links.next()?, links.next());
            Some(match (bound.relation, meaning) {
                (Relation::Value | Relation::Default, meaning) if !last.is_called => meaning,
                (Relation::Value | Relation::Default, meaning) => {
                    self.value(file, meaning, before, last)
                }
                (_, meaning) => match self.defined_value(meaning) {
                    Meaning::Object { of, .. } => Meaning::Object { of, is_exact: false },
                    Meaning::Defined(places) => Meaning::Object { of: places[0], is_exact: false },
                    Meaning::Outside if !self.is_vague(file, last.name) => Meaning::Outside,
                    _ => Meaning::Unknown,
                },
            })
        });
        found
            .filter(|found| is_import(bound) || *found != Meaning::Unbound)
            .unwrap_or(Meaning::Unknown)
    }

    fn is_vague(&self, file: usize, name: &str) -> bool {
        name.len() == 1 && name != BUILT_IN
            || self.tables.family(file).vague.iter().any(|own| own == name)
    }
}
