//! What is worked out from a whole index, and kept beside it until a file changes.
//!
//! `HASH.NAME` holds a hash of the index's state, the value, and a CRC-32 of both. One that is
//! damaged or out of date is written anew.

use std::fs;
use std::io::Read;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Repository;

impl Repository<'_> {
    /// The value that `work` gives for this index. It must hold no text of the files, since it
    /// outlasts a change of the masking rules.
    pub(crate) fn derived<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        work: impl FnOnce() -> T,
    ) -> T {
        let Some((folder, name)) = self.shelf.place_of(name) else { return work() };
        let state = self.state();
        let stored = || {
            let mut bytes = Vec::new();
            folder.open(&name).ok()??.read_to_end(&mut bytes).ok()?;
            let (checked, sum) = bytes.split_last_chunk()?;
            let value = checked.strip_prefix(state.as_bytes())?;
            (crc32fast::hash(checked).to_le_bytes() == *sum).then_some(())?;
            postcard::from_bytes(value).ok()
        };
        stored().unwrap_or_else(|| {
            let value = work();
            let bytes = postcard::to_extend(&value, state.as_bytes().to_vec());
            let mut bytes = bytes.expect("a derived value can be serialised");
            bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
            if let Ok(draft) = folder.draft(&bytes) {
                let path = folder.path().join(&name);
                // Renaming over a file makes some file systems wait for the disk.
                let _ = fs::remove_file(&path);
                let _ = draft.persist(path);
            }
            value
        })
    }

    /// A hash of the recipe, and of each file's path and content.
    fn state(&self) -> blake3::Hash {
        let mut bytes = self.shelf.recipe.to_le_bytes().to_vec();
        for file in &self.files {
            bytes.extend_from_slice(file.path.as_bytes());
            bytes.push(0);
            bytes.extend_from_slice(&file.hash.to_le_bytes());
        }
        blake3::hash(&bytes)
    }
}
