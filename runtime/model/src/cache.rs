//! Answers on disk, so that one question gets one answer and is paid for once.
//!
//! A question's hash picks one of a fixed number of files, so the cache needs no sweeping.
//! A file holds that hash and line numbers, and no text.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use blake3::Hash;
use squeeze_engine::private;

/// The most answers that are kept.
const SLOTS: u16 = 16 << 10;

pub(crate) struct Cache(PathBuf);

impl Cache {
    pub fn under(state: &Path) -> Self {
        Self(state.join("model").join("v1"))
    }

    /// The answer to `question`, unless it is absent or damaged.
    pub fn get(&self, question: &Hash) -> Option<Vec<u64>> {
        let bytes = fs::read(self.slot(question)).ok().filter(|_| private::is_ours(&self.0))?;
        let (hash, numbers): (String, _) = serde_json::from_slice(&bytes).ok()?;
        (hash == question.to_string()).then_some(numbers)
    }

    pub fn put(&self, question: &Hash, numbers: &[u64]) -> io::Result<()> {
        private::create(&self.0)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.0)?;
        draft.write_all(&serde_json::to_vec(&(question.to_string(), numbers))?)?;
        draft.persist(self.slot(question))?;
        Ok(())
    }

    fn slot(&self, question: &Hash) -> PathBuf {
        let [high, low, ..] = *question.as_bytes();
        self.0.join(format!("{:04x}.json", u16::from_be_bytes([high, low]) % SLOTS))
    }
}
