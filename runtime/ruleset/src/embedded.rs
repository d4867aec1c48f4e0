//! A DFA as it is embedded: a quarter of regex-automata's dense form, with nothing to load.
//!
//! A short run spends most of its time mapping the pages that it touches. So states have 16 bits,
//! rows have no padding, and the states that ASCII reaches soonest stand together.
//!
//! | Part | Content, with numbers in little-endian order |
//! |---|---|
//! | Classes | The column of each of the 256 bytes |
//! | Head | In 32 bits each: the width of a row, the start state, the numbers of special states and of records |
//! | Lists | In 32 bits each: per special state, where its list starts; then where the last ends |
//! | Patterns | In 32 bits each: the lists of the patterns that match |
//! | Records | None, or per state its row and one exception to that, as `sparse.rs` describes |
//! | Rows | In 16 bits each: per state or shared, the next state for each column and, last, for the end of the text |
//!
//! State 0 is dead. The other special states are the ones that match.

use std::collections::HashMap;
use std::ops::Range;

use regex_automata::dfa::{Automaton, dense};
use regex_automata::util::primitives::StateID;
use regex_automata::{Anchored, Input};

pub(crate) type State = usize;
pub(crate) const DEAD: State = 0;

/// Where the number of records stands in a table.
pub(crate) const RECORD_COUNT: Range<usize> = 268..272;

type Dfa = dense::DFA<Vec<u32>>;

#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    classes: &'a [u8; 256],
    pub width: usize,
    pub start: State,
    pub specials: usize,
    lists: &'a [[u8; 4]],
    records: &'a [[u8; 6]],
    pub rows: &'a [[u8; 2]],
}

impl<'a> Table<'a> {
    /// Reads the head of what [`table_of`] wrote.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        let (classes, rest) = bytes.split_first_chunk().expect("a table has classes");
        let (head, lists) = rest.as_chunks().0.split_first_chunk().expect("a table has a head");
        let [width, start, specials, records] = head.map(number);
        let (records, rows) =
            rest[4 * (head.len() + number(lists[specials]))..].split_at(6 * records);
        let (records, rows) = (records.as_chunks().0, rows.as_chunks().0);
        Self { classes, width, start, specials, lists, records, rows }
    }

    #[inline]
    pub fn next(&self, state: State, byte: u8) -> State {
        self.cell(state, self.classes[usize::from(byte)].into())
    }

    /// The same in a table without records.
    #[inline]
    pub fn next_in_own_row(&self, state: State, byte: u8) -> State {
        self.state_at(state * self.width + usize::from(self.classes[usize::from(byte)]))
    }

    /// The state after the end of the text.
    #[inline]
    pub fn last(&self, state: State) -> State {
        self.cell(state, self.width - 1)
    }

    #[inline]
    fn cell(&self, state: State, column: usize) -> State {
        let Some(&[odd_column, row @ .., low, high]) = self.records.get(state) else {
            return self.state_at(state * self.width + column);
        };
        if column == usize::from(odd_column) {
            return u16::from_le_bytes([low, high]).into();
        }
        // Most steps follow a literal, and a branch lets the processor run ahead along it.
        std::hint::cold_path();
        self.state_at(number([row[0], row[1], row[2], 0]) + column)
    }

    #[inline]
    fn state_at(&self, cell: usize) -> State {
        u16::from_le_bytes(self.rows[cell]).into()
    }

    /// Whether `state` is dead or matches.
    #[inline]
    pub fn is_special(&self, state: State) -> bool {
        state < self.specials
    }

    /// The patterns whose matches ended one byte before `state` was reached.
    #[inline]
    pub fn patterns(&self, state: State) -> impl Iterator<Item = usize> {
        let bound = |at: usize| number(self.lists[at]);
        let list = if self.is_special(state) { bound(state)..bound(state + 1) } else { 0..0 };
        self.lists[list].iter().copied().map(number)
    }
}

#[inline]
fn number(bytes: [u8; 4]) -> usize {
    u32::from_le_bytes(bytes) as usize
}

