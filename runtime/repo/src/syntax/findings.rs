//! What has been found in a file so far.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::usage::{Relation, Usage};
use super::{Kind, Outcome, Reference, Symbol, Syntax};

/// Further definitions of a file are left out.
const MAX_DEFINITIONS: usize = 1 << 16;
/// More would only fill the index with minified code.
const MAX_PER_LINE: usize = 8;
/// A longer name or title is cut; a longer reference or import is none.
pub const MAX_NAME: usize = 256;

/// Places are in bytes until the end, when they become lines.
struct Definition {
    name: String,
    kind: Kind,
    start: usize,
    end: usize,
}

pub struct Findings<'a> {
    text: &'a str,
    definitions: Vec<Definition>,
    /// The end of the latest line with a definition, and the index of the first on it.
    line: (usize, usize),
    /// Per name, its count and holders.
    references: FxHashMap<&'a str, (u32, Vec<u32>)>,
    imports: Vec<String>,
    pub outcome: Outcome,
    pub usage: Usage,
}

impl<'a> Findings<'a> {
    pub fn new(text: &'a str) -> Self {
        let (definitions, line, references, imports, outcome, usage) = Default::default();
        Self { text, definitions, line, references, imports, outcome, usage }
    }

    /// Adds a definition whose name is at `start`, and gives its index.
    pub fn define(&mut self, name: &str, kind: Kind, start: usize) -> Option<usize> {
        if self.definitions.len() == MAX_DEFINITIONS {
            self.outcome = Outcome::GivenUp;
            return None;
        }
        if start >= self.line.0 {
            let length = memchr::memchr(b'\n', self.text.as_bytes().get(start..)?)?;
            self.line = (start + length + 1, self.definitions.len());
        }
        if self.definitions.len() >= self.line.1 + MAX_PER_LINE {
            return None;
        }
        let name = unquoted(name);
        let words: Vec<_> = name[..name.floor_char_boundary(MAX_NAME)].split_whitespace().collect();
        if matches!(words[..], [] | ["_"]) {
            return None;
        }
        self.definitions.push(Definition { name: words.join(" "), kind, start, end: start });
        Some(self.definitions.len() - 1)
    }

    /// Sets the byte at which a definition ends.
    pub fn end(&mut self, definition: usize, end: usize) {
        self.definitions[definition].end = end;
    }

    /// Takes back the latest definition, if it is that one and lies on one line.
    pub fn drop_if_one_line(&mut self, definition: usize) {
        let Definition { start, end, .. } = self.definitions[definition];
        let is_one_line = || self.text.get(start..end).is_some_and(|it| !it.contains('\n'));
        if definition + 1 == self.definitions.len() && is_one_line() {
            self.definitions.pop();
        }
    }

    pub fn refer(&mut self, name: &'a str, holder: Option<usize>) {
        if (1..=MAX_NAME).contains(&name.len()) {
            let (count, holders) = self.references.entry(name).or_default();
            *count += 1;
            holders.extend(holder.map(|it| it as u32).filter(|it| holders.last() != Some(it)));
        }
    }

    pub fn import(&mut self, module: String) {
        if (1..=MAX_NAME).contains(&module.len()) && !module.contains('\n') {
            self.imports.push(module);
        }
    }

    pub fn into_syntax(self, language: &str) -> Syntax {
        let breaks: Vec<usize> = memchr::memchr_iter(b'\n', self.text.as_bytes()).collect();
        let line_of = |byte: usize| breaks.partition_point(|&it| it < byte);
        let symbol = |Definition { name, kind, start, end }| {
            let last = end.max(start + 1) - 1;
            Symbol { name, kind, lines: line_of(start)..line_of(last) + 1 }
        };
        let mut symbols: Vec<_> = self.definitions.into_iter().map(symbol).enumerate().collect();
        symbols.sort_by_key(|(_, it)| (it.lines.start, Reverse(it.lines.end)));
        let mut places = vec![0; symbols.len()];
        for (place, (index, _)) in symbols.iter().enumerate() {
            places[*index] = place as u32;
        }
        let reference = |(name, (count, mut holders)): (&str, (u32, Vec<u32>))| {
            holders.iter_mut().for_each(|it| *it = places[*it as usize]);
            holders.sort_unstable();
            holders.dedup();
            Reference { name: name.to_owned(), count, holders }
        };
        let mut references: Vec<_> = self.references.into_iter().map(reference).collect();
        references.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        let Usage { mut sites, mut bindings } = self.usage;
        let holders = sites.iter_mut().map(|site| &mut site.holder);
        for holder in holders.chain(bindings.iter_mut().map(|bound| &mut bound.holder)).flatten() {
            *holder = places[*holder as usize];
        }
        sites.sort_unstable_by(|a, b| b.cmp(a));
        sites.dedup_by(|a, b| a.holder == b.holder && a.chain == b.chain);
        let owners = bindings.extract_if(.., |bound| bound.relation == Relation::Owner);
        let mut owners = Vec::from_iter(owners.filter_map(|bound| {
            Some((bound.holder?, bound.target.rsplit('.').next()?.to_owned()))
        }));
        owners.sort();
        bindings.sort_by(|a, b| (&a.name, a.holder, a.at).cmp(&(&b.name, b.holder, b.at)));
        let mut seen = FxHashSet::default();
        let imports = self.imports.iter().filter(|&it| seen.insert(it));
        Syntax {
            language: Some(language.to_owned()),
            definitions: symbols.into_iter().map(|it| it.1).collect(),
            owners,
            references,
            imports: imports.cloned().collect(),
            outcome: self.outcome,
            usage: Usage { sites, bindings },
        }
    }
}

/// `text` without the pair of quotes or angle brackets around it.
pub fn unquoted(text: &str) -> &str {
    let pairs = [('"', '"'), ('\'', '\''), ('`', '`'), ('<', '>')];
    let inner = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    pairs.into_iter().find_map(inner).unwrap_or(text)
}
