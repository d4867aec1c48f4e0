//! Finding the definitions of a file without a parser, by the rules' patterns and indentation.

use std::ops::Range;

use squeeze_ruleset::{Language, Library, MatcherId};

use super::comments::Content;
use crate::query::terms::identifiers;

/// Definitions that lie deeper belong to the one around them.
pub(super) const MAX_NESTING: usize = 32;

/// A function, a class, a section or the like.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// Its own name, without those around it.
    pub name: String,
    /// Its lines, counting from 0. The first has its name.
    pub lines: Range<usize>,
}

/// The line patterns of a file's language, if it has one.
#[derive(Clone, Copy)]
pub(super) struct Patterns<'r>(pub Option<(&'r Language, &'r Library)>);

impl Patterns<'_> {
    /// The start of `line`, up to the end of a match of the patterns that `which` picks.
    pub fn head(self, which: fn(&Language) -> Option<MatcherId>, line: &str) -> Option<&str> {
        let (language, library) = self.0?;
        line.get(..library.matchers[which(language)?].first(line.as_bytes())?.end)
    }

    fn name_in(self, line: &str) -> Option<String> {
        let head = self.head(|language| language.definitions, line)?;
        let has_parameters = head.ends_with('{')
            || head.contains(')') && head.len() == line.len() && !head.ends_with('(');
        let head = if has_parameters { head.split('(').next()? } else { head };
        identifiers(head).last().map(|identifier| identifier.1.to_owned())
    }
}

pub(super) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// A definition goes on while its code is indented, and through the bracket or `end` after that.
pub(super) fn by_indentation(
    patterns: Patterns<'_>,
    lines: &[&str],
    contents: &[Content],
) -> Vec<Definition> {
    let (mut found, mut open) = (Vec::<Definition>::new(), Vec::<(usize, usize)>::new());
    for (at, line) in
        lines.iter().enumerate().filter(|numbered| contents[numbered.0] != Content::Blank)
    {
        let (depth, text) = (indentation(line), line.trim());
        let counts = contents[at] == Content::Code
            && (at == 0 || !continues_text(contents, at, text))
            && patterns.head(|language| language.statements, line).is_none();
        let is_bracket = text.starts_with([')', ']', '}', '{'])
            || text.starts_with('>') && text.ends_with('{')
            || matches!(text, "end" | "where");
        if counts {
            open.retain(|outer| outer.1 < depth + usize::from(is_bracket));
        }
        for &(index, _) in open.iter().filter(|outer| counts || outer.1 < depth) {
            found[index].lines.end = at + 1;
        }
        if !counts {
            continue;
        }
        if let Some(name) = patterns.name_in(line).filter(|_| open.len() < MAX_NESTING) {
            open.push((found.len(), depth));
            found.push(Definition { name, lines: at..at + 1 });
        }
        if text.ends_with([';', '}']) || text == "end" {
            open.retain(|outer| outer.1 < depth);
        }
    }
    found
}

/// Whether a line starts with the end of a string, so that its indentation means nothing.
fn continues_text(contents: &[Content], at: usize, text: &str) -> bool {
    contents[at - 1] == Content::Text && text.starts_with(['"', '\'', '`'])
}
