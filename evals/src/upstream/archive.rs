//! The files of a commit's archive. They are held in memory, and never unpacked to disk.

use std::collections::BTreeMap;
use std::io::{self, Read};

use anyhow::{Context, Result, ensure};
use regex::Regex;

/// Texts by their path in the repository.
pub struct Archive(BTreeMap<String, String>);

impl Archive {
    /// Reads from a `.tar.gz` the files whose path matches the pattern `wanted`. As GitHub packs
    /// it, they stand in one folder whose name ends with the commit.
    pub fn read(packed: impl Read, commit: &str, wanted: &str) -> Result<Self> {
        let broken = "not a whole .tar.gz archive";
        let (wanted, mut files) = (Regex::new(wanted)?, BTreeMap::new());
        let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(packed));
        for entry in archive.entries().context(broken)? {
            let mut entry = entry.context(broken)?;
            if !entry.header().entry_type().is_file() {
                continue;
            }
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let (root, path) = path.split_once('/').unwrap_or_default();
            ensure!(root.ends_with(commit), "the archive is not that of commit {commit}");
            if wanted.is_match(path) {
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes).context(broken)?;
                files.insert(path.to_owned(), String::from_utf8_lossy(&bytes).into_owned());
            }
        }
        // The checksum follows the last entry.
        io::copy(&mut archive.into_inner(), &mut io::sink()).context(broken)?;
        Ok(Self(files))
    }

    pub fn get(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(String::as_str)
    }

    /// Like [`Archive::get`], for a file that must be there.
    pub fn require(&self, path: &str) -> Result<&str> {
        self.get(path).with_context(|| format!("the archive lacks {path}"))
    }

    /// The files whose path ends with `ending`, in order: the rest of the path, and the text.
    pub fn ending_with(&self, ending: &str) -> impl Iterator<Item = (&str, &str)> {
        let files = self.0.iter();
        files.filter_map(move |(path, text)| Some((path.strip_suffix(ending)?, text.as_str())))
    }
}
