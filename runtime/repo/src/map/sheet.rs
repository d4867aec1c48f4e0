//! Writing definitions as their own lines, under the paths of their files.

use std::collections::BTreeMap;

use anyhow::{Error, Result};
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
    lines: FxHashMap<usize, Vec<String>>,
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
        order.into_iter().map(|file| self.of_file(file, &by_file[&file])).collect()
    }

    /// Fails if a file could not be read.
    pub fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    fn of_file(&mut self, file: usize, definitions: &[usize]) -> String {
        let node = &self.graph.nodes[file];
        let lines = self.lines.entry(file).or_insert_with(|| {
            let text = self.graph.repository.read(file).map_err(|it| self.failure = Some(it));
            text.unwrap_or_default().lines().map(shortened).collect()
        });
        // Per line shown, the last line of the longest definition that starts there.
        let mut shown = BTreeMap::new();
        for symbol in definitions.iter().map(|&it| node.symbol(it)) {
            for at in (symbol.lines.start..lines.len()).take(signature_length(symbol, lines)) {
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
            text += &format!("{}{range}: {}\n", at + 1, lines[at]);
        }
        text
    }
}

fn shortened(line: &str) -> String {
    let line = line.trim_end();
    let kept = &line[..line.floor_char_boundary(MAX_LINE)];
    plain(kept) + if kept.len() < line.len() { "…" } else { "" }
}

/// The lines up to the one that closes a function's parameters.
fn signature_length(symbol: &Symbol, lines: &[String]) -> usize {
    let (own, mut depth) = (lines.iter().skip(symbol.lines.start).take(symbol.lines.len()), 0);
    let closing = own.take(MAX_SIGNATURE).position(|line| {
        depth += line.matches('(').count() as isize - line.matches(')').count() as isize;
        depth <= 0 || line.ends_with('{') && !line.ends_with("({")
    });
    closing.filter(|_| matches!(symbol.kind, Kind::Function | Kind::Method)).map_or(1, |it| it + 1)
}
