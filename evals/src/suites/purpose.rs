//! Sorting agents' command lines by what they are run for.

use std::sync::LazyLock;

use regex::Regex;
use squeeze_ruleset::{RuleId, RuleSet};

/// What a command is run for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Tool,
    Read,
    Search,
    Script,
}

const READ_RULES: [&str; 4] = ["file-read", "source", "lock-file", "generated-file"];
const SEARCH_RULES: [&str; 2] = ["search", "listing"];
/// Rules that a command selects whatever it is for.
const NEUTRAL_RULES: [&str; 5] =
    ["shell", "shell-errors", "python-traceback", "python-warnings", "node-stack"];

/// An interpreter that is given its program inline, or in a scratch file.
static OWN_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    let program = r"-[ce]\s|-\s|<<|/tmp/\S+\.\w+|(\./)?(test_|repro|debug|check|verify)\w*\.py";
    Regex::new(&format!(r"\b(python[0-9.]*|node|ruby|perl)( +-[uBI]| +-[WX] ?\S+)* *({program})"))
        .expect("a fixed pattern")
});

/// A command line that also runs a known tool, or runs nothing known, counts against the tools.
pub(super) fn purpose_of(rules: &RuleSet, command: &str, selected: &[RuleId]) -> Purpose {
    let names = || selected.iter().map(|&id| rules.rule(id).rule.id.as_str());
    let is_tool = |name| {
        ![&READ_RULES[..], &SEARCH_RULES, &NEUTRAL_RULES].iter().any(|it| it.contains(&name))
    };
    if names().any(is_tool) {
        Purpose::Tool
    } else if OWN_SCRIPT.is_match(command) {
        Purpose::Script
    } else if names().any(|name| READ_RULES.contains(&name)) {
        Purpose::Read
    } else if names().any(|name| SEARCH_RULES.contains(&name)) {
        Purpose::Search
    } else {
        Purpose::Tool
    }
}
