//! Picking lines by number and by pattern, in one pass.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::RangeInclusive;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use super::Selection;
use crate::Error;
use crate::marker::Marker;
use crate::read::clean::{has_controls, visible_text};

pub(super) fn select(
    text: impl Read,
    selection: &Selection,
    out: &mut dyn Write,
) -> Result<(), Error> {
    let ranges = selection.line_ranges();
    let (first, last) = (*ranges[0].start(), *ranges[ranges.len() - 1].end());
    let pattern = selection.grep.as_deref().map(compile).transpose()?;
    let context = if pattern.is_some() { selection.context } else { 0 };
    let mut search = pattern.map(|pattern| Search::new(pattern, context));
    let mut printer = Printer { out, ranges: &ranges, has_context: context > 0, previous: None };

    let mut text = BufReader::with_capacity(64 << 10, text);
    let (mut line, mut number) = (Vec::new(), 0);
    while number < last.saturating_add(context) {
        line.clear();
        if text.read_until(b'\n', &mut line).map_err(Error::Stored)? == 0 {
            break;
        }
        number += 1;
        // Whatever is asked for may be among the lines that it stands for.
        if let Some(notice) = unstored_notice(&line)
            && number <= last
            && text.fill_buf().map_err(Error::Stored)?.is_empty()
        {
            if number <= first {
                return Err(Error::BadSelection(notice.remark()));
            }
            return printer.out.write_all(&line).map_err(Error::Write);
        }
        let printed = match &mut search {
            _ if number < first.saturating_sub(context) => Ok(()),
            Some(search) => search.take(number, &line, &mut printer),
            None => printer.print(number, None, &line),
        };
        printed.map_err(Error::Write)?;
    }
    if number < first {
        return Err(Error::BadSelection(format!("the original has only {number} lines")));
    }
    Ok(())
}

/// Finds the lines that match, and those around them.
struct Search {
    pattern: Regex,
    context: u64,
    /// The latest lines that were not printed, as many as a match would bring along.
    before: VecDeque<Vec<u8>>,
    /// The last line that the latest match brings along.
    reach: u64,
    visible: Vec<u8>,
}

impl Search {
    fn new(pattern: Regex, context: u64) -> Self {
        Self { pattern, context, before: VecDeque::new(), reach: 0, visible: Vec::new() }
    }

    /// Whether a terminal would show something other than `raw`, and that matches.
    fn matches_as_shown(&mut self, raw: &[u8]) -> bool {
        has_controls(raw) && {
            visible_text(raw, &mut self.visible);
            self.pattern.is_match(&self.visible)
        }
    }

    fn take(&mut self, number: u64, line: &[u8], printer: &mut Printer<'_>) -> io::Result<()> {
        let raw = line.strip_suffix(b"\n").unwrap_or(line);
        if self.pattern.is_match(raw) || self.matches_as_shown(raw) {
            let first = number - self.before.len() as u64;
            for (number, line) in (first..).zip(self.before.drain(..)) {
                printer.print(number, Some('-'), &line)?;
            }
            self.reach = number.saturating_add(self.context);
            return printer.print(number, Some(':'), line);
        }
        if number <= self.reach {
            return printer.print(number, Some('-'), line);
        }
        if self.context > 0 {
            if self.before.len() as u64 == self.context {
                self.before.pop_front();
            }
            self.before.push_back(line.to_vec());
        }
        Ok(())
    }
}

/// Writes the lines that are in the ranges, and shows where it skips some.
struct Printer<'a> {
    out: &'a mut dyn Write,
    ranges: &'a [RangeInclusive<u64>],
    has_context: bool,
    previous: Option<u64>,
}

impl Printer<'_> {
    /// With a `sign`, the line comes after its number and that.
    fn print(&mut self, number: u64, sign: Option<char>, line: &[u8]) -> io::Result<()> {
        let nearest = self.ranges.partition_point(|range| *range.end() < number);
        if !self.ranges.get(nearest).is_some_and(|range| range.contains(&number)) {
            return Ok(());
        }
        match self.previous.replace(number).filter(|previous| previous + 1 < number) {
            Some(previous) if sign.is_none() => {
                let gap = Marker::Gap { first: previous + 1, last: number - 1, label: "omitted" };
                writeln!(self.out, "{gap}")?;
            }
            Some(_) if self.has_context => writeln!(self.out, "--")?,
            _ => {}
        }
        if let Some(sign) = sign {
            write!(self.out, "{number}{sign}")?;
        }
        self.out.write_all(line)
    }
}

/// The marker that ends an original which was stored in part, if `line` is that.
fn unstored_notice(line: &[u8]) -> Option<Marker<'_>> {
    let line =
        line.strip_suffix(b"\n").filter(|line| line.starts_with(Marker::START.as_bytes()))?;
    Marker::parse(str::from_utf8(line).ok()?)
        .filter(|marker| matches!(marker, Marker::Unstored { .. }))
}

fn compile(pattern: &str) -> Result<Regex, Error> {
    Regex::builder().syntax(syntax::Config::new().utf8(false)).build(pattern).map_err(|error| {
        let cause = error.syntax_error().map_or(error.to_string(), ToString::to_string);
        Error::BadSelection(format!("bad pattern: {cause}"))
    })
}
