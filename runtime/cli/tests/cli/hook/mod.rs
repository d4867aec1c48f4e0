//! `squeeze hook`, given the events that the real agents send.

pub mod agent;
#[cfg(unix)]
mod detours;
mod failures;
mod guard;
mod other_shapes;
mod reads;
mod results;
mod robustness;
