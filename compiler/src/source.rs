//! Finding and reading rule files.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use squeeze_ruleset::SourceFile;
use walkdir::WalkDir;

/// The largest rule file, in bytes.
pub const MAX_FILE_SIZE: u64 = 1 << 20;

/// A rule file or folder that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read rules from {}", path.display())]
pub struct ReadError {
    path: PathBuf,
    source: io::Error,
}

/// Reads the file at `path`, or every `*.toml` under that folder in order of name.
///
/// Hidden entries and `Cargo.toml` are not rules. Line ends become `\n`.
pub fn read_sources(path: &Path) -> Result<Vec<SourceFile>, ReadError> {
    let is_hidden = |entry: &walkdir::DirEntry| {
        entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut sources = Vec::new();
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)) {
        let entry = entry.map_err(|error| ReadError {
            path: error.path().unwrap_or(path).to_owned(),
            source: error.into_io_error().unwrap_or_else(|| io::Error::other("a link loops")),
        })?;
        let file = entry.path();
        let is_rule =
            file.extension().is_some_and(|it| it == "toml") && entry.file_name() != "Cargo.toml";
        if !entry.file_type().is_dir() && (is_rule || entry.depth() == 0) {
            let text = read(file).map_err(|source| ReadError { path: file.to_owned(), source })?;
            sources.push(SourceFile { path: file.display().to_string().into(), text: text.into() });
        }
    }
    Ok(sources)
}

fn read(path: &Path) -> io::Result<String> {
    let mut text = String::new();
    let mut decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?);
    decoded.by_ref().take(MAX_FILE_SIZE + 1).read_to_string(&mut text)?;
    if text.len() as u64 > MAX_FILE_SIZE {
        return Err(io::Error::other(format!(
            "a rule file may hold {MAX_FILE_SIZE} bytes at most"
        )));
    }
    Ok(text.replace("\r\n", "\n"))
}
