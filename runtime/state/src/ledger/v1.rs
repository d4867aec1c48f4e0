//! Reading the ledger's first format: a JSON file per entry, at `v1/K/KEY`.

use std::time::Duration;

use squeeze_engine::folder::Folder;

use super::entry::LedgerEntry;
use crate::Key;

const FORMAT: &str = "v1";
/// 90 days past the last replay, which may have come a day after the file's time.
const LIFETIME: Duration = Duration::from_secs(91 * 24 * 3600);

pub(super) fn exists(root: &Folder) -> bool {
    root.child(FORMAT).path().exists()
}

/// A damaged file counts as none.
pub(super) fn read(root: &Folder, key: Key) -> Option<LedgerEntry> {
    let bytes = root.child(FORMAT).child(format!("{:x}", key.0 >> 124)).read(&key.to_string())?;
    serde_json::from_slice(&bytes).ok()
}

/// Removes the entries that have expired. One that is replayed has been copied by then.
pub(super) fn sweep(root: &Folder) {
    let format = root.child(FORMAT);
    for folder in format.list() {
        format.child(folder.name()).sweep(|file| file.age() > LIFETIME);
    }
}
