//! What the rules say of the program that some words run.

use std::str::SplitWhitespace;

use squeeze_ruleset::{Program, Role, RuleId, RuleSet};

use super::glob::glob;

/// How many wrappers and shells deep a command is followed.
pub(super) const MAX_WRAPPERS: usize = 8;

/// A program with its arguments, and the rules' tables for a program of that name.
pub(super) struct Invocation<'r, 'w> {
    rules: &'r RuleSet,
    pub words: &'w [String],
    name: &'w str,
    programs: Vec<&'r Program>,
    value_flags: Vec<&'r str>,
}

impl<'r, 'w> Invocation<'r, 'w> {
    /// `None` without words.
    pub fn of(rules: &'r RuleSet, words: &'w [String]) -> Option<Self> {
        let name = program_name(words.first()?);
        let is_about_it = |pattern: &String| after_name(pattern, name).is_some();
        let programs: Vec<_> =
            rules.programs().filter(|program| program.commands.iter().any(is_about_it)).collect();
        let value_flags = programs.iter().flat_map(|program| &program.value_flags);
        let value_flags = value_flags.map(String::as_str).collect();
        Some(Self { rules, words, name, programs, value_flags })
    }

    /// The program's role, and the words that it acts on.
    pub fn role(&self) -> Option<(Role, &'w [String])> {
        let Self { words, ref value_flags, .. } = *self;
        self.programs.iter().find_map(|program| {
            let role = program.role?;
            let mut at = program.commands.iter().find_map(|pattern| self.after(pattern, true))?;
            for _ in 0..program.operands {
                at = next_operand(words, at, value_flags) + 1;
            }
            at = next_operand(words, at, value_flags);
            while role == Role::Wrapper && words.get(at).is_some_and(|word| word.contains('=')) {
                at += 1;
            }
            Some((role, words.get(at..).unwrap_or_default()))
        })
    }

    /// The rules that it selects, each with its longest pattern that fits, the longest first.
    pub fn matching_rules(&self) -> Vec<(&'r str, RuleId)> {
        let mut matched = Vec::new();
        for rule in self.rules.rules() {
            let patterns = rule.rule.commands.lines();
            let fitting = patterns.filter(|pattern| self.fits(pattern));
            let longest = fitting.max_by_key(|pattern| specificity(pattern));
            matched.extend(longest.map(|pattern| (pattern, rule.id)));
        }
        matched.sort_by_key(|(pattern, _)| std::cmp::Reverse(specificity(pattern)));
        matched
    }

    /// The tables that fit its arguments too, in order of precedence.
    pub fn programs(&self) -> impl Iterator<Item = &'r Program> {
        let programs = self.programs.iter().copied();
        programs.filter(|program| program.commands.iter().any(|pattern| self.fits(pattern)))
    }

    /// The labels of the noise that it is run for.
    pub fn asked_labels(&self) -> Vec<String> {
        self.programs().flat_map(|program| program.asks_for.clone()).collect()
    }

    /// Those of `arguments` that are neither flags nor flags' values for this program.
    pub fn operands(&self, arguments: &[String]) -> Vec<String> {
        let mut found = Vec::new();
        let mut at = next_operand(arguments, 0, &self.value_flags);
        while let Some(operand) = arguments.get(at) {
            found.push(operand.clone());
            at = next_operand(arguments, at + 1, &self.value_flags);
        }
        found
    }

    fn fits(&self, pattern: &str) -> bool {
        !starts_otherwise(pattern, self.name) && self.after(pattern, false).is_some()
    }

    /// Where the words go on after `pattern`, if they fit it.
    ///
    /// The pattern's plain words must be the first operands. Its flags may stand anywhere, or with
    /// `leading_flags`, anywhere before the next operand.
    fn after(&self, pattern: &str, leading_flags: bool) -> Option<usize> {
        let (words, mut at) = (self.words, 1);
        for part in after_name(pattern, self.name)? {
            let operand = next_operand(words, at, &self.value_flags);
            if !part.starts_with('-') {
                words.get(operand).filter(|word| glob(part, word))?;
                at = operand + 1;
            } else if leading_flags {
                at += 1 + words.get(at..operand)?.iter().position(|word| glob(part, word))?;
            } else {
                words.iter().find(|word| glob(part, word))?;
            }
        }
        Some(at)
    }
}

pub(super) fn specificity(pattern: &str) -> usize {
    pattern.split_whitespace().count()
}

/// The further words of `pattern`, if its first fits the program `name`.
#[inline]
fn after_name<'p>(pattern: &'p str, name: &str) -> Option<SplitWhitespace<'p>> {
    if starts_otherwise(pattern, name) {
        return None;
    }
    let mut parts = pattern.split_whitespace();
    glob(parts.next()?, name).then_some(parts)
}

/// Whether the first letters of `pattern` rule out the program `name`, as nearly all patterns' do.
#[inline]
pub(super) fn starts_otherwise(pattern: &str, name: &str) -> bool {
    let mut letters = pattern.bytes().take_while(u8::is_ascii_alphanumeric).enumerate();
    letters.any(|(at, letter)| name.as_bytes().get(at) != Some(&letter))
}

/// The index of the first word from `at` that is neither a flag nor a flag's value.
fn next_operand(words: &[String], mut at: usize, value_flags: &[&str]) -> usize {
    while let Some(word) =
        words.get(at).filter(|next| next.starts_with(['-', '+']) && next.len() > 1)
    {
        at += if value_flags.contains(&word.as_str()) { 2 } else { 1 };
    }
    at.min(words.len())
}

pub(super) fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    [".exe", ".cmd", ".bat"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}
