//! Questions about values: the largest, the last, those over a limit or between two dates.
//!
//! `amounts` reads numbers, sizes, durations and moments, in the question and in output alike.
//! `conditions` finds what the question asks of them. `sheet` sorts the output's values into fields,
//! by column, key or place in the line. `fields` says which field a condition is about, and `select`
//! which rows meet it.

mod amounts;
mod columns;
mod conditions;
mod fields;
mod moments;
mod select;
mod sheet;
mod words;

pub(super) use conditions::Conditions;
pub(super) use select::{Row, Sieve};
pub(super) use sheet::Sheet;
pub(super) use words::ValueWords;
