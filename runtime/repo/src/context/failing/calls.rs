//! The definitions that a definition may run, each with how likely that is.
//!
//! The graph's links leave out whatever is in doubt. Here a missing link hides the fault, so a name
//! leads to every definition that it could mean, by its share.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use squeeze_engine::query::identifiers;

use super::code::{Code, Spot};
use super::conventions::CONVENTIONS;
use super::unit::{Unit, module_name};
use crate::graph::{closeness, folder, is_common};
use crate::syntax::Kind;
use crate::{FileId, Role};

/// Definitions, each with a weight from 0 to 1.
pub(super) type Weighted = Vec<(Spot, f32)>;

/// Of the files that define a name, so many are read, the nearest first.
const MAX_DEFINERS: usize = 8;
/// A function with more definitions inside is a module, and need not run them all.
const MAX_CLOSURES: usize = 6;
/// Of several meanings of a name, each gets this power of its share.
const RIVALRY: f32 = 0.4;
/// The fit of a definition that nothing but its name ties to a use, and the same for a name such as
/// `get`.
const STRANGER: f32 = 0.8;
const COMMON: f32 = 0.3;
/// The factors for a plain word that is not called: after a dot, and alone.
const FIELD: f32 = 0.7;
const WORD: f32 = 0.4;
/// How likely a member is to run with its type: one that is called without being named, and any
/// other.
const IMPLICIT: f32 = 0.6;
const MEMBER: f32 = 0.2;
/// The power of a call's share that counts for a method whose type is reached.
const DISPATCH_POWER: f32 = 0.2;

/// A definition that another may run.
pub(super) struct Callee {
    pub spot: Spot,
    /// Its [`Code::number`].
    pub number: usize,
    /// How likely it is to run: in general, and if it is a method whose type is reached.
    pub share: f32,
    pub share_by_type: f32,
}

/// How a line uses a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Use<'a> {
    name: &'a str,
    /// What stands before its `.`, `::` or `->`; empty if that is no name.
    qualifier: Option<&'a str>,
    is_call: bool,
}

/// Follows names, and remembers where they led.
#[derive(Default)]
pub(super) struct Calls<'a> {
    of_definitions: FxHashMap<Spot, Rc<[Callee]>>,
    of_uses: FxHashMap<(FileId, Option<&'a str>, Use<'a>), Weighted>,
}

impl<'a> Calls<'a> {
    /// What the lines of a definition name, and the members that run with it.
    pub fn from(&mut self, code: &mut Code<'a, '_>, spot: Spot) -> Rc<[Callee]> {
        if let Some(known) = self.of_definitions.get(&spot) {
            return Rc::clone(known);
        }
        let mut found = members(code, spot);
        for &line in &code.unit(spot.0).parts[spot.1].lines {
            found.extend(self.on_line(code, spot.0, line));
        }
        found.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        found.dedup_by_key(|&mut (callee, _)| callee);
        let callees = found.into_iter().map(|(spot, share)| Callee {
            spot,
            number: code.number(spot),
            share,
            share_by_type: share.powf(DISPATCH_POWER),
        });
        Rc::clone(self.of_definitions.entry(spot).or_insert(callees.collect()))
    }

    /// What one line names.
    pub fn on_line(&mut self, code: &mut Code<'a, '_>, file: FileId, line: usize) -> Weighted {
        let (unit, mut found) = (code.unit(file), Vec::new());
        let part = unit.source.owners[line];
        let owner = unit.around(part).find_map(|outer| unit.parts[outer].owner);
        let is_header = unit.source.definitions[part].lines.start == line;
        for used in
            uses(unit.source.lines[line]).filter(|used| !is_header || used.name != unit.name(part))
        {
            let meant = self.of_uses.entry((file, owner, used));
            found.extend(&*meant.or_insert_with(|| meanings(code, file, owner, used)));
        }
        // A function's locals are its own.
        found.retain(|&((other, callee), _): &(Spot, f32)| {
            let parent = unit.source.parents.get(callee).copied().filter(|_| other == file);
            parent.is_none_or(|parent| {
                let is_local = unit.parts[parent].is_test;
                !is_local || unit.around(part).any(|outer| outer == parent)
            })
        });
        found
    }
}

fn uses(line: &str) -> impl Iterator<Item = Use<'_>> {
    identifiers(line).filter(|(_, name)| !name.starts_with(char::is_numeric)).map(|(at, name)| {
        let (before, after) = (&line[..at], &line[at + name.len()..]);
        let object = [".", "::", "->"].iter().find_map(|joint| before.strip_suffix(joint));
        let qualifier = object.filter(|object| !object.ends_with('.')).map(|object| {
            &object[object
                .trim_end_matches(|last: char| last.is_alphanumeric() || last == '_')
                .len()..]
        });
        Use { name, qualifier, is_call: after.starts_with(['(', '!']) || after.starts_with("::<") }
    })
}

