//! The `[FILE]` argument.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

/// A file, or standard input.
#[derive(clap::Args)]
pub struct Input {
    /// The file to read; standard input if absent or `-`
    pub file: Option<PathBuf>,
}

impl Input {
    pub fn open(&self) -> Result<Box<dyn Read + Send>> {
        let Some(path) = self.file.as_ref().filter(|path| path.as_os_str() != "-") else {
            return Ok(Box::new(io::stdin()));
        };
        ensure!(!path.is_dir(), "cannot read {}: it is a folder", path.display());
        Ok(Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?))
    }
}
