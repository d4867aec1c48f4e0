//! `squeeze expand`.

use std::io::Write;
use std::ops::RangeInclusive;

use anyhow::Result;
use squeeze_engine::{Selection, expand};

use crate::home;

#[derive(clap::Args)]
pub struct Expand {
    /// The id in a marker
    id: String,
    /// Only these lines, counting from 1: `A-B`, `A-` or `A`
    #[arg(long, value_name = "A-B", value_parser = Selection::parse_range)]
    lines: Option<RangeInclusive<u64>>,
    /// Only these bytes, counting from 1
    #[arg(long, value_name = "A-B", value_parser = Selection::parse_range, conflicts_with_all = ["lines", "grep"])]
    bytes: Option<RangeInclusive<u64>>,
    /// Only lines that match this regular expression, with their numbers
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Only the JSON at this pointer: `/items/7/name`, or `/items/3-99` for a range
    #[arg(long, value_name = "/JSON/PATH", conflicts_with_all = ["lines", "bytes", "grep"])]
    pointer: Option<String>,
}

impl Expand {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let selection = Selection {
            lines: self.lines,
            bytes: self.bytes,
            grep: self.grep,
            pointer: self.pointer,
        };
        Ok(expand(&home::store(), &self.id.parse()?, &selection, out)?)
    }
}
