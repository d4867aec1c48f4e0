//! What the write guard, the hooks and the proxy tell each other. Only hashes are kept.

use std::io;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub(crate) mod disk;

/// The hash of one fact.
pub type Note = [u8; 8];

/// What a note is about, which decides how long it is kept.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Topic {
    /// A call that a hook has seen. It is kept for at least 30 minutes.
    GuardedCall,
    /// A stand-in that a model has been shown. It is kept for at least 30 days.
    IssuedStandIn,
}

/// One tenant's notes, of all conversations. Any number of threads and processes may share them.
pub trait Notes: Send + Sync {
    /// Keeps `notes`.
    fn add(&self, topic: Topic, notes: &[Note]) -> io::Result<()>;

    /// Those of `wanted` that were added, and are not yet forgotten.
    fn find(&self, topic: Topic, wanted: &[Note]) -> FxHashSet<Note>;
}
