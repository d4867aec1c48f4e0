//! Regular expressions for what an agent writes into a result.

use std::ops::Range;

use regex_automata::meta::Regex;
use serde::Deserialize;

/// A regular expression with one group. It is compiled on use, as most calls need none.
#[derive(Deserialize)]
pub struct Pattern(String);

impl Pattern {
    /// Where it first matches in `text`, and what its group holds there.
    pub(crate) fn find<'a>(&self, text: &'a str) -> Option<(Range<usize>, &'a str)> {
        let config = Regex::config().onepass(false).dfa(false);
        let regex = Regex::builder().configure(config).build(&self.0).expect("profiles are tested");
        let mut groups = regex.create_captures();
        regex.captures(text, &mut groups);
        Some((groups.get_match()?.range(), &text[groups.get_group(1)?.range()]))
    }
}
