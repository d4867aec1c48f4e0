//! What is remembered of an earlier run of the same job, to tell new lines from routine ones.
//! `earlier_run.rs` reads it.

use std::fmt;
use std::hash::Hasher;

use rustc_hash::{FxHashSet, FxHasher};

/// A set forgets its older half when its newer one has this many keys, so that memory is bounded.
/// A line that is forgotten counts as new, which only brings it nearer to being shown.
const GENERATION: usize = 800_000;
/// How much of a line is compared.
const COMPARED_BYTES: usize = 512;

/// An earlier run of the same job, passing or not. It holds hashes, and none of the text.
#[derive(Default)]
pub struct Earlier {
    /// The templates and the wordings of its lines.
    lines: Recent,
    pub(crate) has_failed: bool,
    /// The fingerprints of its failures.
    pub(crate) failures: FxHashSet<u64>,
}

impl Earlier {
    /// Whether the run seems to have failed itself. What it shares with a later run may then be
    /// the very failure, and is not taken for routine.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub(crate) fn add_line(&mut self, template: u64, text: &[u8]) {
        self.lines.insert(template);
        self.lines.insert(wording(text));
    }

    /// Whether it has this line, times, ids and order aside.
    pub(crate) fn has_line(&self, template: u64, text: &[u8]) -> bool {
        self.has_template(template) || self.lines.contains(wording(text))
    }

    /// Whether it has a line that differs in its variables at most. Unlike [`Self::has_line`], this
    /// tells `0 errors` from `3 errors`.
    pub(crate) fn has_template(&self, template: u64) -> bool {
        self.lines.contains(template)
    }
}

impl fmt::Debug for Earlier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Earlier").field("has_failed", &self.has_failed).finish_non_exhaustive()
    }
}

/// Equal for lines that have the same words, but for those with a digit, such as times and ids.
fn wording(text: &[u8]) -> u64 {
    let (text, mut hasher) = (&text[..text.len().min(COMPARED_BYTES)], FxHasher::default());
    let words = text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    let constant = words.filter(|word| !word.is_empty() && !word.iter().any(u8::is_ascii_digit));
    constant.for_each(|word| hasher.write(word));
    hasher.finish()
}

/// The keys that were added last.
#[derive(Default)]
struct Recent {
    newer: FxHashSet<u64>,
    older: FxHashSet<u64>,
}

impl Recent {
    fn insert(&mut self, key: u64) {
        if self.newer.len() == GENERATION {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        self.newer.insert(key);
    }

    fn contains(&self, key: u64) -> bool {
        self.newer.contains(&key) || self.older.contains(&key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_set_forgets_its_oldest_keys_only() {
        let (mut keys, count) = (Recent::default(), 3 * GENERATION as u64);
        (0..count).for_each(|key| keys.insert(key));
        assert!(keys.newer.len() + keys.older.len() <= 2 * GENERATION);
        assert!(
            !keys.contains(0) && (count - GENERATION as u64..count).all(|key| keys.contains(key))
        );
    }
}
