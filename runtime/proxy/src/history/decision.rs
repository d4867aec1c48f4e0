//! What goes into a decision about a text, and what comes out.

use std::mem::take;

use squeeze_shrinker::{Call, Shrunk, ShrunkText};
use squeeze_state::{Key, LedgerEntry, Original};

use super::account::Account;
use super::sizes::Sizes;
use crate::format::Text;

/// How a text is sent, and the account of that if it is news.
pub(super) struct Decision {
    pub entry: LedgerEntry,
    pub event: Option<Account>,
    pub sizes: Sizes,
}

impl Decision {
    /// `event` is the account of `shrunk`, whose meters it takes.
    pub fn new(entry: LedgerEntry, event: Option<Account>, shrunk: &mut Shrunk) -> Self {
        let mut sizes = Sizes::default();
        if let Some(Account { saving, .. }) = &event {
            sizes.add(take(&mut shrunk.came), saving.before);
            sizes.add(take(&mut shrunk.sent), saving.after);
        }
        Self { entry, event, sizes }
    }
}

/// A block of a result that has no entry yet.
pub(super) struct Block<'a> {
    pub text: &'a Text,
    pub key: Key,
    pub call: Call,
    pub came: String,
}

/// The entry that sends what the shrinker made of the text that `came`.
pub(super) fn entry_of(came: &str, result: &ShrunkText) -> LedgerEntry {
    let original = result.shrunk.id().map(|id| Original::new(id.clone(), came, &result.masked));
    LedgerEntry {
        text: (result.text != came).then(|| result.text.clone()),
        original,
        ..LedgerEntry::default()
    }
}
