//! The output of one run of the compiler.

use std::borrow::Cow;

use crate::{FieldParser, LexFn, Matcher, Tables};

/// A rule file as written, kept for listings, explanations and its inline tests.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The path that messages name.
    pub path: Cow<'static, str>,
    /// The TOML text.
    pub text: Cow<'static, str>,
}

/// Rule files that were compiled together.
pub struct Library {
    /// What the files declare.
    pub tables: Tables,
    /// The matchers that the tables refer to.
    pub matchers: Vec<Matcher>,
    /// The parsers that the tables refer to.
    pub parsers: Vec<FieldParser>,
    /// A lexer for exactly `tables.variables`, if one was generated.
    pub lexer: Option<LexFn>,
    /// The file of each rule.
    pub sources: Vec<SourceFile>,
}

impl Library {
    /// Reads the tables that the compiler serialised at build time.
    pub fn read_tables(bytes: &'static [u8]) -> Tables {
        postcard::from_bytes(bytes).expect("the compiler serialised these tables")
    }
}
