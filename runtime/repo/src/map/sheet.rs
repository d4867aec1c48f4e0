//! Writing definitions as their own lines, under the paths of their files.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Error, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::graph::{Graph, Place};
use crate::listing::plain;
use crate::syntax::{Kind, Symbol};

/// A longer signature is shown by its first line.
const MAX_SIGNATURE: usize = 8;
/// The most bytes of a line.
const MAX_LINE: usize = 200;

/// Reads each file once, and only if it is shown.
pub(super) struct Sheet<'a> {
    graph: &'a Graph<'a>,
    /// Per file, how many identical ones it stands for.
    copies: FxHashMap<usize, usize>,
    /// Whether a definition's number is its whole range.
    has_ranges: bool,
    lines: FxHashMap<usize, Lines>,
    failure: Option<Error>,
}

impl<'a> Sheet<'a> {
    pub fn new(graph: &'a Graph<'a>, copies: FxHashMap<usize, usize>, has_ranges: bool) -> Self {
        Self { graph, copies, has_ranges, lines: FxHashMap::default(), failure: None }
    }

    /// `places` with the definitions around them. Files come in the order of their first place.
    pub fn write(&mut self, places: &[Place]) -> String {
        let (mut order, mut by_file) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for place in places {
            let (node, shown) =
                (&self.graph.nodes[place.file()], by_file.entry(place.file()).or_default());
            order.extend(shown.is_empty().then_some(place.file()));
            shown.extend(node.around(place.definition()).chain([place.definition()]));
        }
        self.read(&order);
        order.into_iter().map(|file| self.of_file(file, &by_file[&file])).collect()
    }

    /// Fails if a file could not be read.
    pub fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    fn read(&mut self, files: &[usize]) {
        let repository = self.graph.repository;
        let unread = Vec::from_iter(files.iter().filter(|file| !self.lines.contains_key(file)));
        let read = unread.into_par_iter().map(|&file| (file, repository.read(file).map(Lines::of)));
        for (file, lines) in read.collect::<Vec<_>>() {
            let lines = lines.map_err(|error| self.failure = Some(error));
            self.lines.insert(file, lines.unwrap_or_default());
        }
    }

    fn of_file(&self, file: usize, definitions: &[usize]) -> String {
        let (node, lines) = (&self.graph.nodes[file], &self.lines[&file]);
        // Per line shown, the last line of the longest definition that starts there.
        let mut shown = BTreeMap::new();
        for symbol in definitions.iter().map(|&it| node.symbol(it)) {
            for at in (symbol.lines.start..lines.spans.len()).take(signature_length(symbol, lines))
            {
                let end = shown.entry(at).or_insert(0);
                if at == symbol.lines.start {
                    *end = symbol.lines.end.max(*end);
                }
            }
        }
        let mut text = plain(&node.path);
        text += &match self.copies[&file] {
            0 => "\n".to_owned(),
            1 => " (and 1 copy)\n".to_owned(),
            copies => format!(" (and {copies} copies)\n"),
        };
        for (at, end) in shown {
            let range =
                if self.has_ranges && end > at + 1 { format!("-{end}") } else { String::new() };
            text += &format!("{}{range}: {}\n", at + 1, lines.shortened(at));
        }
        text
    }
}

#[derive(Default)]
struct Lines {
    text: String,
    spans: Vec<Range<usize>>,
}

impl Lines {
    fn of(text: String) -> Self {
        let span = |line: &str| {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            start..start + line.len()
        };
        Self { spans: text.lines().map(span).collect(), text }
    }

    fn shortened(&self, at: usize) -> String {
        let line = self.text[self.spans[at].clone()].trim_end();
        let kept = &line[..line.floor_char_boundary(MAX_LINE)];
        plain(kept) + if kept.len() < line.len() { "…" } else { "" }
    }
}

/// The lines up to the one that closes a function's parameters.
fn signature_length(symbol: &Symbol, lines: &Lines) -> usize {
    if !matches!(symbol.kind, Kind::Function | Kind::Method) {
        return 1;
    }
    let (own, mut depth) = (symbol.lines.start..symbol.lines.end.min(lines.spans.len()), 0);
    let closing = own.take(MAX_SIGNATURE).map(|at| lines.shortened(at)).position(|line| {
        depth += line.matches('(').count() as isize - line.matches(')').count() as isize;
        depth <= 0 || line.ends_with('{') && !line.ends_with("({")
    });
    closing.map_or(1, |last| last + 1)
}
