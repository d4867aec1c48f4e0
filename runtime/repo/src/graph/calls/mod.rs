//! Which definition each call means, going by imports, scopes and the types of receivers.
//!
//! A chain such as `self.cart.save` is followed name by name. It ends at a definition, at something
//! outside the project, or at something unknown. Only the last is then matched by its name.

mod tables;
mod trace;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::imports::Resolver;
use super::{Node, Place, families};
use crate::syntax::Kind;
use crate::syntax::usage::Relation;
use tables::Tables;
use trace::{Meaning, Spot, Trace};

/// A file, and the definition in it that holds a use.
pub(super) type Caller = (u32, Option<u32>);

/// What is known of the receiver of a call that may mean any definition of its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Receiver {
    /// It has none, or a module.
    None,
    Unknown,
    /// It has this type, or one that inherits from it.
    Declared(Place),
}

/// The uses of definitions in a repository. Each list is sorted.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Calls {
    /// A definition, whether it is only imported, and its user.
    resolved: Vec<(Place, bool, Caller)>,
    /// The calls whose target is open, by the key of their name.
    open: Vec<(u64, Receiver, Caller)>,
    /// Methods, each with a type that its own inherits from.
    supertypes: Vec<(Place, Place)>,
}

impl Calls {
    /// `nodes` must have their usage.
    pub fn of(nodes: &[Node], resolver: &Resolver) -> Self {
        let mut tables = Tables::new(nodes, resolver);
        let homes = (0..nodes.len()).into_par_iter().flat_map_iter(|file| homes(&tables, file));
        homes.collect::<Vec<_>>().into_iter().for_each(|(part, home)| tables.attach(part, home));
        let files = (0..nodes.len()).into_par_iter().filter(|&file| nodes[file].family.is_some());
        let mut all = Self::default();
        for own in files.map(|file| Self::in_file(&tables, file)).collect::<Vec<_>>() {
            all.resolved.extend(own.resolved);
            all.open.extend(own.open);
            all.supertypes.extend(own.supertypes);
        }
        all.resolved.par_sort_unstable();
        all.resolved.dedup();
        all.open.par_sort_unstable();
        all.open.dedup();
        all
    }

    fn in_file(tables: &Tables, file: usize) -> Self {
        let (node, mut calls) = (&tables.nodes[file], Self::default());
        for site in &node.syntax.usage.sites {
            let last = site.chain.rsplit('.').next().unwrap_or_default();
            let name = last.trim_end_matches("()");
            if last.len() < site.chain.len() && !tables.defined.contains(name) {
                continue;
            }
            let scope = site.holder.map(|holder| holder as usize);
            let outwards =
                scope.into_iter().flat_map(|own| [own].into_iter().chain(node.around(own)));
            let holder = outwards.into_iter().find(|&holder| !node.is_local(holder));
            let caller = (file as u32, holder.map(|holder| holder as u32));
            let trace = Trace::new(tables);
            let (receiver, meaning) = trace.follow(Spot { file, scope, at: site.at }, &site.chain);
            let mut leave_open = |receiver| calls.open.push((key(node, name), receiver, caller));
            if let Some(Meaning::Object { of, is_exact: false }) = receiver {
                leave_open(Receiver::Declared(of));
            }
            match trace.callee(meaning) {
                Meaning::Defined(mut places) => {
                    if name != last {
                        places.extend(tables.constructors(places[0]));
                    }
                    calls.resolved.extend(places.into_iter().map(|place| (place, false, caller)));
                }
                Meaning::Unknown if receiver.is_some() => leave_open(Receiver::Unknown),
                Meaning::Unbound => {
                    leave_open(Receiver::None);
                    if receiver.is_some() || tables.family(file).implicit_self {
                        leave_open(Receiver::Unknown);
                    }
                }
                _ => {}
            }
        }
        for (at, binding) in node.syntax.usage.bindings.iter().enumerate() {
            if binding.relation == Relation::Import
                && let Meaning::Defined(places) = Trace::new(tables).imported(file, at)
            {
                let caller = (file as u32, None);
                calls.resolved.extend(places.into_iter().map(|place| (place, true, caller)));
            }
        }
        let mut latest = (None, Vec::new());
        for at in (0..node.syntax.definitions.len()).filter(|&at| node.owner(at).is_some()) {
            let owner = tables.type_around(file, Some(at));
            if owner != latest.0 {
                latest =
                    (owner, owner.map(|of| Trace::new(tables).supertypes(of)).unwrap_or_default());
            }
            calls.supertypes.extend(latest.1.iter().map(|&of| (Place::new(file, at), of)));
        }
        calls
    }

    /// Those that are known to use `place`. The ones that only import it come last.
    pub fn users(&self, place: Place) -> impl Iterator<Item = Caller> {
        with_key(&self.resolved, place, |call| call.0).iter().map(|call| call.2)
    }

    /// Each use of a definition in `file`, with the file of its user.
    pub fn uses_of_file(&self, file: usize) -> impl Iterator<Item = (usize, Place)> {
        let calls = with_key(&self.resolved, file, |call| call.0.file());
        calls.iter().map(|&(place, _, (user, _))| (user as usize, place))
    }

    /// Those that use the name of `place` in a way that may mean it.
    pub fn possible_users(&self, nodes: &[Node], place: Place) -> Vec<Caller> {
        let node = &nodes[place.file()];
        let Some(family) = node.rules() else { return Vec::new() };
        let name = &node.symbol(place.definition()).name;
        let is_member = node.owner(place.definition()).is_some();
        let supertypes = with_key(&self.supertypes, place, |pair| pair.0);
        let may_mean = |receiver: Receiver| match receiver {
            Receiver::None => !is_member,
            Receiver::Unknown => {
                is_member || family.modules_are_values && !families::is_common(name)
            }
            Receiver::Declared(of) => {
                let is_interface = nodes[of.file()].symbol(of.definition()).kind == Kind::Interface;
                supertypes.contains(&(place, of))
                    || is_member && is_interface && family.implicit_interfaces
            }
        };
        let calls = with_key(&self.open, key(node, name), |call| call.0).iter();
        calls.filter(|call| may_mean(call.1)).map(|call| call.2).collect()
    }
}

/// A file's extensions and the methods that it writes outside their types, each with its type.
fn homes(tables: &Tables, file: usize) -> Vec<(Place, Place)> {
    let node = &tables.nodes[file];
    let home = |at: usize| {
        let symbol = node.symbol(at);
        let extended = (symbol.kind == Kind::Extension).then_some(&*symbol.name);
        let name = extended.or(node.stated_owner(at)).filter(|_| node.family.is_some())?;
        let spot = Spot { file, scope: node.around(at).next(), at: u32::MAX };
        let Meaning::Defined(places) = Trace::new(tables).follow(spot, name).1 else { return None };
        Some((Place::new(file, at), places[0]))
    };
    (0..node.syntax.definitions.len()).filter_map(home).collect()
}

/// Stands for a name in the family of `node`.
fn key(node: &Node, name: &str) -> u64 {
    crate::hash::hash(name.as_bytes()) as u64 ^ node.family.unwrap_or_default() as u64
}

/// The run of the `sorted` items that have `key`.
fn with_key<T, K: Ord>(sorted: &[T], key: K, key_of: impl Fn(&T) -> K) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key_of(item) < key)..];
    &rest[..rest.partition_point(|item| key_of(item) == key)]
}
