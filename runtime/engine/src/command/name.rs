//! Naming the program that no rule is for, in words that are safe to keep.

use squeeze_ruleset::RuleSet;

use super::Command;
use super::program::{program_name, starts_otherwise};
use crate::mask;

/// A longer word is not taken for a name.
const MAX_NAME: usize = 32;

impl Command {
    /// The first program that no rule is for, without its folder.
    ///
    /// Any argument may be a secret. So a subcommand follows only where the rules know others of
    /// that program, as in `cargo xtask`.
    pub fn unknown_program(&self, rules: &RuleSet) -> Option<String> {
        let mut unknown = self.selected.outputs.iter().filter(|output| output.is_unknown);
        let name = unknown.find_map(|output| name_of(rules, &output.words));
        name.filter(|name| mask(rules, name) == *name)
    }
}

fn name_of(rules: &RuleSet, words: &[String]) -> Option<String> {
    let program = program_name(words.first()?);
    if !is_name(program, |it| it.is_ascii_alphanumeric() || b"._+-".contains(it)) {
        return None;
    }
    let is_subcommand = |word: &str| is_name(word, |it| it.is_ascii_lowercase() || *it == b'-');
    let has_subcommands =
        rules.rules().flat_map(|rule| rule.rule.commands.lines()).any(|pattern| {
            let mut parts = pattern.split_whitespace();
            !starts_otherwise(pattern, program)
                && parts.next() == Some(program)
                && parts.next().is_some_and(is_subcommand)
        });
    Some(match words.get(1).filter(|it| has_subcommands && is_subcommand(it)) {
        Some(subcommand) => format!("{program} {subcommand}"),
        None => program.to_owned(),
    })
}

fn is_name(word: &str, allows: impl Fn(&u8) -> bool) -> bool {
    (1..=MAX_NAME).contains(&word.len())
        && !word.starts_with('-')
        && word.as_bytes().iter().all(allows)
}
