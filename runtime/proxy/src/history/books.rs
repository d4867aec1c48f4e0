//! The books of recent conversations, held in memory between their requests.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use squeeze_engine::Limits;
use squeeze_state::{Backend, Book, Scope};

/// The bytes of entries that are held in memory.
const CAPACITY: u64 = 32 << 20;
/// No book counts for more. The cache would refuse a large one, which every turn then reads again.
const MAX_WEIGHT: u64 = CAPACITY / 4;
/// About how many conversations share that.
const CONVERSATIONS: usize = 64;

/// A conversation's entries, and their bytes when it was last put away.
type Held = (Arc<Mutex<Book>>, u64);

#[derive(Clone)]
struct ByBytes;

impl Weighter<Scope, Held> for ByBytes {
    fn weight(&self, _: &Scope, held: &Held) -> u64 {
        held.1.clamp(1, MAX_WEIGHT)
    }
}

pub(super) struct Books {
    pub backend: Arc<dyn Backend>,
    books: Cache<Scope, Held, ByBytes>,
}

impl Books {
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        Self { backend, books: Cache::with_weighter(CONVERSATIONS, CAPACITY, ByBytes) }
    }

    /// Lends a conversation's book to `work`, with why it may lack entries if it cannot be read.
    /// Requests of one conversation take turns.
    pub fn with_book<T>(
        &self,
        scope: Scope,
        limits: Limits,
        work: impl FnOnce(&mut Book, io::Result<()>) -> T,
    ) -> T {
        let open = || Arc::new(Mutex::new(Book::new(self.backend.ledger(scope, limits))));
        let shared = self.books.get(&scope).map_or_else(open, |held| held.0);
        let mut book = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let read = book.catch_up();
        let done = work(&mut book, read);
        self.books.insert(scope, (Arc::clone(&shared), book.size() as u64));
        done
    }
}
