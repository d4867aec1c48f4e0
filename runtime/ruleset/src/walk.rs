//! Finding every match of a fully built DFA, in one text or in several side by side.

use std::array;

use regex_automata::Input;
use regex_automata::dfa::Automaton;
use regex_automata::util::primitives::StateID;

use crate::matcher::{Hit, INFALLIBLE, Mode};

/// How many texts are walked side by side. Each step of a DFA waits for the last one's lookup, so
/// one walk leaves the processor idle.
pub(crate) const LANES: usize = 6;

/// After this many bytes, a single walk looks whether it stays in one state for a while.
const STRIDE: usize = 16;

/// The last match of an anchored DFA, which is the one that wins.
#[inline]
pub(crate) fn last_match(dfa: &impl Automaton, text: &[u8]) -> Option<Hit> {
    let mut last: Option<Hit> = None;
    each_match(dfa, Mode::First, text, |hit| {
        last = last.filter(|it| it.end == hit.end).or(Some(hit));
    });
    last
}

/// Calls `found` with every match in `text`, in order of where they end.
#[inline]
pub(crate) fn each_match(
    dfa: &impl Automaton,
    mode: Mode,
    text: &[u8],
    mut found: impl FnMut(Hit),
) {
    finish(dfa, start(dfa, mode), text, 0, &mut found);
}

/// Calls `found` with the index of a text and a match in it, for every match of an unanchored DFA.
/// The matches of one text come in order.
pub(crate) fn each_match_of_many(
    dfa: &impl Automaton,
    texts: &[&[u8]],
    mut found: impl FnMut(usize, Hit),
) {
    let start = start(dfa, Mode::Anywhere);
    // Per lane: the index of its text, how far it is into that, and its state.
    let mut indices: [usize; LANES] = array::from_fn(|lane| lane);
    let (mut offsets, mut states, mut next) = ([0; LANES], [start; LANES], LANES);
    while indices.iter().all(|&index| index < texts.len()) {
        let rests: [&[u8]; LANES] = array::from_fn(|lane| &texts[indices[lane]][offsets[lane]..]);
        let steps = advance(dfa, &mut states, rests);
        for lane in 0..LANES {
            let (index, state) = (indices[lane], states[lane]);
            offsets[lane] += steps;
            if steps > 0 && dfa.is_match_state(state) {
                report(dfa, state, offsets[lane] - 1, &mut |hit| found(index, hit));
            }
            if steps == rests[lane].len() {
                report(dfa, dfa.next_eoi_state(state), offsets[lane], &mut |hit| found(index, hit));
                (indices[lane], offsets[lane], states[lane]) = (next, 0, start);
                next += 1;
            }
        }
    }
    let unfinished = (0..LANES).map(|lane| (indices[lane], offsets[lane], states[lane]));
    for (index, at, state) in unfinished.chain((next..texts.len()).map(|index| (index, 0, start))) {
        if let Some(text) = texts.get(index) {
            finish(dfa, state, text, at, &mut |hit| found(index, hit));
        }
    }
}

/// Steps every lane until one ends or is in a special state, and gives the number of steps.
#[inline(never)]
#[allow(unsafe_code)]
fn advance(dfa: &impl Automaton, states: &mut [StateID; LANES], texts: [&[u8]; LANES]) -> usize {
    let len = texts.iter().map(|text| text.len()).min().unwrap_or(0);
    let texts: [&[u8]; LANES] = array::from_fn(|lane| &texts[lane][..len]);
    let (mut now, mut at, mut is_special) = (*states, 0, false);
    while at < len && !is_special {
        for lane in 0..LANES {
            // SAFETY: each state is this DFA's start state, or came from one of its transitions.
            now[lane] = unsafe { dfa.next_state_unchecked(now[lane], texts[lane][at]) };
            is_special |= dfa.is_special_state(now[lane]);
        }
        at += 1;
    }
    *states = now;
    at
}

#[inline]
fn start(dfa: &impl Automaton, mode: Mode) -> StateID {
    dfa.start_state_forward(&Input::new("").anchored(mode.anchored())).expect(INFALLIBLE)
}

/// Walks the rest of `text`, from `state` at the offset `from`.
#[inline]
fn finish(
    dfa: &impl Automaton,
    mut state: StateID,
    text: &[u8],
    from: usize,
    found: &mut impl FnMut(Hit),
) {
    let mut at = from;
    while at < text.len() {
        let end = text.len().min(at + STRIDE);
        for (at, &byte) in (at..).zip(&text[at..end]) {
            state = dfa.next_state(state, byte);
            if dfa.is_special_state(state) {
                if dfa.is_dead_state(state) {
                    return;
                }
                report(dfa, state, at, found);
            }
        }
        at = end;
        // Lookups from one state do not wait for each other, so a run that stays in it is quick.
        if !dfa.is_match_state(state) {
            at +=
                text[at..].iter().take_while(|&&byte| dfa.next_state(state, byte) == state).count();
        }
    }
    report(dfa, dfa.next_eoi_state(state), text.len(), found);
}

/// A DFA reports a match one byte after its end.
#[inline]
fn report(dfa: &impl Automaton, state: StateID, end: usize, found: &mut impl FnMut(Hit)) {
    if dfa.is_match_state(state) {
        for index in 0..dfa.match_len(state) {
            found(Hit { pattern: dfa.match_pattern(state, index).as_usize(), end });
        }
    }
}
