//! The start of the second pass: the original as pages of cleaned, classified and folded lines.

pub(crate) mod classify;
pub(crate) mod clean;
mod describe;
mod fold;
mod layout;
mod line;
mod page;
mod split;

use std::io::{self, Read};

use squeeze_ruleset::{Kind, RuleSet};

use crate::plan::Plan;
use line::LineReader;
pub(crate) use page::{Group, Line, Page};
use split::Segments;

/// A page ends at either limit. Repeats fold within a page.
const PAGE_LINES: usize = 32 << 10;
const PAGE_BYTES: usize = 4 << 20;

/// Reads an output page by page.
pub(crate) struct Pages<'a, 'r, R> {
    rules: &'r RuleSet,
    plan: &'a Plan,
    segments: Segments<R>,
    reader: LineReader<'a, 'r>,
    /// A page that was classified while other threads finished the one before.
    ahead: Option<Page<'r>>,
}

impl<'a, 'r, R: Read> Pages<'a, 'r, R> {
    pub fn new(rules: &'r RuleSet, plan: &'a Plan, input: R) -> Self {
        let (segments, reader) = (Segments::new(input), LineReader::new(rules, plan));
        Self { rules, plan, segments, reader, ahead: None }
    }

    pub fn is_done(&mut self) -> io::Result<bool> {
        Ok(self.ahead.is_none() && self.segments.is_done()?)
    }

    pub fn next(&mut self) -> io::Result<Option<Page<'r>>> {
        let mut page = self.ahead.take().map_or_else(|| self.classify_page(0), Ok)?;
        let (rules, plan, ends_input) = (self.rules, self.plan, self.is_done()?);
        let finish = |page: &mut Page<'r>| {
            describe::describe(rules, page);
            fold::fold(rules, plan, &mut page.lines, ends_input);
            // The few hits of an answer are each shown whole.
            if plan.cleans && !(plan.answers_only && plan.kind == Kind::Listing) {
                layout::lay_out(rules, page);
            }
        };
        if ends_input {
            finish(&mut page);
        } else {
            let ahead = rayon::in_place_scope(|scope| {
                scope.spawn(|_| finish(&mut page));
                self.classify_page(PAGE_LINES)
            });
            self.ahead = Some(ahead?);
        }
        Ok((!page.lines.is_empty()).then_some(page))
    }

    fn classify_page(&mut self, expected_lines: usize) -> io::Result<Page<'r>> {
        let mut page = Page::default();
        page.lines.reserve(expected_lines);
        while page.lines.len() < PAGE_LINES
            && page.text.len() < PAGE_BYTES
            && !self.segments.is_done()?
        {
            self.reader.read(&self.segments.next(), &mut page);
        }
        Ok(page)
    }

    /// The names of the rules that understood a line so far.
    pub fn rules_used(&self) -> Vec<String> {
        let used = self.rules.rules().filter(|rule| self.reader.understood[rule.id]);
        used.map(|it| it.rule.id.clone()).collect()
    }
}
