//! A file of source as nested definitions.

use std::ops::Range;

use squeeze_ruleset::RuleSet;

use super::comments::{Content, contents, language_of};
use super::outline::{Definition, MAX_NESTING, Patterns, by_indentation};

/// The most lines of one signature.
const MAX_SIGNATURE: usize = 12;
/// How many characters of a name are cited.
const MAX_NAME: usize = 60;
/// A definition with this share of a file's lines tells none of them from another.
const NEARLY_ALL: f32 = 0.8;

/// A file, ready to be ranked.
pub struct Source<'a> {
    /// Its path with `/` between folders; empty if that is not known.
    pub path: &'a str,
    /// Its lines, without their `\n`.
    pub lines: Vec<&'a str>,
    /// First the whole file, with no name, and then its definitions in order.
    pub definitions: Vec<Definition>,
    /// Per line, the innermost definition that it belongs to. The comment above one is part of it.
    pub owners: Vec<usize>,
    /// Per definition, the one around it.
    pub parents: Vec<usize>,
    pub(super) contents: Vec<Content>,
    /// Per definition, whether it is among the tests of the code around it.
    pub(super) in_tests: Vec<bool>,
}

impl<'a> Source<'a> {
    /// Without `definitions` from a parser, the rules' patterns and indentation find them.
    pub fn new(
        rules: &RuleSet,
        path: &'a str,
        text: &'a str,
        definitions: Option<Vec<Definition>>,
    ) -> Self {
        let text = text.strip_suffix('\n').unwrap_or(text);
        let lines: Vec<&str> = text.split('\n').collect();
        let language = language_of(rules, path, &lines);
        let contents = contents(language, text);
        let patterns = Patterns(language);
        let mut found = definitions.unwrap_or_else(|| by_indentation(patterns, &lines, &contents));
        found.retain(|definition| {
            !definition.lines.is_empty() && definition.lines.end <= lines.len()
        });
        found.sort_by_key(|definition| (definition.lines.start, usize::MAX - definition.lines.end));
        let whole = Definition { name: String::new(), lines: 0..lines.len() };
        let (definitions, owners, parents) = (vec![whole], vec![0; lines.len()], vec![0]);
        let in_tests = Vec::new();
        let mut source = Self { path, lines, definitions, owners, parents, contents, in_tests };
        source.nest(found);
        source.mark_tests(patterns);
        source
    }

    fn mark_tests(&mut self, patterns: Patterns<'_>) {
        self.in_tests.resize(self.definitions.len(), false);
        for (at, &owner) in self.owners.iter().enumerate() {
            let introduces = owner > 0 && at <= self.definitions[owner].lines.start;
            self.in_tests[owner] |= self.in_tests[self.parents[owner]]
                || introduces && patterns.head(|language| language.tests, self.lines[at]).is_some();
        }
    }

    fn nest(&mut self, found: Vec<Definition>) {
        let mut open = vec![0];
        for definition in found {
            let Range { start, end } = definition.lines;
            open.retain(|&outer| self.definitions[outer].lines.end > start);
            let parent = open[open.len() - 1];
            let shares_line = parent > 0 && self.definitions[parent].lines.start == start;
            if shares_line || open.len() > MAX_NESTING {
                continue;
            }
            let introduces = |&at: &usize| {
                let is_attribute = self.lines[at].trim_start().starts_with(['@', '#']);
                self.owners[at] == parent && (self.contents[at] == Content::Comment || is_attribute)
            };
            let first = (0..start).rev().take_while(introduces).last().unwrap_or(start);
            self.owners[first..end].fill(self.definitions.len());
            open.push(self.definitions.len());
            self.parents.push(parent);
            self.definitions.push(definition);
        }
    }

    /// Whether a line has nothing but white space.
    pub fn is_blank(&self, line: usize) -> bool {
        self.contents[line] == Content::Blank
    }

    /// Whether a line has code, and not only a comment or a part of a long string.
    pub fn is_code(&self, line: usize) -> bool {
        self.contents[line] == Content::Code
    }

    /// A definition's name after that of the one around it: `Cart.total`.
    pub fn full_name(&self, definition: usize) -> String {
        let named = [self.parents[definition], definition].into_iter().filter(|&index| index > 0);
        let name = |index: usize| self.definitions[index].name.chars().take(MAX_NAME).collect();
        named.map(name).collect::<Vec<String>>().join(".")
    }

    /// The lines of a definition's signature: its first, and those until its parentheses close.
    pub fn signature(&self, definition: usize) -> Range<usize> {
        let Range { start, end } = self.definitions[definition].lines;
        let mut open = 0;
        let closes = |line: &&str| {
            open = (open + line.matches('(').count()).saturating_sub(line.matches(')').count());
            open == 0
        };
        let more = self.lines[start..end].iter().take(MAX_SIGNATURE).position(closes);
        start..start + 1 + more.unwrap_or(0)
    }

    /// Per line, how many first lines of definitions it needs above it to say whose it is.
    pub(super) fn header_counts(&self) -> Vec<u8> {
        let most = NEARLY_ALL * self.lines.len() as f32;
        let mut inside = vec![0_u8; self.definitions.len()];
        for (at, definition) in self.definitions.iter().enumerate().skip(1) {
            inside[at] =
                inside[self.parents[at]] + u8::from((definition.lines.len() as f32) < most);
        }
        let count = |(at, &owner): (usize, &usize)| match at > self.definitions[owner].lines.start {
            true => inside[owner],
            false => inside[self.parents[owner]],
        };
        self.owners.iter().enumerate().map(count).collect()
    }

    /// Also shows the signature of each definition of which something is shown, and the first line
    /// of those around it, so that no line stands without saying whose it is.
    pub fn add_signatures(&self, shown: &mut [bool]) {
        let mut owners: Vec<usize> =
            (0..self.lines.len()).filter(|&at| shown[at]).map(|at| self.owners[at]).collect();
        owners.dedup();
        for mut owner in owners.into_iter().filter(|&index| index > 0) {
            shown[self.signature(owner)].fill(true);
            while self.parents[owner] > 0 {
                owner = self.parents[owner];
                shown[self.definitions[owner].lines.start] = true;
            }
        }
    }
}
