//! `squeeze expand`.

use std::env;
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::Result;
use squeeze_engine::{Error, Id, Selection, expand, select};
use squeeze_settings::Settings;
use squeeze_shrinker::{Call, Reader};
use squeeze_state::{Meter, Source};

use crate::direct::Direct;
use crate::expansions::record;
use crate::root::{self, Root};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  squeeze expand 3f2a91c4d07e --lines 2-40,310-325
  squeeze expand 3f2a91 --grep 'warning|error' -C 3
  squeeze expand 3f2a91 --query 'which request timed out'
  squeeze expand --path src/parser.rs --lines 80-140")]
pub struct Expand {
    /// The id in a marker, or a start of it that no other has
    #[arg(required_unless_present = "path")]
    id: Option<String>,
    /// A file of the project around the working folder instead, masked; not a secret or ignored one
    #[arg(long, value_name = "FILE", conflicts_with = "id")]
    path: Option<PathBuf>,
    /// Only these lines, counting from 1: `A-B`, `A-` or `A`, or several with commas between
    #[arg(long, value_name = "A-B,C-D", value_delimiter = ',', value_parser = range)]
    lines: Vec<RangeInclusive<u64>>,
    /// Only these bytes, counting from 1
    #[arg(long, value_name = "A-B", value_parser = Selection::parse_range, conflicts_with_all = ["lines", "grep"])]
    bytes: Option<RangeInclusive<u64>>,
    /// Only lines that match this regular expression, with their numbers
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Also this many lines before and after each match
    #[arg(short = 'C', long, value_name = "N", requires = "grep")]
    context: Option<u64>,
    /// Only the lines that answer this, of those that the other options select
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    query: Option<String>,
    /// Only the JSON at this pointer: `/items/7/name`, or `/items/3-99` for a range
    #[arg(long, value_name = "/JSON/PATH", conflicts_with_all = ["lines", "bytes", "grep"])]
    pointer: Option<String>,
}

impl Expand {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let selection = Selection {
            lines: None,
            more_lines: self.lines,
            bytes: self.bytes,
            grep: self.grep,
            context: self.context.unwrap_or(0),
            pointer: self.pointer,
        };
        let query = self.query.as_deref();
        if let Some(path) = self.path {
            let text = read(&path)?;
            return print(|out| select(text.as_bytes(), &selection, out), query, out);
        }
        let (store, mut sent) = (Settings::for_reading().store(), Meter::default());
        let id = Id::find(&store, &self.id.unwrap_or_default())?;
        let printed = print(|out| expand(&store, &id, &selection, out), query, &mut sent.on(out));
        // What went out before a pipe closed has been read all the same.
        record(Source::Expand, id, sent.size());
        printed
    }
}

fn range(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    Selection::parse_range(text.trim())
}

/// Prints what `write_part` writes, or the lines of it that answer `query`.
fn print(
    write_part: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    query: Option<&str>,
    out: &mut dyn Write,
) -> Result<()> {
    let Some(query) = query else { return Ok(write_part(out)?) };
    let mut part = Vec::new();
    write_part(&mut part)?;
    let (config, rules) = squeeze_settings::load(env::current_dir().ok().as_deref())?;
    let call = Call::direct(&rules, None);
    let reader = Reader { query: Some(query.to_owned()), ..Reader::default() };
    Direct::new(config.settings, rules, call, reader)?.shrink(&mut part.as_slice(), out).map(drop)
}

/// The file that `path` names from the root, as citations do, or else from the working folder.
fn read(path: &Path) -> Result<String> {
    let root = Root::default();
    let tree = root::tree(&root.folder()?)?;
    let is_local = !tree.root().join(path).exists() && path.exists();
    let path = if is_local { &std::path::absolute(path)? } else { path };
    tree.read(path, &root.rules()?)
}
