//! Putting back the originals that the store has evicted, so that their markers still expand.

use std::io;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use squeeze_engine::{Id, MemoryStore};
use squeeze_shrinker::join;
use squeeze_state::LedgerEntry;

use super::profiles::Profile;
use crate::format::Text;

/// The originals that a request's markers name. They must be in the store before its reply reaches
/// the agent, but the request need not wait for that.
#[must_use]
pub struct Restoration {
    pub(super) profile: Arc<Profile>,
    pub(super) texts: Vec<Text>,
    /// One for each text.
    pub(super) entries: Vec<Option<Arc<LedgerEntry>>>,
}

impl Restoration {
    /// Stores those that are missing, from the `body` that was rewritten. An error is for the user.
    pub fn run(self, body: &[u8]) -> Result<(), String> {
        self.restore(body)
            .map_err(|error| format!("cannot put an original back in the store: {error}"))
    }

    fn restore(&self, body: &[u8]) -> io::Result<()> {
        let store = &self.profile.store;
        let originals = || {
            let entries = self.entries.iter().enumerate();
            entries.filter_map(|(at, entry)| Some((at, entry.as_ref()?.original.as_ref()?)))
        };
        let ids: FxHashSet<&Id> = originals().map(|(_, original)| &original.id).collect();
        let ids: Vec<Id> = ids.into_iter().cloned().collect();
        let mut missing = FxHashSet::from_iter(store.missing(&ids)?);
        let staged = MemoryStore::new(usize::MAX);
        for (at, original) in originals().filter(|(_, original)| missing.remove(&original.id)) {
            let blocks = self.texts[at..].iter().take(original.joined + 1);
            let mut blocks: Vec<_> = blocks.map(|text| text.decode(body)).collect();
            let came = if original.joined > 0 {
                join(blocks.iter().map(String::as_str))
            } else {
                blocks.remove(0)
            };
            original.restore(&came, &staged)?;
        }
        store.take_over(&staged)
    }
}
