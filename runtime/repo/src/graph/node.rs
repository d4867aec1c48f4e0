//! A file as the graph sees it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::families::{self, Family};
use super::paths::{folder, split_name};
use crate::syntax::{Kind, Symbol, Syntax};
use crate::{File, Role};

/// A definition in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Place(u32, u32);

impl Place {
    pub fn new(file: usize, definition: usize) -> Self {
        Self(file as u32, definition as u32)
    }

    pub fn file(self) -> usize {
        self.0 as usize
    }

    pub fn definition(self) -> usize {
        self.1 as usize
    }
}

/// A definition as an answer names it, after its path.
#[derive(Serialize)]
pub(super) struct Cited {
    name: String,
    line: usize,
}

impl fmt::Display for Cited {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, ":{} ({})", self.line, self.name)
    }
}

pub(crate) struct Node {
    pub path: String,
    pub role: Role,
    pub syntax: Syntax,
    /// `None` if it is not code.
    pub family: Option<usize>,
    /// Per definition, the one around it.
    parents: Vec<Option<u32>>,
}

impl Node {
    pub(super) fn new(file: &File, syntax: Syntax) -> Self {
        let (symbols, mut open) = (&syntax.definitions, Vec::<usize>::new());
        let mut parents = Vec::with_capacity(symbols.len());
        for (at, symbol) in symbols.iter().enumerate() {
            // Of two on one line, only a type can hold the other.
            let holds = |outer: &Symbol| {
                outer.lines.end >= symbol.lines.end
                    && (outer.lines.len() > 1 || is_type(outer.kind) && !is_type(symbol.kind))
            };
            while open.pop_if(|it| !holds(&symbols[*it])).is_some() {}
            parents.push(open.last().map(|it| *it as u32));
            open.push(at);
        }
        let family = syntax.language.as_deref().and_then(families::of);
        Self { path: file.path.clone(), role: file.role, syntax, family, parents }
    }

    pub fn symbol(&self, definition: usize) -> &Symbol {
        &self.syntax.definitions[definition]
    }

    /// The definitions around one, from the innermost.
    pub fn around(&self, definition: usize) -> impl Iterator<Item = usize> {
        let parent = |at: &usize| self.parents[*at].map(|it| it as usize);
        std::iter::successors(parent(&definition), parent).take(MAX_DEPTH)
    }

    /// The name of the type that a definition is a member of. It is empty for a method whose
    /// type is not known.
    pub fn owner(&self, definition: usize) -> Option<&str> {
        let parent = self.around(definition).next().map(|it| self.symbol(it));
        let owner = parent.filter(|it| is_type(it.kind)).map(|it| &*it.name);
        let owner = owner.or_else(|| self.stated_owner(definition));
        owner.or((self.symbol(definition).kind == Kind::Method).then_some(""))
    }

    /// The type that a method names as its own, if it is written outside it.
    pub(super) fn stated_owner(&self, definition: usize) -> Option<&str> {
        let owners = &self.syntax.owners;
        let at = owners.binary_search_by_key(&definition, |owned| owned.0 as usize).ok()?;
        Some(&owners[at].1)
    }

    pub fn qualified_name(&self, definition: usize) -> String {
        match (self.owner(definition), &self.symbol(definition).name) {
            (None | Some(""), name) => name.clone(),
            (Some(owner), name) => format!("{owner}.{name}"),
        }
    }

    pub(super) fn cited(&self, definition: usize) -> Cited {
        Cited {
            name: self.qualified_name(definition),
            line: self.symbol(definition).lines.start + 1,
        }
    }

    /// Whether a definition lies in a function, out of other files' reach.
    pub fn is_local(&self, definition: usize) -> bool {
        let is_function = |it| matches!(self.symbol(it).kind, Kind::Function | Kind::Method);
        self.around(definition).any(is_function)
    }

    /// Whether a definition only declares a module that another file holds.
    pub fn is_declaration(&self, definition: usize) -> bool {
        self.symbol(definition).kind == Kind::Module && self.symbol(definition).lines.len() == 1
    }

    pub(super) fn is_linkable(&self, definition: usize) -> bool {
        self.symbol(definition).kind.is_referable()
            && !self.is_local(definition)
            && !self.is_declaration(definition)
    }

    /// How much its definitions count, and how much its uses of others'.
    pub fn prominence(&self) -> f64 {
        match self.role {
            Role::Source => 1.0,
            Role::Test | Role::Docs | Role::Settings => 0.05,
            Role::Generated | Role::Vendored => 0.02,
        }
    }

    /// Whether a name alone is reason to link it to `other`: a product does not use its tests.
    pub(super) fn may_use(&self, other: &Self) -> bool {
        self.role == other.role || !matches!(other.role, Role::Test | Role::Docs)
    }

    pub(super) fn rules(&self) -> Option<&'static Family> {
        self.family.map(|it| &families::all()[it])
    }

    pub(super) fn stands_for_folder(&self) -> bool {
        let stem = split_name(&self.path).0;
        self.rules().is_some_and(|it| it.folder_files.iter().any(|it| it == stem))
    }

    /// The path of the module that it is: its folder's, or its own without the extension.
    pub(super) fn module(&self) -> &str {
        let (stem, name) = split_name(&self.path);
        let end = self.path.len() - name.len() + stem.len();
        if self.stands_for_folder() { folder(&self.path) } else { &self.path[..end] }
    }

    /// Whether `import` is most likely that of an inner module, which takes all of this file.
    pub(super) fn imports_itself(&self, import: &str) -> bool {
        let parent = self.rules().and_then(|it| it.parent_word.as_deref());
        let is_inner = |it: &Symbol| it.kind == Kind::Module && it.lines.len() > 1;
        parent == Some(import.trim_end_matches([':', '*']))
            && self.syntax.definitions.iter().any(is_inner)
    }
}

/// Definitions further out than this are not looked at.
const MAX_DEPTH: usize = 16;

pub(super) fn is_type(kind: Kind) -> bool {
    matches!(kind, Kind::Class | Kind::Interface | Kind::Type | Kind::Extension)
}
