//! Mining a log's templates in one pass. `docs/templates.md` describes the method.

mod merge;
mod shape;
mod table;
mod words;

use std::io::{self, BufRead, Read};

use serde::Serialize;
use squeeze_ruleset::RuleSet;

use crate::ahead::read_ahead;
use crate::read::clean;
use crate::{Error, Masked, decode};
use shape::Shaper;
use table::Table;
pub use words::WORDS_RULE;

/// How much of a line is read, before cleaning.
const MAX_RAW_LINE: usize = 64 << 10;
/// How much of a cleaned line decides its template.
const MAX_LINE: usize = 2048;

/// Lines that say the same thing about different values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Template {
    /// Its index in [`Mined::templates`].
    pub id: usize,
    /// A declared template as written, or the lines' text with `<*>` where they vary.
    pub template: String,
    /// How many lines it has.
    pub count: u64,
    /// The number of the first, counting from 1.
    pub first_line: u64,
    /// That line, masked and cleaned.
    pub sample: String,
}

/// The templates of a log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Mined {
    /// The id of each line's template; empty for [`Detail::Templates`].
    pub lines: Vec<u32>,
    /// In order of their first lines.
    pub templates: Vec<Template>,
}

/// How much [`mine`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The templates alone, in bounded memory.
    Templates,
    /// Also each line's template, which takes memory in proportion to the number of lines.
    Lines,
}

/// Groups the lines of `input` by template, after decoding it and masking its secrets.
pub fn mine(rules: &RuleSet, input: impl Read + Send, detail: Detail) -> Result<Mined, Error> {
    let masked = Masked::new(rules, decode(input));
    read_ahead(masked, |lines| mine_lines(rules, lines, detail)).map_err(Error::Read)
}

fn mine_lines(rules: &RuleSet, mut input: impl BufRead, detail: Detail) -> io::Result<Mined> {
    let (mut shaper, mut table) = (Shaper::new(rules), Table::new(detail));
    let (mut raw, mut cleaned) = (Vec::new(), Vec::new());
    let mut is_first = true;
    while read_line(&mut input, &mut raw)? {
        let mut line = raw.trim_ascii_end();
        if std::mem::take(&mut is_first) {
            line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        }
        if clean::has_controls(line) {
            clean::visible_text(line, &mut cleaned);
            line = cleaned.trim_ascii_end();
        }
        line = &line[..line.len().min(MAX_LINE)];
        let message = without_prefixes(rules, line);
        match rules.template_of(message) {
            Some(declared) => table.add(&shape::declared(declared), line, Some(declared)),
            None => table.add(shaper.shape(line, line.len() - message.len()), line, None),
        }
    }
    Ok(table.finish())
}

/// Replaces `line` with the start of the next line, and says whether there was one.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    input.take(MAX_RAW_LINE as u64).read_until(b'\n', line)?;
    if line.len() == MAX_RAW_LINE && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(!line.is_empty())
}

fn without_prefixes<'l>(rules: &RuleSet, mut line: &'l [u8]) -> &'l [u8] {
    while let Some((prefix, len @ 1..)) = rules.prefix_of(line) {
        line = &line[len..];
        if prefix.shown {
            break;
        }
    }
    line
}
