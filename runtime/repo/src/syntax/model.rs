//! What is known of one file.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::usage::Usage;

/// What a file defines, refers to and imports.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Syntax {
    /// The name of its language, in lower case: `python`, `cpp`, `markdown`.
    pub language: Option<String>,
    /// In the order of their first lines, each before those inside it. Two are nested or apart,
    /// unless one starts on the line where the other ends.
    pub definitions: Vec<Symbol>,
    /// The methods that are written outside their types, in order, each with the name of its type.
    pub owners: Vec<(u32, String)>,
    /// Each name once, sorted by name.
    pub references: Vec<Reference>,
    /// Modules and paths as they are written, without quotes; each once, in order. A name that is
    /// taken from a module follows it: `a.b` for `from a import b`, `a::b` for `use a::{b}`.
    pub imports: Vec<String>,
    /// How much of the file was understood.
    pub outcome: Outcome,
    /// The index keeps it apart, since few questions need it.
    #[serde(skip)]
    pub usage: Usage,
}

/// A definition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol {
    /// Its own name, without those around it.
    pub name: String,
    /// What it defines.
    pub kind: Kind,
    /// Its lines, counting from 0. The first has its name, and the last ends its body.
    pub lines: Range<usize>,
}

/// A name that is called, instantiated, inherited or used as a type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// The last part of the name: `save` in `self.user.save()`.
    pub name: String,
    /// How often the file uses it.
    pub count: u32,
    /// The innermost definitions that use it, as ascending indexes into [`Syntax::definitions`].
    /// A use outside every definition is only counted.
    pub holders: Vec<u32>,
}

/// What a [`Symbol`] defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A function outside any type.
    Function,
    /// A function of a type, or its constructor.
    Method,
    /// A class, an object or a contract.
    Class,
    /// An interface, a trait or a protocol.
    Interface,
    /// A struct, an enum, a union or an alias.
    Type,
    /// An `impl` block or an extension. It has the name of the type, which it does not define.
    Extension,
    /// A module or a namespace.
    Module,
    /// A constant or a variable, outside any function.
    Value,
    /// A macro.
    Macro,
    /// A heading, a test with a title, a style rule, a build target or the like.
    Section,
    /// A key or an element in a file of data.
    Key,
}

impl Kind {
    /// Whether other code can refer to such a symbol by its name.
    pub fn is_referable(self) -> bool {
        !matches!(self, Self::Extension | Self::Section | Self::Key)
    }
}

/// How a parse ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// All of the file was read, or its language is unknown.
    #[default]
    Complete,
    /// The grammar did not accept all of it, so that definitions may be missing.
    Errors,
    /// It went past a limit, and what lies beyond that is missing.
    GivenUp,
}
