//! Sharing the rows of an anchored DFA, which makes its table a third as large.
//!
//! Most of its states stand within a literal, and differ from some other state in one column. Each
//! state gets a record of six bytes: that column, in 24 bits the first cell of a shared row, and
//! the state that the column leads to instead.

use std::collections::HashMap;

use crate::embedded::{RECORD_COUNT, Table};

/// How many rows a state is compared with before it gets its own.
const MAX_TRIED: usize = 48;

type Cell = [u8; 2];

/// The `table` of an anchored DFA with its rows shared, or as it is if they are too many for that.
pub fn share_rows(table: Vec<u8>) -> Vec<u8> {
    let Table { width, specials, rows, .. } = Table::new(&table);
    let states = rows.len() / width;
    if rows.len() >= 1 << 24 {
        return table;
    }
    let (mut records, mut shared) = (vec![[0; 6]; states], vec![[0; 2]; width]);
    let mut by_commonest = HashMap::<Cell, Vec<usize>>::new();
    // The start comes first, so that the rows that are used most stand together.
    for state in (specials..states).chain((0..specials).rev()) {
        let row = &rows[state * width..][..width];
        let alike = by_commonest.entry(commonest(row)).or_default();
        let mut tried = [0].into_iter().chain(alike.iter().rev().take(MAX_TRIED).copied());
        let found = tried.find_map(|at| Some((at, odd_column(row, &shared[at..at + width])?)));
        let (at, column) = found.unwrap_or_else(|| {
            alike.push(shared.len());
            shared.extend(row);
            (shared.len() - width, 0)
        });
        let ([first, second, third, ..], [low, high]) =
            (at.to_le_bytes(), row[usize::from(column)]);
        records[state] = [column, first, second, third, low, high];
    }
    let head = &table[..table.len() - size_of_val(rows)];
    let mut sparse = [head, records.as_flattened(), shared.as_flattened()].concat();
    sparse[RECORD_COUNT].copy_from_slice(&(states as u32).to_le_bytes());
    sparse
}

/// The state that most of `row` leads to, if there is one.
fn commonest(row: &[Cell]) -> Cell {
    let vote = |(leader, lead): (Cell, usize), &cell: &Cell| match lead {
        0 => (cell, 1),
        _ if cell == leader => (leader, lead + 1),
        _ => (leader, lead - 1),
    };
    row.iter().fold(([0; 2], 0), vote).0
}

/// The only column in which two rows differ; any, if they are equal.
fn odd_column(row: &[Cell], other: &[Cell]) -> Option<u8> {
    let column = row.iter().zip(other).position(|(own, other)| own != other).unwrap_or(0);
    u8::try_from(column).ok().filter(|_| row[column + 1..] == other[column + 1..])
}
