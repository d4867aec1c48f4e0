//! The journal of what squeeze saves.
//!
//! A saving is counted as follows.
//!
//! - A result that is sent again on each turn: counts once. The provider's cache discount plays no
//!   part.
//! - A result that passes `run`, a hook and the proxy: counts once. A later stage knows it by its
//!   marker, or by its length in bytes within 10 minutes, and adds only what it saves further.
//! - An expansion: is charged once, whether `expand`, the MCP tool, a hook or the proxy sees it: to
//!   the rules, tool and project of its original, on the day of the expansion.
//! - A result that several rules understood: counts in full for each, and once in the total.
//! - `proxy --dry-run`: counts apart.
//! - A text over 16 KiB, outside the proxy: its tokens are scaled from 8 to 16 KiB of blocks spread
//!   over it. `~`, or `estimated` in JSON, marks a sum that holds such a count.

use std::io;

use serde::{Deserialize, Serialize};

use crate::{Event, Payment};

pub(crate) mod disk;

/// One tenant's events, of all conversations. Any number of threads and processes may share it.
pub trait Journal: Send + Sync {
    /// Adds `events` together. If that fails they are lost, and the caller is not told.
    fn record(&self, events: &[Event]);

    /// Adds what a request cost, which may be lost in the same way.
    fn record_payment(&self, payment: &Payment);

    /// Reads every event and payment. A line that is not one is counted and skipped.
    fn read(&self) -> io::Result<Contents>;

    /// Forgets every event and payment.
    fn reset(&self) -> io::Result<()>;
}

/// What a journal holds.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Contents {
    /// The events, oldest first.
    pub events: Vec<Event>,
    /// What the requests through the proxy cost.
    pub payments: Vec<Payment>,
    /// How many lines were torn or damaged.
    pub damaged: usize,
}
