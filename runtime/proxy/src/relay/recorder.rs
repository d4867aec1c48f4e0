//! Writing the proxy's decisions to the journal of savings.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;
use squeeze_stats::Journal;

use crate::history::Event;

/// How many results a dry run remembers before it starts afresh.
const MAX_DRY_KEYS: usize = 4096;

pub(super) struct Recorder {
    journal: Journal,
    /// A dry run decides a result again when its request is retried, or first has its tokens counted.
    dry_keys: Mutex<FxHashSet<u128>>,
}

impl Recorder {
    pub fn new(journal: Journal) -> Self {
        Self { journal, dry_keys: Mutex::default() }
    }

    pub fn record(&self, events: &[Event], project: Option<&Path>) {
        let new = events.iter().filter(|it| it.dry_key.is_none_or(|key| self.is_new(key)));
        self.journal.record(&new.filter_map(|it| it.for_journal(project)).collect::<Vec<_>>());
    }

    fn is_new(&self, key: u128) -> bool {
        let mut keys = self.dry_keys.lock().unwrap_or_else(PoisonError::into_inner);
        if keys.len() == MAX_DRY_KEYS {
            keys.clear();
        }
        keys.insert(key)
    }
}
