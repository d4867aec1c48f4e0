//! Byte-pair encoding of the pieces that are no token themselves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::vocabulary::rank;

/// A longer piece is charged a token per byte, an upper bound, to limit the cost of merging.
const MAX_MERGED: usize = 16 << 10;
/// The lengths of the pieces whose counts are remembered, since output repeats them, and how many are.
const REMEMBERED_LENS: std::ops::RangeInclusive<usize> = 6..=160;
const MAX_REMEMBERED: usize = 2048;

/// What one thread reuses from piece to piece.
#[derive(Default)]
pub(super) struct Merger {
    /// Neighbours that form a token: its rank, and then their start and end in 16 bits each.
    mergers: BinaryHeap<Reverse<u64>>,
    /// At the start of each part: where the part before starts, and where this one ends, or 0 once
    /// it is merged into that. The last entry is no part.
    parts: Vec<(u16, u16)>,
    counts: FxHashMap<Box<[u8]>, u16>,
}

impl Merger {
    pub fn count(&mut self, piece: &[u8]) -> usize {
        if piece.len() > MAX_MERGED || piece.len() == 2 {
            return piece.len();
        } else if !REMEMBERED_LENS.contains(&piece.len()) {
            return self.merge(piece).into();
        } else if let Some(&count) = self.counts.get(piece) {
            return count.into();
        }
        if self.counts.len() == MAX_REMEMBERED {
            self.counts.clear();
        }
        let count = self.merge(piece);
        self.counts.insert(piece.into(), count);
        count.into()
    }

    /// Merges the neighbours of lowest rank until no two form a token, and counts what is left.
    fn merge(&mut self, piece: &[u8]) -> u16 {
        let (Self { mergers, parts, .. }, len) = (self, piece.len() as u16);
        let offer = |mergers: &mut BinaryHeap<_>, start: u16, end: u16| {
            if let Some(rank) = piece.get(start.into()..end.into()).and_then(rank) {
                let key = u64::from(rank) << 32 | u64::from(start) << 16 | u64::from(end);
                mergers.push(Reverse(key));
            }
        };
        (1..len).for_each(|at| offer(mergers, at - 1, at + 1));
        parts.clear();
        parts.extend((0..len + 1).map(|at| (at.saturating_sub(1), at + 1)));
        let mut count = len;
        while let Some(Reverse(key)) = mergers.pop() {
            let (start, end) = ((key >> 16) as u16, key as u16);
            let (before, middle) = parts[usize::from(start)];
            if middle == 0 || parts[usize::from(middle)].1 != end {
                continue;
            }
            parts[usize::from(start)].1 = end;
            parts[usize::from(middle)].1 = 0;
            parts[usize::from(end)].0 = start;
            count -= 1;
            offer(mergers, start, parts[usize::from(end)].1);
            if start > 0 {
                offer(mergers, before, end);
            }
        }
        count
    }
}
