//! Whether a command line puts numbers before the lines that it shows.

use squeeze_ruleset::{Numbering, RuleSet};

use super::Command;
use super::program::Invocation;

impl Command {
    /// The ways in which its programs number lines.
    pub fn numberings(&self, rules: &RuleSet) -> Vec<Numbering> {
        let parts = self.parts(rules);
        let invocations = parts.iter().filter_map(|part| Invocation::of(rules, &part.words));
        let numberings = invocations
            .filter_map(|invocation| invocation.programs().find_map(|program| program.numbers));
        numberings.collect()
    }
}
