//! Finding the reports of an output, and which of them have one cause.
//!
//! A *report* is an error or a warning with the lines that belong to it. Its *cause* is its message
//! without the test's name, the place and the time.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use squeeze_ruleset::Class;

use super::{Cause, Line, Page};

/// The most lines, and the most bytes of each, that make up a message.
const MESSAGE_LINES: usize = 8;
const MESSAGE_BYTES: usize = 400;
/// How many lines under a bare name are taken for its message, where no rule marks one.
const UNMARKED_LINES: usize = 3;
/// A report of fewer lines is not folded into an earlier one.
const MIN_REPEATED: usize = 3;
/// How many examples of a warning stay, once its reports are this many and take this many bytes.
pub(crate) const EXAMPLES: usize = 3;
pub(crate) const CROWD: usize = 10;
const CROWD_BYTES: usize = 4 << 10;

/// Sets [`Line::cause`] on the lines of each report.
pub(super) fn mark(page: &mut Page<'_>) {
    let mut at = 0;
    while at < page.lines.len() {
        if !may_open(page, at) {
            at += 1;
            continue;
        }
        let goes_on = |&next: &usize| belongs(&page.lines[at], &page.lines[next - 1..=next]);
        let end = at + 1 + (at + 1..page.lines.len()).take_while(goes_on).count();
        mark_report(page, at..end);
        at = end;
    }
}

/// The lines of each report, as indices.
pub(crate) fn reports<'a>(
    lines: &'a [Line<'_>],
) -> impl Iterator<Item = (Range<usize>, Cause)> + 'a {
    lines.iter().enumerate().filter_map(|(at, line)| {
        let cause = line.cause.filter(|cause| cause.opens)?;
        let is_part = |line: &&Line<'_>| line.cause.is_some_and(|cause| !cause.opens);
        Some((at..at + 1 + lines[at + 1..].iter().take_while(is_part).count(), cause))
    })
}

fn is_reporting(line: &Line<'_>) -> bool {
    matches!(line.class, Some(Class::Error | Class::Failure | Class::Warning))
}

fn block_of(line: &Line<'_>) -> u32 {
    line.claim.map_or(0, |claim| claim.block)
}

fn is_declared_header(line: &Line<'_>) -> bool {
    line.claim.is_some_and(|claim| claim.pattern.header.is_some())
}

fn message<'a>(page: &'a Page<'_>, at: usize) -> &'a [u8] {
    let text = page.text[page.lines[at].message.clone()].trim_ascii();
    &text[..text.len().min(MESSAGE_BYTES)]
}

fn may_open(page: &Page<'_>, at: usize) -> bool {
    let line = &page.lines[at];
    // A line such as "Failed tests:" only heads the reports under it.
    let is_title = || {
        let text = message(page, at);
        line.claim.is_none() && text.ends_with(b":") && words(text).count() <= 2
    };
    line.starts && !line.blank && is_reporting(line) && !is_title()
}

/// Whether the second of two neighbouring lines goes on the report that `first` opened.
fn belongs(first: &Line<'_>, pair: &[Line<'_>]) -> bool {
    let (before, line) = (&pair[0], &pair[1]);
    if !line.starts {
        return true;
    }
    if is_declared_header(line) {
        return false;
    }
    if block_of(first) != 0 {
        return block_of(line) == block_of(first);
    }
    let starts_block = block_of(line) != 0 && block_of(line) != block_of(before);
    // A file's name heads many findings, each of which is a report.
    let is_finding = is_reporting(line) && (starts_block || is_declared_header(first));
    line.header >= Some(first.number) && !is_finding
}

fn mark_report(page: &mut Page<'_>, report: Range<usize>) {
    let first = report.start;
    let told = message_lines(page, report.clone());
    let name: Vec<&[u8]> =
        if told.contains(&first) { Vec::new() } else { words(message(page, first)).collect() };
    let (mut exact, mut loose, mut has_words) = (FxHasher::default(), FxHasher::default(), false);
    for &at in &told {
        let text = message(page, at);
        let is_name = |word: &[u8]| !is_plain(word) && name.contains(&word);
        words(text).filter(|word| !is_name(word)).for_each(|word| exact.write(word));
        for word in plain_words(if at == first { after_name(text) } else { text }) {
            loose.write(word);
            has_words = true;
        }
    }
    if !has_words {
        return;
    }
    let (exact, loose) = (exact.finish() as u32, loose.finish() as u32);
    for at in report {
        let line = &mut page.lines[at];
        let tells = at == first || told.contains(&at) || line.class == Some(Class::Error);
        line.cause = Some(Cause { exact, loose, opens: at == first, tells });
    }
}

/// The lines of a report that say what is wrong.
fn message_lines(page: &Page<'_>, report: Range<usize>) -> Vec<usize> {
    let first = report.start;
    let body = || {
        (first + 1..report.end)
            .filter(|&at| page.lines[at].starts && !page.lines[at].blank)
            .filter(|&at| !page.lines[at].class.is_some_and(Class::is_dropped))
    };
    let has_words = |&at: &usize| plain_words(message(page, at)).next().is_some();
    let is_error = |at: usize| at > first && page.lines[at].class == Some(Class::Error);
    let is_announced = |at: usize| is_error(at - 1) && message(page, at - 1).ends_with(b":");
    let marked = body().filter(|&at| is_error(at) || is_announced(at)).filter(has_words);
    let mut told: Vec<usize> = marked.take(MESSAGE_LINES).collect();
    if told.is_empty() {
        let text = message(page, first);
        let is_message = after_name(text).len() < text.len() && has_words(&first);
        let count =
            if page.lines[first].class == Some(Class::Warning) { 1 } else { UNMARKED_LINES };
        told.extend(body().filter(has_words).take(if is_message { 0 } else { count }));
    }
    // A warning's first line is its message, unless it only names a place.
    if told.is_empty() || (page.lines[first].class == Some(Class::Warning) && has_words(&first)) {
        told.insert(0, first);
    }
    told
}

