//! Mining a log's templates in one pass.
//!
//! 1. A line that fits a declared template belongs to it, whatever its outcome.
//! 2. Any other is split at blanks and at `=,;:()[]{}"|`. A word becomes `<*>` if the variables'
//!    lexer finds something in it, if it is a path or an address, or if it is a key's value. A run
//!    or list of values is one `<*>`. The result is the line's shape.
//! 3. The header is set aside, except for its outcomes. So it neither joins unlike messages, nor
//!    parts one message under two hosts, threads or loggers.
//! 4. Shapes merge where the input shows that a place varies, as `merge` describes.

mod header;
mod keys;
mod merge;
mod mined;
mod places;
mod shape;
mod table;
mod token;
mod words;

use std::io::{self, BufRead, Read};

use squeeze_ruleset::RuleSet;

use crate::ahead::read_ahead;
use crate::read::clean;
use crate::{Error, Masked, decode};
pub use mined::{Detail, Mined, Template};
use shape::{Shape, Shaper};
use table::Table;

/// How much of a line is read, before cleaning.
const MAX_RAW_LINE: usize = 64 << 10;
/// How much of a cleaned line decides its template.
const MAX_LINE: usize = 2048;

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
            Some(declared) => table.add(
                Shape { header: &[], tokens: &shape::declared(declared) },
                line,
                Some(declared),
            ),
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
    while let Some((_, len @ 1..)) = rules.prefix_of(line) {
        line = &line[len..];
    }
    line
}
