//! Fetching the public corpora, and converting them to JSON Lines.

mod archive;
mod cidiff;
pub(crate) mod download;
mod logchunks;
mod logdx;
mod loghub;
mod manifest;
mod record;
mod swe_tests;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub use manifest::{Corpus, Layout, Source, corpora, corpus, is_unseen};

use archive::Archive;

impl Corpus {
    /// Where [`Corpus::fetch`] puts it.
    pub fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.jsonl.zst", self.name))
    }

    /// Downloads and converts every source, and returns the number of records. The file in
    /// `folder` is replaced whole or not at all. A mirror serves `SOURCE.tar.gz` for each source.
    pub fn fetch(&self, folder: &Path, mirror: Option<&str>) -> Result<usize> {
        let mut records = Vec::new();
        for source in &self.sources {
            let url = source.archive_url(mirror);
            records.extend(fetch(source, &url).with_context(|| format!("cannot fetch {url}"))?);
        }
        let path = self.path_in(folder);
        write_records(&records, folder, &path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(records.len())
    }
}

fn fetch(source: &Source, url: &str) -> Result<Vec<Value>> {
    let read = |wanted| Archive::read(download::open(url)?, &source.commit, wanted);
    let records = match source.layout {
        Layout::Logchunks => logchunks::convert(&read(logchunks::FILES)?),
        Layout::Cidiff => cidiff::convert(&read(cidiff::FILES)?, &source.group_of),
        Layout::Logdx => logdx::convert(&read(logdx::FILES)?),
        Layout::Loghub => loghub::convert(&read(loghub::FILES)?),
        Layout::SweTests => Ok(swe_tests::convert(&read(swe_tests::FILES)?)),
    }?;
    ensure!(!records.is_empty(), "the archive holds no labelled log");
    Ok(records)
}

/// Replaces `path`, which is in `folder`, whole or not at all.
pub(crate) fn write_records(records: &[Value], folder: &Path, path: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let mut draft = zstd::Encoder::new(tempfile::NamedTempFile::new_in(folder)?, 0)?;
    for record in records {
        draft.write_all(format!("{record}\n").as_bytes())?;
    }
    draft.finish()?.persist(path)?;
    Ok(())
}
