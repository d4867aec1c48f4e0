//! Giving a selection back a page at a time, so that no client cuts it.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use bstr::ByteSlice;
use squeeze_engine::{Budget, Error, Id, Marker, Selection, Store, count_tokens, expand, select};

/// The most bytes of a page. The tightest cap among the agents is 30,000 characters.
pub const PAGE: usize = 24_000;
/// The fewest bytes of a page: a line's number, and some of the line.
const MIN_PAGE: usize = 32;

/// A writer that takes a page and one byte more, after skipping some bytes, and then refuses.
#[derive(Default)]
struct Window {
    skip: u64,
    skipped: u64,
    text: Vec<u8>,
}

impl Write for Window {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let skipped = (self.skip - self.skipped).min(bytes.len() as u64) as usize;
        let taken = (bytes.len() - skipped).min(PAGE + 1 - self.text.len());
        self.skipped += skipped as u64;
        self.text.extend(&bytes[skipped..][..taken]);
        Ok(skipped + taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What is paged.
pub enum Original<'a> {
    /// An original in a store.
    Stored(&'a dyn Store, &'a Id),
    /// A text in memory.
    Text(&'a str),
}

impl Original<'_> {
    /// The first page of `selection`, and if there is more, a last line that says how to ask for
    /// it, all within `budget` tokens. Beside a pointer, `bytes` counts within its value.
    pub fn page(&self, selection: &Selection, budget: Option<usize>) -> Result<String, Error> {
        let mut size = PAGE;
        loop {
            let page = self.page_of_size(selection, size)?;
            let Some(budget) = budget else { return Ok(page) };
            let tokens = count_tokens(page.as_bytes());
            if tokens <= budget {
                return Ok(page);
            }
            size = size.min(page.len()) * budget / tokens * 19 / 20;
            if size < MIN_PAGE {
                let cause = format!("no page fits a budget of {budget} tokens");
                return Err(Error::BadSelection(cause));
            }
        }
    }

    fn page_of_size(&self, selection: &Selection, size: usize) -> Result<String, Error> {
        let (mut selection, mut skip) = (selection.clone(), 0);
        let bytes = selection.bytes.clone().unwrap_or(1..=u64::MAX);
        let counts_bytes = selection.bytes.is_some() || selection.pointer.is_some();
        if selection.pointer.is_some() {
            (selection.bytes, skip) = (None, bytes.start() - 1);
        }
        let mut text = self.window(&selection, skip)?.text;
        text.truncate(usize::try_from(bytes.end() - bytes.start() + 1).unwrap_or(usize::MAX));
        if text.len() <= size {
            return Ok(text.to_str_lossy().into_owned());
        }
        text.truncate(size + 1);
        let last_newline = text[..size].rfind_byte(b'\n');
        let in_character = |byte: &&u8| *byte & 0xc0 == 0x80;
        let partial = text.iter().rev().take(3).take_while(in_character).count();
        text.truncate(last_newline.map_or(size - partial, |at| at + 1));

        let next = match counts_bytes {
            true => format!("bytes {}", rest(bytes.start() + text.len() as u64, &bytes)),
            false => self.next_lines(&selection, &text)?,
        };
        let shown = text.to_str_lossy();
        let newline = if last_newline.is_some() { "" } else { "\n" };
        Ok(format!("{shown}{newline}{}\n", Marker::PageEnd { next: &next }))
    }

    /// What follows `page`, which ends inside a line only if that is its one line.
    fn next_lines(&self, selection: &Selection, page: &[u8]) -> Result<String, Error> {
        let ranges = selection.line_ranges();
        let (last, shown) = match selection.grep {
            Some(_) => last_numbered(page),
            None => (last_of_ranges(&ranges, page.lines().count() as u64), page.len()),
        };
        let left = ranges.iter().filter(|range| last < *range.end());
        let left: Vec<_> = left.map(|range| rest((last + 1).max(*range.start()), range)).collect();
        let lines = format!("lines {}", left.join(","));
        if page.ends_with(b"\n") {
            return Ok(lines);
        }
        let before = if last > 1 { self.length(1..=last - 1)? } else { 0 };
        let (first, end) = (before + shown as u64 + 1, before + self.length(last..=last)?);
        let after = if left.is_empty() { String::new() } else { format!(", then {lines}") };
        Ok(format!("bytes {first}-{end}{after}"))
    }

    fn length(&self, lines: RangeInclusive<u64>) -> Result<u64, Error> {
        Ok(self.window(&Selection::lines(lines), u64::MAX)?.skipped)
    }

    fn window(&self, selection: &Selection, skip: u64) -> Result<Window, Error> {
        let mut window = Window { skip, ..Window::default() };
        match self.write(selection, &mut window) {
            Ok(()) | Err(Error::Write(_)) => Ok(window),
            Err(error) => Err(error),
        }
    }

    /// Writes all of `selection`.
    pub fn write(&self, selection: &Selection, out: &mut dyn Write) -> Result<(), Error> {
        match *self {
            Self::Stored(store, id) => expand(store, id, selection, out),
            Self::Text(text) => select(text.as_bytes(), selection, out),
        }
    }
}

/// The answer to a query, which has no second page. If `answer` gives more than a page or
/// than `budget` tokens, it is asked again with a budget that fits.
pub fn within_page<E>(
    budget: Option<usize>,
    mut answer: impl FnMut(Option<Budget>) -> Result<Vec<u8>, E>,
) -> Result<String, E> {
    let mut text = answer(None)?;
    let of_page = (text.len() > PAGE).then(|| count_tokens(&text[..PAGE]) * 9 / 10);
    let exceeded = budget.filter(|&budget| count_tokens(&text) > budget);
    if let Some(fitting) = of_page.into_iter().chain(exceeded).min() {
        text = answer(Some(Budget::Tokens(fitting)))?;
    }
    Ok(text.to_str_lossy().into_owned())
}

/// The number of the last line of a search's `page`, and how many bytes of that line are shown.
fn last_numbered(page: &[u8]) -> (u64, usize) {
    let numbered = page.lines().rev().find_map(|line| {
        let sign = line.find_byteset(":-")?;
        Some((line[..sign].to_str().ok()?.parse().ok()?, line.len() - sign - 1))
    });
    numbered.unwrap_or_default()
}

/// The last line of the original among the first `count` that `ranges` give, markers included.
fn last_of_ranges(ranges: &[RangeInclusive<u64>], mut count: u64) -> u64 {
    let mut last = 0;
    for range in ranges {
        if count == 0 {
            break;
        }
        let taken = count.min(range.end() - range.start() + 1);
        (last, count) = (range.start() + taken - 1, (count - taken).saturating_sub(1));
    }
    last
}

/// `range` from `first` on, as a caller writes it.
fn rest(first: u64, range: &RangeInclusive<u64>) -> String {
    match *range.end() {
        u64::MAX => format!("{first}-"),
        last => format!("{first}-{last}"),
    }
}
