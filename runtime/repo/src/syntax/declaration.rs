//! A language as its file in `languages/` declares it. `docs/languages.md` explains each key.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Kind;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Declaration {
    pub name: String,
    pub extensions: Vec<String>,
    pub files: Vec<String>,
    pub shebangs: Vec<String>,
    pub claims: Option<Claim>,

    pub extends: Option<String>,
    pub refuses: Vec<Refusal>,
    pub hides: Vec<String>,
    pub names: Vec<String>,
    pub parts: BTreeMap<String, String>,
    pub bodies: Vec<String>,
    pub defines: Vec<Rule>,
    pub refers: Vec<Rule>,
    pub ignores: Vec<String>,
    pub imports: Vec<Rule>,
    pub prefixes: Vec<Rule>,
    pub separator: String,
    pub wildcards: Vec<String>,

    pub tokens: Vec<Token>,
    pub depth: Option<usize>,
}

/// Takes a file from the language that its extension gives, if a pattern is found in it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub extension: String,
    pub pattern: String,
}

/// Text that a grammar is not safe from. A file is given up where it is found once too often.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Refusal {
    pub pattern: String,
    #[serde(default)]
    pub after: usize,
}

/// What a node of a tree says. Its strings are selectors.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    pub node: String,
    pub name: String,
    pub kind: Option<Kind>,
    pub scope: Option<Scope>,
    #[serde(rename = "if")]
    pub only_if: Option<String>,
    pub unless: Option<String>,
    /// The name is the text from the first node selected to the last.
    pub whole: bool,
    /// Only a name that starts with a capital counts.
    pub capitalised: bool,
    /// Only what follows the last of these in a name counts.
    pub last: Option<char>,
}

/// Where a node lies. A rule holds in its own scope and in those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    Top,
    Member,
    Local,
}

/// A stretch of a file that has no grammar.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    #[serde(rename = "match")]
    pub pattern: String,
    pub kind: Option<Kind>,
    pub does: Option<Effect>,
    pub level: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// Opens a bracket. If the token defines something, that ends with the bracket.
    Open,
    Close,
    /// Is the last token of the definitions at its level.
    End,
    /// Comes after the last token of the definitions at its level.
    Leave,
    /// What lies deeper than this definition is text.
    Quote,
    /// Is no part of a definition that it follows.
    Comment,
}
