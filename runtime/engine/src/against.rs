//! What is remembered of an earlier run of the same job, to tell new lines from routine ones.
//! `earlier_run.rs` reads it.

use std::fmt;
use std::hash::Hasher;

use rustc_hash::{FxHashSet, FxHasher};

/// A set forgets its older half when its newer one has this many keys, so that memory is bounded.
/// A line that is forgotten counts as new, which only brings it nearer to being shown.
const GENERATION: usize = 400_000;
/// How much of a line is compared.
const COMPARED_BYTES: usize = 512;

/// An earlier run of the same job, passing or not. It holds hashes, and none of the text.
#[derive(Default)]
pub struct Earlier {
    /// The templates and the wordings of its lines.
    lines: Recent,
    words: Recent,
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
        if self.lines.insert(wording(text)) {
            for word in constant_words(text) {
                self.words.insert(word);
            }
        }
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

    /// The share of the words of `text` that none of its lines has.
    pub(crate) fn share_of_new_words(&self, text: &[u8]) -> f32 {
        let (new, all) = constant_words(text).fold((0_u16, 0_u16), |(new, all), word| {
            (new + u16::from(!self.words.contains(word)), all + 1)
        });
        f32::from(new) / f32::from(all.max(1))
    }
}

impl fmt::Debug for Earlier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Earlier").field("has_failed", &self.has_failed).finish_non_exhaustive()
    }
}

/// A hash of each word that has no digit, and so is neither a time nor an id.
fn constant_words(text: &[u8]) -> impl Iterator<Item = u64> {
    let text = &text[..text.len().min(COMPARED_BYTES)];
    let words = text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty() && !word.iter().any(u8::is_ascii_digit)).map(|word| {
        let mut hasher = FxHasher::default();
        hasher.write(word);
        hasher.finish()
    })
}

/// Equal for lines that have the same constant words.
fn wording(text: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    constant_words(text).for_each(|word| hasher.write_u64(word));
    hasher.finish()
}

/// The keys that were added last.
#[derive(Default)]
struct Recent {
    newer: FxHashSet<u64>,
    older: FxHashSet<u64>,
}

impl Recent {
    /// Says whether the newer half lacked the key.
    fn insert(&mut self, key: u64) -> bool {
        if self.newer.len() == GENERATION {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        self.newer.insert(key)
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
        (0..count).for_each(|key| assert!(keys.insert(key)));
        assert!(keys.newer.len() + keys.older.len() <= 2 * GENERATION);
        assert!(
            !keys.contains(0) && (count - GENERATION as u64..count).all(|key| keys.contains(key))
        );
    }
}
