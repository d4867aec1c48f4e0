//! The start of the second pass: the original as pages of cleaned, classified and folded lines.

pub(crate) mod classify;
pub(crate) mod clean;
mod describe;
mod fold;
mod layout;
mod line;
mod page;
mod split;

use std::io::Read;
use std::sync::mpsc::channel;
use std::{iter, thread};

use squeeze_ruleset::{Kind, RuleSet};

use crate::Error;
use crate::plan::Plan;
use line::LineReader;
pub(crate) use page::{Group, Line, Page};
use split::Segments;

/// A page ends at either limit. Repeats fold within a page.
const PAGE_LINES: usize = 32 << 10;
const PAGE_BYTES: usize = 4 << 20;
/// How many pages are in memory while a long output is read.
const PAGES_AT_ONCE: usize = 3;

/// Reads an output page by page.
pub(crate) struct Pages<'a, 'r, R> {
    rules: &'r RuleSet,
    plan: &'a Plan,
    segments: Segments<R>,
    reader: LineReader<'a, 'r>,
}

impl<'a, 'r, R: Read + Send> Pages<'a, 'r, R> {
    pub fn new(rules: &'r RuleSet, plan: &'a Plan, input: R) -> Self {
        Self { rules, plan, segments: Segments::new(input), reader: LineReader::new(rules, plan) }
    }

    pub fn is_done(&mut self) -> Result<bool, Error> {
        self.segments.is_done().map_err(Error::Read)
    }

    /// The next page, which is empty at the end.
    pub fn next(&mut self) -> Result<Page<'r>, Error> {
        let (page, ends_input) = self.classify(Page::default())?;
        Ok(finish(self.rules, self.plan, page, ends_input))
    }

    /// Gives `take` each page that is left, while another thread classifies the next.
    pub fn for_each(
        &mut self,
        mut take: impl FnMut(&mut Page<'r>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (rules, plan) = (self.rules, self.plan);
        let first = match self.classify(Page::default())? {
            (only, true) => return take(&mut finish(rules, plan, only, true)),
            first => first,
        };
        thread::scope(|scope| {
            // A few pages go round and round, since fresh memory costs a fault for each 4 KiB.
            let ((to_fill, empty), (to_finish, classified)) = (channel(), channel());
            (1..PAGES_AT_ONCE).for_each(|_| drop(to_fill.send(Page::default())));
            scope.spawn(move || {
                for page in empty {
                    let read = self.classify(page);
                    let has_more = matches!(read, Ok((_, false)));
                    if to_finish.send(read).is_err() || !has_more {
                        break;
                    }
                }
            });
            for read in iter::once(Ok(first)).chain(classified) {
                let (page, ends_input) = read?;
                let mut page = finish(rules, plan, page, ends_input);
                take(&mut page)?;
                page.clear();
                let _ = to_fill.send(page);
            }
            Ok(())
        })
    }

    /// Fills an empty page, and says whether it is the last.
    fn classify(&mut self, mut page: Page<'r>) -> Result<(Page<'r>, bool), Error> {
        while !self.is_done()? && page.lines.len() < PAGE_LINES && page.text.len() < PAGE_BYTES {
            self.reader.read(&self.segments.next(), &mut page);
        }
        Ok((page, self.is_done()?))
    }

    /// The names of the rules that understood a line so far.
    pub fn rules_used(&self) -> Vec<String> {
        let used = self.rules.rules().filter(|rule| self.reader.understood[rule.id]);
        used.map(|it| it.rule.id.clone()).collect()
    }
}

/// The part of reading that needs nothing of the pages before.
fn finish<'r>(rules: &'r RuleSet, plan: &Plan, mut page: Page<'r>, ends_input: bool) -> Page<'r> {
    describe::describe(rules, &mut page);
    fold::fold(rules, plan, &mut page.lines, ends_input);
    // The few hits of an answer are each shown whole.
    if plan.cleans && !(plan.answers_only && plan.kind == Kind::Listing) {
        layout::lay_out(rules, &mut page);
    }
    page
}
