//! The shapes seen so far, in bounded memory.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::header::widen_to_cover;
use super::merge;
use super::mined::{Detail, Mined, Template};
use super::shape::Shape;
use super::token::{Role, Token, key_of, text_of};

/// When the table holds this many shapes, they are merged.
const MAX_SHAPES: usize = 16 << 10;
/// If more templates than this remain, the rarest are pooled by their outcomes.
const MAX_KEPT: usize = MAX_SHAPES / 2;
/// Lines with yet other outcomes share one pool.
const MAX_POOLS: usize = 1024;

struct SeenShape<'r> {
    header: Vec<Token>,
    tokens: Vec<Token>,
    declared: Option<&'r str>,
    sample: Vec<u8>,
    first_line: u64,
    count: u64,
}

impl SeenShape<'_> {
    /// Counts more lines of this shape, which have `header`.
    fn take_in(&mut self, header: &[Token], count: u64) {
        widen_to_cover(&mut self.header, header);
        self.count += count;
    }
}

pub(super) struct Table<'r> {
    detail: Detail,
    /// In order of their first lines.
    entries: Vec<SeenShape<'r>>,
    by_key: FxHashMap<u64, u32>,
    line_count: u64,
    /// Per line: its entry's index at the time.
    lines: Vec<u32>,
    /// Per compaction: the number of lines before it, and the new index of each entry.
    moves: Vec<(usize, Vec<u32>)>,
}

impl<'r> Table<'r> {
    pub fn new(detail: Detail) -> Self {
        let (entries, by_key, lines, moves) = Default::default();
        Self { detail, entries, by_key, line_count: 0, lines, moves }
    }

    /// Counts the next line.
    pub fn add(&mut self, shape: Shape<'_>, line: &[u8], declared: Option<&'r str>) {
        if self.entries.len() == MAX_SHAPES {
            self.merge();
            self.pool_rarest();
        }
        self.line_count += 1;
        let index = *self.by_key.entry(key_of(shape.tokens)).or_insert_with(|| {
            self.entries.push(SeenShape {
                header: shape.header.to_vec(),
                tokens: shape.tokens.to_vec(),
                declared,
                sample: line.to_vec(),
                first_line: self.line_count,
                count: 0,
            });
            self.entries.len() as u32 - 1
        });
        self.entries[index as usize].take_in(shape.header, 1);
        if self.detail == Detail::Lines {
            self.lines.push(index);
        }
    }

    pub fn finish(mut self) -> Mined {
        self.merge();
        let mut ids: Vec<u32> = (0..self.entries.len() as u32).collect();
        while let Some((end, moved)) = self.moves.pop() {
            ids = moved.iter().map(|&index| ids[index as usize]).collect();
            let start = self.moves.last().map_or(0, |it| it.0);
            self.lines[start..end].iter_mut().for_each(|index| *index = ids[*index as usize]);
        }
        let templates = self.entries.iter().enumerate().map(|(id, entry)| Template {
            id,
            template: match entry.declared {
                Some(declared) => declared.to_owned(),
                None => text_of(entry.header.iter().chain(&entry.tokens), &entry.sample),
            },
            count: entry.count,
            first_line: entry.first_line,
            sample: String::from_utf8_lossy(&entry.sample).into_owned(),
        });
        Mined { lines: self.lines, templates: templates.collect() }
    }

    fn merge(&mut self) {
        merge::widen(&mut self.entries.iter_mut().map(|it| &mut it.tokens).collect::<Vec<_>>());
        self.compact();
    }

    fn pool_rarest(&mut self) {
        let mut ranked: Vec<_> = self.entries.iter_mut().collect();
        ranked.sort_by_key(|it| (it.declared.is_none(), Reverse(it.count)));
        let mut pools = FxHashSet::default();
        for entry in ranked.into_iter().skip(MAX_KEPT) {
            entry.declared = None;
            entry.tokens.splice(..0, entry.header.drain(..));
            entry.tokens.retain(|it| it.role == Role::Outcome);
            entry.tokens.iter_mut().for_each(|it| it.is_spaced = true);
            let key = key_of(&entry.tokens);
            if pools.len() < MAX_POOLS {
                pools.insert(key);
            } else if !pools.contains(&key) {
                entry.tokens.clear();
            }
            entry.tokens.push(Token::ANY);
        }
        self.compact();
    }

    /// Joins the entries whose shapes have become equal.
    fn compact(&mut self) {
        self.by_key.clear();
        let mut moved = Vec::with_capacity(self.entries.len());
        for entry in std::mem::take(&mut self.entries) {
            let next = self.entries.len() as u32;
            let index = *self.by_key.entry(key_of(&entry.tokens)).or_insert(next);
            match self.entries.get_mut(index as usize) {
                Some(earlier) => earlier.take_in(&entry.header, entry.count),
                None => self.entries.push(entry),
            }
            moved.push(index);
        }
        if self.detail == Detail::Lines {
            self.moves.push((self.lines.len(), moved));
        }
    }
}
