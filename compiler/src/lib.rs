//! Compiles squeeze's rule files. The language is described in `docs/rule-language.md`.
//!
//! Each stage has its own type:
//!
//! 1. [`read_sources`] gives the text of rule files.
//! 2. [`parse()`] gives each file's syntax, a [`ParsedFile`]: a rule, a word list or weights.
//! 3. [`check`] resolves names and patterns into [`Checked`] rules.
//! 4. [`Checked::interpret`] makes a library of lazy DFAs, for rules loaded at run time.
//!    [`Automata::build`] makes dense DFAs, which `generate` writes out with Rust around them.

mod allowance;
mod automata;
mod check;
mod diagnostic;
#[cfg(test)]
mod equivalence;
#[cfg(feature = "generate")]
mod generate;
mod grammar;
mod interpret;
mod parse;
mod pattern;
mod schema;
mod source;
mod syntax;
mod template;

pub use automata::{Automata, DFA_SIZE_LIMIT};
pub use check::{Checked, check};
pub use diagnostic::{Code, Diagnostic, Errors, Located};
#[cfg(feature = "generate")]
pub use generate::{Generated, generate};
pub use parse::parse;
pub use schema::schema;
pub use source::{MAX_FILE_SIZE, ReadError, read_sources};
pub use syntax::{ParsedFile, Test};
