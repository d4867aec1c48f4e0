//! What can go wrong in the engine.

use std::io;

use crate::options::MIN_BUDGET;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input could not be read.
    #[error("cannot read the input")]
    Read(#[source] io::Error),
    /// The output could not be written.
    #[error("cannot write the output")]
    Write(#[source] io::Error),
    /// A stored original could not be read back.
    #[error("cannot read the stored original")]
    Stored(#[source] io::Error),
    /// The budget leaves no room for the markers.
    #[error("a budget of {0} tokens is too small: the least is {MIN_BUDGET}")]
    BudgetTooSmall(usize),
    /// The store holds nothing under this id.
    #[error(
        "no original has the id {0}: it has expired, or was stored elsewhere. \
         Run the command again to see its output"
    )]
    UnknownId(String),
    /// A selection asks for something that the original does not have.
    #[error("{0}")]
    BadSelection(String),
}
