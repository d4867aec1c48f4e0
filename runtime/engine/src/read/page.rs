//! Lines as the later stages see them.

use std::ops::Range;

use squeeze_ruleset::{Class, Pattern, RuleId, RuleSet, Signals};

use super::clean::Colours;
use super::prefix::StreamId;
use crate::regions::Care;

/// The pattern that decided a line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim<'r> {
    pub rule: RuleId,
    pub pattern: &'r Pattern,
    /// Counts the blocks of an output from 1; 0 outside any.
    pub block: u32,
}

impl<'r> Claim<'r> {
    /// A claim outside any block.
    pub fn of(rule: RuleId, pattern: &'r Pattern) -> Self {
        Self { rule, pattern, block: 0 }
    }
}

/// Where a line of a grouped layout comes apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Group {
    pub heading_end: u16,
    pub body_start: u16,
}

/// A line without the number and tab that a numbered read puts before it.
pub(crate) fn unnumbered(line: &[u8]) -> &[u8] {
    let number = line.trim_ascii_start();
    let digits = number.iter().take_while(|byte| byte.is_ascii_digit()).count();
    number[digits..].strip_prefix(b"\t").filter(|_| digits > 0).unwrap_or(line)
}

/// What the lines of one error or warning report.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cause {
    /// Equal for reports with the same message.
    pub exact: u32,
    /// Equal for those whose messages differ only in values, paths and quoted names.
    pub loose: u32,
    /// Whether the line is the report's first.
    pub opens: bool,
    /// Whether it has the report's name, message or place.
    pub tells: bool,
}

/// A line of the output, or a piece of a long one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Line<'r> {
    /// Counts from 1. The pieces of a line share it.
    pub number: u64,
    /// Its bytes in the original.
    pub raw: Range<u64>,
    /// What is shown of it, in its page's text.
    pub text: Range<usize>,
    /// What patterns see of it, in its page's text. A line that was moved alone may have only what
    /// is shown.
    pub message: Range<usize>,
    /// The stream that its prefixes name.
    pub stream: StreamId,
    /// Whether it is the first piece of its line.
    pub starts: bool,
    /// Whether it is the last piece of its line.
    pub ends: bool,
    /// Whether a newline follows.
    pub has_newline: bool,
    pub blank: bool,
    /// Spaces before its message.
    pub indent: u8,
    /// The class from a rule's pattern or, failing that, from a signal.
    pub class: Option<Class>,
    pub claim: Option<Claim<'r>>,
    pub signals: Signals,
    pub colours: Colours,
    /// Equal for identical lines.
    pub hash: u64,
    /// Equal for lines that are alike but for their variables.
    pub template: u64,
    /// What a marker calls the line, if it goes for free.
    pub dropped: Option<&'r str>,
    /// Whether it goes for being a repeat, and so may stand in for the first when that is not shown.
    pub repeats: bool,
    pub group: Option<Group>,
    /// The number of the line that heads it, without which it is not shown.
    pub header: Option<u64>,
    /// The report that it is part of.
    pub cause: Option<Cause>,
    /// Whether it has no text, and only stands for lines up to its number that were thinned out.
    pub is_stub: bool,
    pub care: Care,
}

impl Line<'_> {
    pub fn is_whole(&self) -> bool {
        self.starts && self.ends
    }

    /// A copy whose shown text now stands at `text`.
    pub fn moved_to(&self, text: Range<usize>) -> Self {
        let is_suffix = self.message.end == self.text.end && self.message.len() <= text.len();
        let message =
            if is_suffix { text.end - self.message.len()..text.end } else { text.clone() };
        Self { text, message, ..self.clone() }
    }

    /// Whether it is shown whatever the budget.
    pub fn is_fixed(&self) -> bool {
        self.care.is_fixed && self.dropped.is_none()
    }

    /// What patterns see of it, unless it is a piece or holds text that was drawn over.
    pub fn whole_message<'t>(&self, page_text: &'t [u8]) -> Option<&'t [u8]> {
        let message = &page_text[self.message.clone()];
        (self.is_whole() && memchr::memchr(b'\r', message).is_none()).then_some(message)
    }

    /// Whether a rule lists it among others from new to old.
    pub fn is_newest_first(&self, rules: &RuleSet) -> bool {
        self.claim.is_some_and(|claim| rules.rule(claim.rule).rule.newest_first)
    }

    /// The heading under which it is printed, if its layout is grouped.
    pub fn heading<'t>(&self, page_text: &'t [u8]) -> Option<&'t [u8]> {
        Some(&page_text[self.text.start..][..usize::from(self.group?.heading_end)])
    }
}

/// Consecutive lines, and the text that they point into.
#[derive(Default)]
pub(crate) struct Page<'r> {
    pub text: Vec<u8>,
    pub lines: Vec<Line<'r>>,
}

impl<'r> Page<'r> {
    pub fn text_of(&self, line: &Line<'_>) -> &[u8] {
        &self.text[line.text.clone()]
    }

    /// The number of its last line; 0 if it has none.
    pub fn last_number(&self) -> u64 {
        self.lines.last().map_or(0, |line| line.number)
    }

    /// The index of the first piece of the line of this number, if the page has its text.
    pub fn index_of(&self, number: u64) -> Option<usize> {
        // Unless lines were cut or thinned out, numbers run with indices.
        let guess = number.checked_sub(self.lines.first()?.number)? as usize;
        let is_at = |&at: &usize| {
            self.lines
                .get(at)
                .is_some_and(|line| line.number == number && line.starts && !line.is_stub)
        };
        let search = || Some(self.lines.partition_point(|line| line.number < number));
        Some(guess).filter(is_at).or_else(|| search().filter(is_at))
    }

    /// The index of the header of the line at `at`.
    pub fn header_of(&self, at: usize) -> Option<usize> {
        self.index_of(self.lines[at].header?)
    }

    /// Adds to `chosen` the headers of its lines, and theirs. A blank line needs none.
    pub fn add_headers(&self, chosen: &mut [bool]) {
        for at in (0..chosen.len()).rev() {
            if chosen[at]
                && !self.lines[at].blank
                && let Some(header) = self.header_of(at)
            {
                chosen[header] = true;
            }
        }
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.lines.clear();
    }

    /// Adds a line that was just read. Its message is mostly the end of what is shown.
    pub fn push_new(&mut self, mut line: Line<'r>, shown: &[u8], message: &[u8]) {
        line.text = self.text.len()..self.text.len() + shown.len();
        self.text.extend(shown);
        if shown.as_ptr_range().end != message.as_ptr_range().end {
            self.text.extend(message);
        }
        line.message = self.text.len() - message.len()..self.text.len();
        self.lines.push(line);
    }

    /// Moves the lines of the next page here.
    pub fn append(&mut self, next: &mut Self) {
        if self.lines.is_empty() {
            return std::mem::swap(self, next);
        }
        let offset = self.text.len();
        self.text.append(&mut next.text);
        let moved = |line: Line<'r>| Line {
            text: offset + line.text.start..offset + line.text.end,
            message: offset + line.message.start..offset + line.message.end,
            ..line
        };
        self.lines.extend(next.lines.drain(..).map(moved));
    }

    /// Adds a line of another page.
    pub fn push(&mut self, line: &Line<'r>, text: &[u8]) {
        let start = self.text.len();
        self.text.extend(text);
        self.lines.push(line.moved_to(start..self.text.len()));
    }
}
