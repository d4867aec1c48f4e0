//! The terms of the identifiers that one query has met, for all its steps and threads.

use std::sync::Mutex;

use squeeze_engine::query::Terms;

/// Stemming is slow, and the files of a repository share most of their identifiers.
#[derive(Default)]
pub(super) struct Vocabulary {
    idle: Mutex<Vec<Terms>>,
}

impl Vocabulary {
    /// Lends `work` terms that no other thread is using.
    pub fn with<T>(&self, work: impl FnOnce(&mut Terms) -> T) -> T {
        let idle = || self.idle.lock().expect("nothing panics under the lock");
        let mut terms = idle().pop().unwrap_or_default();
        let result = work(&mut terms);
        idle().push(terms);
        result
    }
}
