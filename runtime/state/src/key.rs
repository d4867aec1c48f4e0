//! The names of conversations and of the ledger's entries. They are part of its format, so they may
//! never change.

use std::fmt;

use blake3::{Hash, Hasher};
use serde::{Deserialize, Serialize};

/// 128 bits of a BLAKE3 hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(pub u128);

impl Key {
    /// The key of all that `hasher` has taken.
    pub fn of(hasher: &Hasher) -> Self {
        Self::start_of(hasher.finalize())
    }

    /// The key that a hasher would give for `bytes`. It is faster for a text of a few kilobytes,
    /// whose chunks then go through the processor side by side.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::start_of(blake3::hash(bytes))
    }

    fn start_of(hash: Hash) -> Self {
        Self(u128::from_be_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes")))
    }

    /// Another key, for what `purpose` and `number` say of this one.
    pub fn derive(self, purpose: &str, number: u128) -> Self {
        let mut hasher = Hasher::new();
        hasher.update(&self.0.to_le_bytes()).update(&number.to_le_bytes());
        Self::of(hasher.update(purpose.as_bytes()))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}
