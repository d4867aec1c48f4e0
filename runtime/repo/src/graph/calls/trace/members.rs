//! What a name means after a receiver.

use super::{Link, Meaning, Trace};
use crate::graph::Place;
use crate::graph::families::Sight;
use crate::syntax::Kind;
use crate::syntax::usage::Relation;

/// No more of a type's supertypes or extensions, or of the parts of a namespace, are looked at.
const MAX_RELATED: usize = 256;

impl<'a> Trace<'_, 'a> {
    pub(super) fn member(&self, receiver: &Meaning<'a>, link: Link<'a>) -> Meaning<'a> {
        let found = match *receiver {
            Meaning::Module(file) => {
                return self.in_module(file, link).unwrap_or(Meaning::Unbound);
            }
            Meaning::Folder(folder) => {
                return self.in_folder(folder, link.name).unwrap_or(Meaning::Unbound);
            }
            Meaning::Defined(ref places) => {
                return self.in_namespace(places[0], link).unwrap_or(Meaning::Unbound);
            }
            Meaning::Object { of, .. } => self.in_object(receiver, of, link),
            Meaning::Inherited(of) => self.inherited(of, link),
            Meaning::Outside | Meaning::Unknown | Meaning::Unbound => Some(receiver.clone()),
        };
        found.unwrap_or(Meaning::Unknown)
    }

    fn in_object(&self, object: &Meaning<'a>, of: Place, link: Link<'a>) -> Option<Meaning<'a>> {
        let found = self.in_type(of, link);
        let is_same = self.tables.family(of.file()).passing.iter().any(|own| own == link.name);
        match found {
            None | Some(Meaning::Outside) if is_same => Some(object.clone()),
            found => found,
        }
    }

    /// A member that a type has or inherits.
    pub(super) fn in_type(&self, of: Place, link: Link<'a>) -> Option<Meaning<'a>> {
        self.step(|| {
            // A constructor hides its type's name from nobody.
            let is_constructor = self.tables.symbol(of).name == link.name;
            let own = self.tables.own_members(of, link.name);
            let own = (!own.is_empty() && !is_constructor).then_some(Meaning::Defined(own));
            let is_value = |place: &Place| self.tables.symbol(*place).kind == Kind::Value;
            let found = match own {
                Some(Meaning::Defined(ref places)) if link.is_called || is_value(&places[0]) => own,
                _ if link.is_called && self.tables.family(of.file()).implicit_self => own,
                _ => self.field(of, link.name).or(own),
            };
            found.or_else(|| self.inherited(of, link))
        })
    }

    fn field(&self, of: Place, name: &str) -> Option<Meaning<'a>> {
        let (tables, file) = (self.tables, of.file());
        let is_own = |&at: &usize| {
            let scope = tables.binding(file, at).holder.map(|holder| holder as usize);
            tables.type_around(file, scope) == Some(of)
        };
        let assigned = tables.bindings(file, &format!(".{name}"), None).take(MAX_RELATED);
        let declared = tables.bindings(file, name, Some(Some(of.definition())));
        self.agreed(file, declared.chain(assigned.filter(is_own)))
    }

    fn inherited(&self, of: Place, link: Link<'a>) -> Option<Meaning<'a>> {
        let mut otherwise = None;
        for base in self.bases(of) {
            let found = match base {
                Meaning::Object { of, .. } => self.in_type(of, link),
                other => Some(other),
            };
            match found {
                Some(Meaning::Outside) => otherwise = otherwise.or(found),
                Some(Meaning::Unknown) => otherwise = found,
                Some(_) => return found,
                None => {}
            }
        }
        otherwise
    }

    fn bases(&self, of: Place) -> impl Iterator<Item = Meaning<'a>> {
        let extensions = self.tables.extensions.get(&of).into_iter().flatten().copied();
        [of].into_iter().chain(extensions.take(MAX_RELATED)).flat_map(move |part| {
            let all = self.tables.bindings(part.file(), "", Some(Some(part.definition())));
            all.filter(move |&at| self.tables.binding(part.file(), at).relation == Relation::Base)
                .map(move |at| self.bound(part.file(), at))
        })
    }

    /// All of the project's types that `of` inherits from.
    pub fn supertypes(&self, of: Place) -> Vec<Place> {
        let (mut found, mut next) = (vec![of], 0);
        while let Some(&of) = found.get(next).filter(|_| next < MAX_RELATED) {
            for base in self.bases(of) {
                if let Meaning::Object { of, .. } = base
                    && !found.contains(&of)
                {
                    found.push(of);
                }
            }
            next += 1;
        }
        found.split_off(1)
    }

    /// A member of an inner module or of an object's literal. Many files may add to a namespace.
    pub(super) fn in_namespace(&self, of: Place, link: Link<'a>) -> Option<Meaning<'a>> {
        let (tables, file) = (self.tables, of.file());
        if tables.family(file).sees != Sight::All {
            return self.declared(file, Some(of.definition()), link, u32::MAX, true);
        }
        let key = (tables.nodes[file].family, None, &*tables.symbol(of).name);
        let parts = tables.in_sight.get(&key).into_iter().flatten().take(MAX_RELATED);
        let places = Vec::from_iter(parts.flat_map(|&part| tables.own_members(part, link.name)));
        (!places.is_empty()).then_some(Meaning::Defined(places))
    }
}
