//! Which rules a command line selects, and what kind of output it promises.

mod echo;
mod flow;
mod glob;
mod loose;
mod name;
mod numbers;
mod output;
mod parts;
mod program;
mod redirects;
mod shell;
mod word;

use squeeze_ruleset::RuleSet;

pub use glob::glob;
pub(crate) use output::{Output, Selected};
pub use parts::Part;
use shell::{Script, parse_script};

/// A shell's command line, parsed once, with the rules that it selects.
#[derive(Clone, Debug)]
pub struct Command {
    text: String,
    /// `None` if it does not parse.
    script: Option<Script>,
    pub(crate) selected: Selected,
}

impl Command {
    /// Reads a command line by `rules`.
    pub fn parse(rules: &RuleSet, text: &str) -> Self {
        let script = parse_script(text);
        let selected = flow::follow(rules, text, script.as_ref());
        Self { text: text.to_owned(), script, selected }
    }

    /// The command line as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its programs, through wrappers, shells and substitutions, in no particular order.
    pub fn parts(&self, rules: &RuleSet) -> Vec<Part> {
        parts::of(rules, &self.text, self.script.as_ref())
    }

    /// The programs whose output it shows, in order, each with its arguments.
    /// [`Span::part`](crate::Span::part) is an index into these.
    pub fn printing_parts(&self) -> impl Iterator<Item = &[String]> {
        self.selected.outputs.iter().map(|output| output.words.as_slice())
    }

    /// Whether it shows files and nothing else, as `cd src && cat a.py | head` does.
    pub fn only_reads_files(&self) -> bool {
        self.selected.only_reads_files()
    }
}
