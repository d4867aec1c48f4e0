//! A language as its file in `languages/` declares it.
//!
//! These keys say which files are in the language.
//!
//! - `name`: what the language is reported as.
//! - `extensions`, `files`, `shebangs`: its files. An entry in `files` may be followed by an
//!   unknown extension, as in `Dockerfile.dev`.
//! - `claims`: an `extension` of another language, and a `pattern` that shows such a file to be in
//!   this one.
//!
//! Patterns are regular expressions over bytes, in which `^` and `$` match at each line.
//!
//! # With a grammar
//!
//! - `defines`: rules, of which the first that gives a name holds. A `function` directly in a type
//!   is a `method`.
//! - `refers`, `ignores`: rules for references, and names that are none.
//! - `imports`: rules for imports.
//! - `binds`, `wrappers`: rules for what names stand for, and types such as `Box` whose members are
//!   those of their first argument.
//! - `prefixes`, `separator`, `wildcards`: rules for what goes before the imports in a node, what
//!   joins the two, and words that stand for the prefix itself.
//! - `names`, `parts`: the kinds of node that are plain names, and for compound ones, a selector
//!   that leads towards the plain name.
//! - `bodies`: kinds of node, besides definitions, in which variables are local.
//! - `extends`: a declaration whose rules follow these.
//! - `hides`: patterns whose group `hide` is blanked before parsing. Any other group is overwritten
//!   with its own name.
//! - `refuses`: each a `pattern` that could crash the grammar, at which the file is given up
//!   `after` so many matches.
//!
//! A rule has these keys.
//!
//! - `node`: the kinds of node that it is for.
//! - `name`: selects the names; by default, the node itself.
//! - `kind`: what is defined.
//! - `as`, `to`, `member`: how a name is bound (see [`Relation`]), a selector of what to, and one
//!   of the name that is taken from a module. A variable that is bound to nothing still hides others.
//! - `if`, `unless`: a selector that must, or must not, find something.
//! - `scope`: how deep it holds: `top`, `member` or `local`. The default is `member` for a value,
//!   and otherwise `local`.
//! - `whole`: the name is all the text selected, whatever its kind.
//! - `capitalised`, `last`: only a name with a capital counts; only what follows the last such
//!   character counts.
//!
//! A selector is a list of steps with spaces between them. Each step selects nodes as follows.
//!
//! - `a|b`, `*`: the children of those kinds, or of any.
//! - `field:`, `field:a`: the children in that field.
//! - `.a`: the node itself, if it is of that kind.
//! - `^a`: its parent, if it is of that kind; only before any step to children.
//! - `a+b`: each child `a` that a `b` follows.
//! - `=x,y`, `field:=x`: those with such a text, keywords included.
//! - `a[0]`, `a[-1]`: the first or last of them.
//!
//! # Without a grammar
//!
//! `tokens` lists patterns, each under `match`; of two that match at one place, the first wins. A
//! token with a `kind` defines its group `name`, and the groups `refer` and `import` give those. A
//! definition lasts until a token ends it or another definition is no deeper. Its level is the
//! token's `level`, the length of its group `level`, or else the number of open brackets. `depth`
//! limits nesting, to 8 by default. A token with no `does` is passed over, as a string is;
//! [`Effect`] has the others.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Kind;
use super::usage::Relation;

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
    pub binds: Vec<Rule>,
    pub wrappers: Vec<String>,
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
    #[serde(rename = "as")]
    pub relation: Option<Relation>,
    pub to: Option<String>,
    pub member: Option<String>,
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