/// Lays `dfa` out for [`crate::Matcher::embedded`]. `None` if it has over 65,536 states.
pub fn table_of(dfa: &Dfa, anchored: Anchored) -> Option<Vec<u8>> {
    let start = dfa.start_state_forward(&Input::new("").anchored(anchored)).ok()?;
    let mut bytes: Vec<u8> = (0..=u8::MAX).collect();
    bytes.dedup_by_key(|byte| dfa.byte_classes().get(*byte));
    let (mut states, plain): (Vec<_>, Vec<_>) =
        live_states(dfa, start, &bytes).into_iter().partition(|&it| dfa.is_match_state(it));
    // The dead state comes first, and the nearest matches end up beside the start.
    states.push(StateID::ZERO);
    states.reverse();
    let specials = states.len();
    states.extend(plain);
    let mut places = vec![0; most_states(dfa)];
    for (place, state) in states.iter().enumerate() {
        places[state.as_usize() >> dfa.stride2()] = u16::try_from(place).ok()?;
    }
    let place = |state: StateID| places[state.as_usize() >> dfa.stride2()];

    // regex-automata's classes are ranges, and many of them lead to the same states.
    let (mut columns, mut known, mut table) = (Vec::new(), HashMap::new(), vec![0; 256]);
    for byte in bytes {
        let column: Vec<u16> = states.iter().map(|&it| place(dfa.next_state(it, byte))).collect();
        let class = known.entry(column).or_insert_with_key(|column| {
            columns.push(column.clone());
            (columns.len() - 1) as u8
        });
        table[usize::from(byte)..].fill(*class);
    }
    columns.push(states.iter().map(|&it| place(dfa.next_eoi_state(it))).collect());

    let patterns = |&state: &StateID| {
        (0..dfa.match_len(state)).map(|at| dfa.match_pattern(state, at).as_usize()).collect()
    };
    let lists: Vec<_> = states[1..specials].iter().map(patterns).collect();
    Some(write_table(table, &columns, place(start), &lists))
}

/// Completes a `table` that holds its classes. `lists` has the patterns of each state that matches.
pub(crate) fn write_table(
    mut table: Vec<u8>,
    columns: &[Vec<u16>],
    start: u16,
    lists: &[Vec<usize>],
) -> Vec<u8> {
    let specials = 1 + lists.len();
    let (mut bounds, mut patterns) = (vec![specials + 1; 2], Vec::new());
    for list in lists {
        patterns.extend(list);
        bounds.push(specials + 1 + patterns.len());
    }
    let numbers = [vec![columns.len(), start.into(), specials, 0], bounds, patterns].concat();
    table.extend(numbers.into_iter().flat_map(|number| (number as u32).to_le_bytes()));
    for row in 0..columns[0].len() {
        columns.iter().for_each(|column| table.extend_from_slice(&column[row].to_le_bytes()));
    }
    table
}

/// A bound on the states of `dfa`, which does not tell their number.
fn most_states(dfa: &Dfa) -> usize {
    dfa.memory_usage() / size_of::<u32>() / dfa.stride()
}

/// The states that `bytes` lead to from `start`, the nearest first, and those of ASCII before others.
fn live_states(dfa: &Dfa, start: StateID, bytes: &[u8]) -> Vec<StateID> {
    let (mut found, mut is_found) = (Vec::new(), vec![false; most_states(dfa)]);
    let mut add = |found: &mut Vec<StateID>, state: StateID| {
        let is_new = !std::mem::replace(&mut is_found[state.as_usize() >> dfa.stride2()], true);
        if is_new && !dfa.is_dead_state(state) {
            found.push(state);
        }
    };
    add(&mut found, start);
    for bytes in [&bytes[..bytes.partition_point(u8::is_ascii)], bytes] {
        let mut at = 0;
        while let Some(&state) = found.get(at) {
            bytes.iter().for_each(|&byte| add(&mut found, dfa.next_state(state, byte)));
            add(&mut found, dfa.next_eoi_state(state));
            at += 1;
        }
    }
    found
}
