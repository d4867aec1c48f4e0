//! What names say of definitions, as `conventions.toml` declares it.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::graph::folded;

/// Names, however they are spelt.
#[derive(Deserialize)]
#[serde(from = "String")]
pub(super) struct Names(FxHashSet<String>);

impl From<String> for Names {
    fn from(list: String) -> Self {
        Self(list.split_whitespace().map(folded).collect())
    }
}

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(&folded(name))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Conventions {
    pub tests: Names,
    pub test_words: String,
    pub test_prefixes: Vec<String>,
    pub test_attributes: Names,
    pub constructors: Names,
    pub implicit: Names,
    pub fixtures: Names,
    pub selves: Names,
}

pub(super) static CONVENTIONS: LazyLock<Conventions> =
    LazyLock::new(|| toml::from_str(include_str!("conventions.toml")).expect("the file is tested"));