/// The shortest end of `text` after a separator that is still a message, or else all of it.
fn after_name(text: &[u8]) -> &[u8] {
    let is_separator = |&at: &usize| {
        text[at] == b' ' && (text[..at].ends_with(b":") || text[..at].ends_with(b" -"))
    };
    let mut ends = (0..text.len()).rev().filter(is_separator).map(|at| &text[at + 1..]);
    ends.find(|end| plain_words(end).nth(1).is_some()).unwrap_or(text)
}

/// The words of a line, but for those that give a place, a time or a number in a list.
fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_count = |word: &[u8]| {
        matches!(word, [b'(' | b'[' | b'#', b'0'..=b'9', ..] | [b'0'..=b'9', .., b')'])
    };
    let kept =
        text.split(u8::is_ascii_whitespace).filter(move |word| !is_place(word) && !is_count(word));
    kept.filter(|word| word.iter().any(|byte| !byte.is_ascii_punctuation()))
}

/// Whether a word is like `a.py:12`, `a.ts(3,7)`, `a.py::test`, `3:7` or `09:10:00`.
pub(crate) fn is_place(word: &[u8]) -> bool {
    let (mut has_dot, mut has_position) = (false, false);
    for (at, &byte) in word.iter().enumerate() {
        match (byte, word.get(at + 1)) {
            (b'.', _) => has_dot = true,
            (b':', Some(b'0'..=b'9')) if at > 0 && word[at - 1].is_ascii_digit() => return true,
            (b':', Some(b':')) | (b':' | b'(', Some(b'0'..=b'9')) => has_position = true,
            _ => {}
        }
    }
    has_dot && has_position
}

/// The words that are no value, path or name in quotes.
fn plain_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    words(text).filter(|word| is_plain(word))
}

fn is_plain(word: &[u8]) -> bool {
    let is_of_value =
        |byte: &u8| matches!(byte, b'0'..=b'9' | b'/' | b'\\' | b'_' | b'\'' | b'"' | b'`');
    !word.iter().any(is_of_value) && !word.windows(2).any(|pair| pair == b"::")
}

/// Lets a failure go that was already printed word for word, as in a runner's closing summary.
pub(super) fn fold_repeated_failures(page: &mut Page<'_>) {
    let (mut seen, mut repeated) = (FxHashSet::default(), Vec::new());
    for (report, _) in reports(&page.lines).filter(|(report, _)| report.len() >= MIN_REPEATED) {
        let first = &page.lines[report.start];
        if first.class != Some(Class::Error) || first.dropped.is_some() {
            continue;
        }
        let written = || report.clone().filter(|&at| !page.lines[at].blank);
        let mut hasher = FxHasher::default();
        written().for_each(|at| hasher.write(page.text_of(&page.lines[at]).trim_ascii()));
        // Without a place of its own, it is another failure under another header.
        let is_placed =
            written().any(|at| message(page, at).split(u8::is_ascii_whitespace).any(is_place));
        let header = page.header_of(report.start).filter(|_| !is_placed);
        hasher.write_u64(header.map_or(0, |at| page.lines[at].hash));
        let is_source = written().any(|at| page.lines[at].class == Some(Class::Source));
        if written().count() >= MIN_REPEATED && !is_source && !seen.insert(hasher.finish()) {
            repeated.push(report);
        }
    }
    if repeated.is_empty() {
        return;
    }
    let mut firsts = FxHashMap::<u64, usize>::default();
    page.lines.iter().enumerate().for_each(|(at, line)| _ = firsts.entry(line.hash).or_insert(at));
    for report in repeated {
        // A header that was also printed before goes too, unless another line needs it.
        let header = page.header_of(report.start).filter(|&at| firsts[&page.lines[at].hash] < at);
        for at in report.chain(header) {
            page.lines[at].dropped = Some("repeated failure");
        }
    }
}

/// Lets all but a few examples go of a warning that a rule understands, if it comes in a crowd.
pub(super) fn fold_crowds_of_warnings(page: &mut Page<'_>) {
    let mut crowds = FxHashMap::<u32, Vec<Range<usize>>>::default();
    for (report, cause) in reports(&page.lines) {
        let first = &page.lines[report.start];
        if first.class == Some(Class::Warning) && first.claim.is_some() && first.dropped.is_none() {
            crowds.entry(cause.exact).or_default().push(report);
        }
    }
    for crowd in crowds.into_values().filter(|crowd| crowd.len() >= CROWD) {
        let lines = || crowd[EXAMPLES..].iter().flat_map(Range::clone);
        if lines().map(|at| page.lines[at].text.len()).sum::<usize>() >= CROWD_BYTES {
            for at in lines() {
                let line = &mut page.lines[at];
                if line.class == Some(Class::Warning) || line.blank {
                    line.dropped = Some("more of the same warning");
                }
            }
        }
    }
}
