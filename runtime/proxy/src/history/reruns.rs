//! Finding the failures of a rerun that an earlier result shows already.
//!
//! A failure is unchanged if one earlier result has its name with all its message under it. Its
//! name then stays, and so does each line that differs, such as a frame that has moved.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use squeeze_engine::{Failure, Marker, Occurrence};

/// Only this many of a failure's lines are compared, and this many failures.
const MAX_LINES: usize = 300;
const MAX_FAILURES: usize = 200;
/// How many more lines an earlier report may have.
const SLACK: usize = 20;
/// Of the earlier reports with a failure's name, only this many of the latest are tried.
const MAX_TRIED: usize = 64;

/// The stretches of `lines` that may point, each with the index of the result that holds it.
/// `numbers` has each line's number in the original, or none for a marker.
pub(super) fn unchanged_failures<'a>(
    failures: &[Failure],
    lines: &[&str],
    numbers: &[Option<u64>],
    results: impl Iterator<Item = &'a str>,
) -> Vec<(Range<usize>, usize)> {
    let occurrences = failures.iter().flat_map(|failure| &failure.occurrences);
    let mut occurrences =
        occurrences.filter(|each| each.lines.start() < each.lines.end()).peekable();
    if occurrences.peek().is_none() {
        return Vec::new();
    }
    let indices: FxHashMap<u64, usize> =
        numbers.iter().enumerate().filter_map(|(at, number)| Some(((*number)?, at))).collect();
    let shown: Vec<Shown> =
        occurrences.filter_map(|each| Shown::of(each, &indices)).take(MAX_FAILURES).collect();
    if shown.is_empty() {
        return Vec::new();
    }
    let mut places: FxHashMap<Vec<&str>, Vec<(usize, usize)>> =
        shown.iter().map(|failure| (name_of(lines[failure.names[0]]), Vec::new())).collect();
    let results: Vec<Vec<&str>> = results.map(|text| text.lines().collect()).collect();
    let last_words: FxHashSet<&str> =
        places.keys().filter_map(|name| name.last().copied()).collect();
    for (result, earlier) in results.iter().enumerate() {
        for (at, line) in earlier.iter().enumerate() {
            if words_of_name(line).next_back().is_some_and(|word| last_words.contains(word))
                && let Some(found) = places.get_mut(&name_of(line))
            {
                found.push((result, at));
            }
        }
    }
    let mut stretches = Vec::new();
    for failure in &shown {
        let (name, before) = (failure.names[0], failure.names[0] - failure.lines.start);
        let report = |&(result, at): &(usize, usize)| {
            let earlier = &results[result];
            let end = earlier.len().min(at + failure.lines.end - name + SLACK);
            let report =
                &earlier[at.saturating_sub(if before > 0 { before + SLACK } else { 0 })..end];
            failure.is_told_by(lines, report).then_some((result, report))
        };
        // Reruns in between have the name too, over a pointer.
        let found = places[&name_of(lines[name])].iter().rev().take(MAX_TRIED).find_map(report);
        if let Some((result, report)) = found {
            stretches
                .extend(failure.same_stretches(lines, numbers, report).map(|same| (same, result)));
        }
    }
    stretches
}

/// A failure whose name and message are shown. Its lines are indices into those that are.
struct Shown {
    lines: Range<usize>,
    names: Vec<usize>,
    messages: Vec<usize>,
}

impl Shown {
    fn of(failure: &Occurrence, indices: &FxHashMap<u64, usize>) -> Option<Self> {
        let all = |numbers: &[u64]| {
            numbers
                .iter()
                .map(|number| indices.get(number).copied())
                .collect::<Option<Vec<_>>>()
                .filter(|found| !found.is_empty())
        };
        let (names, messages) = (all(&failure.name_lines)?, all(&failure.message_lines)?);
        let mut shown =
            failure.lines.clone().take(MAX_LINES).filter_map(|number| indices.get(&number));
        let first = *shown.next()?;
        let lines = first..shown.last()? + 1;
        lines.contains(&names[0]).then_some(Self { lines, names, messages })
    }

    fn is_told_by(&self, lines: &[&str], report: &[&str]) -> bool {
        let has_name = |&at: &usize| report.iter().any(|line| name_of(line) == name_of(lines[at]));
        let has_message = |&at: &usize| report.iter().any(|line| is_same(line, lines[at]));
        self.names[1..].iter().all(has_name) && self.messages.iter().all(has_message)
    }

    /// The longest stretches that `report` has too, one after another.
    fn same_stretches<'a>(
        &'a self,
        lines: &'a [&str],
        numbers: &'a [Option<u64>],
        report: &'a [&str],
    ) -> impl Iterator<Item = Range<usize>> {
        let may_go = move |at: usize| {
            numbers[at].is_some()
                && !self.names.contains(&at)
                && !lines[at].starts_with(Marker::START)
        };
        let mut at = self.lines.start;
        std::iter::from_fn(move || {
            while at < self.lines.end {
                let len_from = |start: usize| {
                    let pairs = (at..self.lines.end).zip(&report[start..]);
                    pairs
                        .take_while(|&(at, earlier)| may_go(at) && is_same(earlier, lines[at]))
                        .count()
                };
                let (start, len) = (at, (0..report.len()).map(len_from).max().unwrap_or(0));
                at += len.max(1);
                if len > 0 {
                    return Some(start..start + len);
                }
            }
            None
        })
    }
}

/// The words of a line that names a failure, without its number in a list and its duration.
fn words_of_name(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    line.split_ascii_whitespace().filter(|word| {
        let is_count = matches!(
            word.as_bytes(),
            [b'(' | b'[', b'0'..=b'9', .., b's', b')' | b']'] | [b'0'..=b'9', .., b')']
        );
        !is_count && word.contains(char::is_alphanumeric)
    })
}

fn name_of(line: &str) -> Vec<&str> {
    words_of_name(line).collect()
}

/// Whether two lines differ at most in addresses in memory, which no two runs share.
fn is_same(a: &str, b: &str) -> bool {
    fn without_addresses(line: &str) -> impl Iterator<Item = &str> {
        let mut parts = line.split(" at 0x");
        let first = parts.next();
        first.into_iter().chain(
            parts.map(|part| part.trim_start_matches(|digit: char| digit.is_ascii_hexdigit())),
        )
    }
    a == b || (a.len() == b.len() && without_addresses(a).eq(without_addresses(b)))
}
