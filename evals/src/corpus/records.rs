//! Reading JSON Lines, plain or compressed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use squeeze_engine::decode;

/// The name and path of each JSON Lines file in `folder`, in order of name.
pub fn files_in(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?
    {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if let Some(name) = name.trim_end_matches(".zst").strip_suffix(".jsonl") {
            files.push((name.to_owned(), path));
        }
    }
    files.sort();
    Ok(files)
}

/// Reads each line of a `.jsonl` or `.jsonl.zst` file, and passes it with its number to `convert`.
/// An error names the file, the line and the field.
pub fn read_records<R: DeserializeOwned, T>(
    path: &Path,
    mut convert: impl FnMut(R, usize) -> Result<T>,
) -> Result<Vec<T>> {
    let converted = each_record(path)?.map(|line| {
        let (number, record) = line?;
        let converted = record.and_then(|it| convert(it, number));
        converted.with_context(|| format!("{}:{number}", path.display()))
    });
    converted.collect()
}

/// The ids of a file's records so far. Saved scores go by id, so none may come twice.
#[derive(Default)]
pub(crate) struct Ids(BTreeSet<String>);

impl Ids {
    pub fn add(&mut self, id: &str) -> Result<()> {
        ensure!(self.0.insert(id.to_owned()), "field `id`: `{id}` is used twice");
        Ok(())
    }
}

/// The number of each line that is not blank, and its record or what is wrong with it. An item is
/// an error only if the file cannot be read on.
pub(crate) fn each_record<R: DeserializeOwned>(
    path: &Path,
) -> Result<impl Iterator<Item = Result<(usize, Result<R>)>>> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let bytes: Box<dyn Read> = match path.extension().is_some_and(|it| it == "zst") {
        true => Box::new(zstd::Decoder::new(file)?),
        false => Box::new(file),
    };
    let lines = (1..).zip(BufReader::new(decode(bytes)).split(b'\n'));
    let records = lines.map(move |(number, line)| {
        let line = line.with_context(|| format!("{}:{number}", path.display()))?;
        Ok(match str::from_utf8(&line).map(|it| it.trim_start_matches('\u{feff}').trim()) {
            Ok("") => None,
            line => Some((number, line.context("not UTF-8").and_then(parse))),
        })
    });
    Ok(records.filter_map(Result::transpose))
}

fn parse<R: DeserializeOwned>(line: &str) -> Result<R> {
    let value: serde_json::Value = serde_json::from_str(line).context("not JSON")?;
    serde_path_to_error::deserialize(value).map_err(|error| match error.path().iter().next() {
        Some(_) => anyhow!("field `{}`: {}", error.path(), error.inner()),
        None => anyhow!(error.into_inner()),
    })
}
