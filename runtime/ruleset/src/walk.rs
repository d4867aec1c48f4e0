//! Finding the matches of an embedded DFA, in one text or in several side by side.

use std::array;

use crate::embedded::{DEAD, State, Table};
use crate::hit::Hit;

/// How many texts are walked side by side. Each step of a DFA waits for the last one's lookup, so
/// one walk leaves the processor idle.
pub(crate) const LANES: usize = 6;

/// After this many bytes, a single walk looks whether it stays in one state for a while.
const STRIDE: usize = 16;

/// The last match, which for an anchored DFA is the one that wins.
#[inline]
pub(crate) fn last_match(table: &Table<'_>, text: &[u8]) -> Option<Hit> {
    let mut last = (DEAD, 0);
    finish(table, table.start, text, 0, |state, end| last = (state, end));
    table.patterns(last.0).next().map(|pattern| Hit { pattern, end: last.1 })
}

/// Calls `found` with every match in `text`, in order of where they end.
#[inline]
pub(crate) fn each_match(table: &Table<'_>, text: &[u8], mut found: impl FnMut(Hit)) {
    finish(table, table.start, text, 0, |state, end| {
        table.patterns(state).for_each(|pattern| found(Hit { pattern, end }));
    });
}

/// Calls `found` with the index of a text and a match in it, for every match of an unanchored DFA.
/// The matches of one text come in order. The table has no records.
pub(crate) fn each_match_of_many(
    table: &Table<'_>,
    texts: &[&[u8]],
    mut found: impl FnMut(usize, Hit),
) {
    let mut report = |index: usize, state: State, end: usize| {
        table.patterns(state).for_each(|pattern| found(index, Hit { pattern, end }));
    };
    // Per lane: the index of its text, how far it is into that, and its state.
    let mut indices: [usize; LANES] = array::from_fn(|lane| lane);
    let (mut offsets, mut states, mut next) = ([0; LANES], [table.start; LANES], LANES);
    while indices.iter().all(|&index| index < texts.len()) {
        let rests: [&[u8]; LANES] = array::from_fn(|lane| &texts[indices[lane]][offsets[lane]..]);
        let steps = advance(*table, &mut states, rests);
        for lane in 0..LANES {
            offsets[lane] += steps;
            if steps > 0 {
                report(indices[lane], states[lane], offsets[lane] - 1);
            }
            if steps == rests[lane].len() {
                report(indices[lane], table.last(states[lane]), offsets[lane]);
                (indices[lane], offsets[lane], states[lane]) = (next, 0, table.start);
                next += 1;
            }
        }
    }
    let begun = (0..LANES).map(|lane| (indices[lane], offsets[lane], states[lane]));
    for (index, at, state) in begun.chain((next..texts.len()).map(|it| (it, 0, table.start))) {
        if let Some(text) = texts.get(index) {
            finish(table, state, text, at, |state, end| report(index, state, end));
        }
    }
}

/// Steps every lane until one ends or is in a special state, and gives the number of steps.
#[inline(never)]
fn advance(table: Table<'_>, states: &mut [State; LANES], texts: [&[u8]; LANES]) -> usize {
    let len = texts.iter().map(|text| text.len()).min().unwrap_or(0);
    let texts: [&[u8]; LANES] = array::from_fn(|lane| &texts[lane][..len]);
    let (mut now, mut at, mut is_special) = (*states, 0, false);
    while at < len && !is_special {
        for lane in 0..LANES {
            now[lane] = table.next_in_own_row(now[lane], texts[lane][at]);
            is_special |= table.is_special(now[lane]);
        }
        at += 1;
    }
    *states = now;
    at
}

/// Walks the rest of `text` from `state` at the offset `at`. Calls `matched` with each state that
/// matches, and where the match ended.
#[inline]
fn finish(
    table: &Table<'_>,
    mut state: State,
    text: &[u8],
    mut at: usize,
    mut matched: impl FnMut(State, usize),
) {
    while at < text.len() {
        let end = text.len().min(at + STRIDE);
        for (at, &byte) in (at..).zip(&text[at..end]) {
            state = table.next(state, byte);
            if table.is_special(state) {
                if state == DEAD {
                    return;
                }
                matched(state, at);
            }
        }
        at = end;
        // Lookups from one state do not wait for each other, so a run that stays in it is quick.
        if !table.is_special(state) {
            at += text[at..].iter().take_while(|&&byte| table.next(state, byte) == state).count();
        }
    }
    let state = table.last(state);
    if state != DEAD && table.is_special(state) {
        matched(state, text.len());
    }
}
