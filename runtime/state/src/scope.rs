//! Whose state is opened.

use std::path::{Path, PathBuf};

use crate::Key;

/// One conversation of one tenant. What spans conversations is opened for the tenant alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    /// Whose conversation it is.
    pub tenant: Tenant,
    /// Which of theirs it is.
    pub conversation: Key,
}

/// Who owns some state. One tenant can reach nothing of another's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tenant {
    /// The user who runs this process.
    #[default]
    User,
    /// One of a gateway's, by the hash of its name.
    Named(Key),
}

impl Tenant {
    /// The tenant of this name.
    pub fn named(name: &str) -> Self {
        Self::Named(Key::of(
            blake3::Hasher::new_derive_key("squeeze tenant v1").update(name.as_bytes()),
        ))
    }

    /// Where this tenant's `part` of a state folder lies.
    pub(crate) fn place(self, state: &Path, part: &str) -> PathBuf {
        match self {
            Self::User => state.join(part),
            Self::Named(key) => state.join("tenants").join(key.to_string()).join(part),
        }
    }
}
