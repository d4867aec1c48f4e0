//! squeeze's built-in rules: the `*.toml` files of this crate, compiled by its build script.

use std::sync::LazyLock;

use squeeze_ruleset::{Library, RuleSet};

#[allow(unused, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}

/// The built-in rules, to stack users' rules on.
pub fn library() -> Library {
    generated::library()
}

/// The built-in rules alone.
pub fn built_in() -> &'static RuleSet {
    static RULES: LazyLock<RuleSet> =
        LazyLock::new(|| RuleSet::new(vec![library()]).expect("the built-in rules fit a rule set"));
    &RULES
}