/// The definitions that a name may mean in the file `from`, inside the type `owner`.
fn meanings(code: &mut Code<'_, '_>, from: FileId, owner: Option<&str>, used: Use<'_>) -> Weighted {
    let (here, files) = (code.unit(from), code.repository.files());
    let mut definers = code.repository.defining(used.name);
    definers.retain(|&file| {
        let holds_tests = code.label(file).holds_tests;
        file == from
            || holds_tests && code.label(from).holds_tests
            || !holds_tests && matches!(files[file].role, Role::Source | Role::Settings)
    });
    definers.sort_by_cached_key(|&file| {
        (
            file != from,
            !here.imports(&code.label(file).module),
            !code.has_read(file),
            usize::MAX - closeness(code.path(file), here.source.path),
        )
    });
    let mut found = Vec::new();
    let is_common = !definers.is_empty() && is_common(used.name);
    for (at, file) in definers.into_iter().enumerate() {
        let is_wanted = at < MAX_DEFINERS || code.has_read(file);
        let there = is_wanted.then(|| code.read(file)).flatten();
        let Some(there) = there.filter(|there| there.family == here.family) else { continue };
        let parts = there.named.get(used.name).into_iter().flatten();
        let ties = Ties { is_imported: here.imports(&code.label(file).module), is_common };
        let fit = |part| fit(&here, owner, used, ties, &there, part);
        found.extend(parts.map(|&part| ((file, part), fit(part))));
    }
    found.retain(|&(_, fit)| fit > 0.0);
    // A type and its extensions are one meaning.
    let is_rival =
        |&&((file, part), _): &&(Spot, f32)| code.unit(file).parts[part].kind != Kind::Extension;
    let total: f32 = found.iter().filter(is_rival).map(|&(_, fit)| fit).sum();
    let weight = |fit: f32| fit.min(1.0) * (fit / total.max(fit)).powf(RIVALRY);
    found.into_iter().map(|(spot, fit)| (spot, weight(fit))).collect()
}

/// What holds for all the definitions of a name in one file.
#[derive(Clone, Copy)]
struct Ties {
    /// Whether the file of the use imports theirs.
    is_imported: bool,
    /// Whether the name is one such as `get`.
    is_common: bool,
}

/// How well a definition fits a use of its name: 1 if it is plausible, and more if it is singled
/// out.
fn fit(
    here: &Unit<'_>,
    owner: Option<&str>,
    used: Use<'_>,
    ties: Ties,
    there: &Unit<'_>,
    at: usize,
) -> f32 {
    let (part, path) = (&there.parts[at], there.source.path);
    let is_here = path == here.source.path;
    let is_local = there.parts[there.source.parents[at]].is_function();
    if part.is_test
        || !part.kind.is_referable() && !part.is_type()
        || part.kind == Kind::Module
        || !is_here && is_local && part.is_testing
    {
        return 0.0;
    }
    let is_own = part.owner.is_some() && part.owner == owner;
    let knows_type = part.owner.is_some_and(|name| here.mentions(name));
    let is_near = is_here || ties.is_imported || folder(path) == folder(here.source.path);
    let is_capitalised = used.name.starts_with(char::is_uppercase);
    let stranger = if ties.is_common { COMMON } else { STRANGER };
    let place = match (used.qualifier, part.owner) {
        (Some(name), Some(owner)) if name.eq_ignore_ascii_case(owner) => 20.0,
        (Some(name), _) if is_own && CONVENTIONS.selves.has(name) => 20.0,
        (Some(name), None) if name == module_name(path) => 20.0,
        (Some(_), Some(_)) if knows_type => 2.0,
        (Some(_), Some(_)) => stranger,
        (Some(_), None) if is_here => 0.5 * stranger,
        (Some(_), None) if ties.is_imported => 1.0,
        (Some(_), None) => stranger,
        (None, Some(_)) if is_own && used.is_call => 4.0,
        (None, Some(_)) if is_capitalised || used.is_call && knows_type => 0.8,
        (None, Some(_)) if used.is_call => 0.4 * stranger,
        (None, Some(_)) => 0.0,
        (None, None) if is_here => 20.0,
        (None, None) if ties.is_imported => 5.0,
        (None, None) if is_near => 1.0,
        (None, None) => stranger,
    };
    // A word that is not called is often a variable of the same name.
    let is_telling = used.is_call || is_capitalised || used.name.contains('_');
    match is_telling || used.name.contains(char::is_uppercase) {
        true => place,
        false => f32::min(place, 1.0) * if used.qualifier.is_some() { FIELD } else { WORD },
    }
}

/// What runs because a type or a function does, though no line may name it.
fn members(code: &mut Code<'_, '_>, (file, at): Spot) -> Weighted {
    let unit = code.unit(file);
    let (part, name) = (&unit.parts[at], unit.name(at));
    if !part.is_type() {
        let is_module =
            part.children.len() > MAX_CLOSURES || !part.is_function() && part.kind != Kind::Value;
        let weight = if is_module { MEMBER } else { 1.0 };
        return part.children.iter().map(|&child| ((file, child), weight)).collect();
    }
    let members = unit
        .parts
        .iter()
        .enumerate()
        .filter(|(_, member)| member.owner == Some(name) && !member.is_test);
    let mut weight = |member: &str| match () {
        () if member == name || CONVENTIONS.constructors.has(member) => 1.0,
        () if part.is_testing && CONVENTIONS.fixtures.has(member) => 1.0,
        () if member.starts_with("__") && member.ends_with("__")
            || CONVENTIONS.implicit.has(member) =>
        {
            IMPLICIT
        }
        // As a visitor's methods are, it is looked up by a name that is built at run time.
        () if code.is_named_once(member) => IMPLICIT,
        () => MEMBER,
    };
    members.map(|(member, _)| ((file, member), weight(unit.name(member)))).collect()
}
