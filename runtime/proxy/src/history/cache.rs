//! The ledger entries that were used last, in bounded memory.

use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::entry::Entry;
use super::key::Key;

/// The bytes of entries that are held.
const CAPACITY: usize = 4 << 20;
/// What the map spends on an entry.
const OVERHEAD: usize = 96;

#[derive(Clone)]
pub(super) struct Cached {
    pub entry: Arc<Entry>,
    /// The time of its file; `None` if it could not be written.
    pub touched: Option<SystemTime>,
}

/// Two generations. When the younger is full the older goes, less what has been used since.
#[derive(Default)]
pub(super) struct Cache {
    younger: FxHashMap<Key, Cached>,
    younger_size: usize,
    older: FxHashMap<Key, Cached>,
}

impl Cache {
    pub fn get(&mut self, key: Key) -> Option<Cached> {
        if let Some(cached) = self.older.remove(&key) {
            self.put(key, cached);
        }
        self.younger.get(&key).cloned()
    }

    pub fn put(&mut self, key: Key, cached: Cached) {
        let size = cached.entry.size() + OVERHEAD;
        if size > CAPACITY / 2 {
            return;
        }
        self.older.remove(&key);
        if self.younger_size + size > CAPACITY / 2 {
            self.younger.remove(&key);
            self.older = std::mem::take(&mut self.younger);
            self.younger_size = 0;
        }
        if self.younger.insert(key, cached).is_none() {
            self.younger_size += size;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stays_within_its_capacity_and_keeps_what_is_in_use() {
        let mut cache = Cache::default();
        let entry = Arc::new(Entry { text: Some("x".repeat(10_000)), ..Entry::default() });
        for number in 0..5000 {
            cache.put(Key(number), Cached { entry: entry.clone(), touched: None });
            assert!(cache.get(Key(0)).is_some());
            assert!((cache.younger.len() + cache.older.len()) * 10_000 <= CAPACITY);
        }
        assert!(cache.get(Key(1)).is_none());
    }
}
