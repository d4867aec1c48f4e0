//! A file of source as nested definitions.

use std::ops::Range;

use squeeze_ruleset::RuleSet;

use super::comments::{Content, contents, language_of};
use crate::query::terms::identifiers;

/// The most lines of one signature.
const MAX_SIGNATURE: usize = 12;
/// How many characters of a name are cited.
const MAX_NAME: usize = 60;
/// Definitions that lie deeper belong to the one around them.
const MAX_NESTING: usize = 32;

/// A function, a class, a section or the like.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// Its own name, without those around it.
    pub name: String,
    /// Its lines, counting from 0. The first has its name.
    pub lines: Range<usize>,
}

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
        let mut found = definitions.unwrap_or_else(|| {
            let matcher =
                language.and_then(|(found, library)| Some(&library.matchers[found.definitions?]));
            by_indentation(&lines, &contents, |line| {
                let head = line.get(..matcher?.first(line.as_bytes())?.end)?;
                let head = if head.ends_with('{') { head.split('(').next()? } else { head };
                identifiers(head).last().map(|identifier| identifier.1.to_owned())
            })
        });
        found.retain(|definition| {
            !definition.lines.is_empty() && definition.lines.end <= lines.len()
        });
        found.sort_by_key(|definition| (definition.lines.start, usize::MAX - definition.lines.end));
        let whole = Definition { name: String::new(), lines: 0..lines.len() };
        let (definitions, owners, parents) = (vec![whole], vec![0; lines.len()], vec![0]);
        let mut source = Self { path, lines, definitions, owners, parents, contents };
        source.nest(found);
        source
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

pub(super) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// A definition goes on while its code is indented, and through the bracket or `end` after that.
fn by_indentation(
    lines: &[&str],
    contents: &[Content],
    name_in: impl Fn(&str) -> Option<String>,
) -> Vec<Definition> {
    let (mut found, mut open) = (Vec::<Definition>::new(), Vec::<(usize, usize)>::new());
    for (at, line) in
        lines.iter().enumerate().filter(|numbered| contents[numbered.0] != Content::Blank)
    {
        let (depth, text) = (indentation(line), line.trim());
        let is_code =
            contents[at] == Content::Code && (at == 0 || !continues_text(contents, at, text));
        let is_bracket = text.starts_with([')', ']', '}', '{']) || matches!(text, "end" | "where");
        if is_code {
            open.retain(|outer| outer.1 < depth + usize::from(is_bracket));
        }
        for &(index, _) in open.iter().filter(|outer| is_code || outer.1 < depth) {
            found[index].lines.end = at + 1;
        }
        if let Some(name) = name_in(line).filter(|_| is_code && open.len() < MAX_NESTING) {
            open.push((found.len(), depth));
            found.push(Definition { name, lines: at..at + 1 });
        }
    }
    found
}

/// Whether a line starts with the end of a string, so that its indentation means nothing.
fn continues_text(contents: &[Content], at: usize, text: &str) -> bool {
    contents[at - 1] == Content::Text && text.starts_with(['"', '\'', '`'])
}
