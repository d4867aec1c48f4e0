//! The start of the second pass: the original as pages of cleaned, classified and folded lines.

pub(crate) mod causes;
mod classify;
pub(crate) mod clean;
mod describe;
mod fold;
mod headers;
mod layout;
mod line;
pub(crate) mod page;
mod prefix;
mod redraw;
mod split;

use std::io::Read;
use std::sync::mpsc::{Receiver, Sender, channel};

use squeeze_ruleset::{Class, Kind, RuleSet};

use crate::plan::Plan;
use crate::structure::mark::mark;
use crate::{Error, parallel};
use describe::Described;
use headers::Outline;
use line::LineReader;
pub(crate) use page::{Cause, Group, Line, Page, unnumbered};
use split::Segments;

/// The lines and the bytes at either of which a page ends. Repeats fold within a page, so the first
/// holds the whole of nearly any output. The others are smaller, which saves memory.
const FIRST_PAGE: (usize, usize) = (32 << 10, 4 << 20);
const LATER_PAGE: (usize, usize) = (8 << 10, 1 << 20);
/// How many pages are in memory while a long output is read.
const PAGES_AT_ONCE: usize = 3;

/// A page of classified lines, and whether it is the last.
type Filled<'r> = (Page<'r>, bool);

/// Reads an output page by page.
pub(crate) struct Pages<'a, 'r, R> {
    rules: &'r RuleSet,
    plan: &'a Plan,
    segments: Segments<R>,
    reader: LineReader<'a, 'r>,
    earlier: EarlierPages,
}

/// What finishing a page needs of those before.
#[derive(Default)]
struct EarlierPages {
    outline: Outline,
    described: Described,
}

impl<'a, 'r, R: Read> Pages<'a, 'r, R> {
    pub fn new(rules: &'r RuleSet, plan: &'a Plan, input: R) -> Self {
        Self {
            rules,
            plan,
            segments: Segments::new(input),
            reader: LineReader::new(rules, plan),
            earlier: EarlierPages::default(),
        }
    }

    pub fn plan(&self) -> &'a Plan {
        self.plan
    }

    pub fn is_done(&mut self) -> Result<bool, Error> {
        self.segments.is_done().map_err(Error::Read)
    }

    /// The next page, which is empty at the end.
    pub fn next(&mut self) -> Result<Page<'r>, Error> {
        let (page, ends_input) = self.classify(Page::default())?;
        Ok(finish(self.rules, self.plan, &mut self.earlier, page, ends_input))
    }

    /// The first page with no more than its lines' claims, signals and classes.
    pub fn glance(mut self) -> Result<Page<'r>, Error> {
        let (mut page, _) = self.classify(Page::default())?;
        describe::add_signals(self.rules, &mut page);
        Ok(page)
    }

    /// Gives `take` each page that is left, while another thread classifies the next.
    pub fn for_each(
        &mut self,
        mut take: impl FnMut(&mut Page<'r>) -> Result<(), Error>,
    ) -> Result<(), Error>
    where
        R: Send,
    {
        let (rules, plan) = (self.rules, self.plan);
        let mut earlier = std::mem::take(&mut self.earlier);
        // A few pages go round and round, since fresh memory costs a fault for each 4 KiB.
        let mut take = |(page, ends_input)| {
            let mut page = finish(rules, plan, &mut earlier, page, ends_input);
            take(&mut page)?;
            page.clear();
            Ok(page)
        };
        let first = self.classify(Page::default())?;
        if first.1 {
            return take(first).map(drop);
        }
        let ((to_fill, empty), (to_finish, classified)) = (channel(), channel());
        (1..PAGES_AT_ONCE).for_each(|_| drop(to_fill.send(Page::default())));
        let mut first = Some(first);
        let finish_all = || {
            let to_fill = to_fill;
            for read in first.take().map(Ok).into_iter().chain(classified) {
                let _ = to_fill.send(take(read?)?);
            }
            Ok(())
        };
        parallel::beside(|| self.classify_all(empty, to_finish), finish_all).unwrap_or_else(|| {
            while let Some(read @ (_, ends_input)) = first.take() {
                let page = take(read)?;
                first = (!ends_input).then(|| self.classify(page)).transpose()?;
            }
            Ok(())
        })
    }

    fn classify_all(&mut self, empty: Receiver<Page<'r>>, full: Sender<Result<Filled<'r>, Error>>) {
        for page in empty {
            let read = self.classify(page);
            let has_more = matches!(read, Ok((_, false)));
            if full.send(read).is_err() || !has_more {
                break;
            }
        }
    }

    /// Fills an empty page.
    fn classify(&mut self, mut page: Page<'r>) -> Result<Filled<'r>, Error> {
        let is_first = self.segments.unread_start().is_some();
        let (lines, bytes) = if is_first { FIRST_PAGE } else { LATER_PAGE };
        while !self.is_done()? && page.lines.len() < lines && page.text.len() < bytes {
            if let Some(text) = self.segments.unread_start() {
                self.reader.look_ahead(text);
            }
            self.reader.read(&self.segments.next(), &mut page);
        }
        Ok((page, self.is_done()?))
    }

    /// The names of the rules that understood a line so far.
    pub fn rules_used(&self) -> Vec<String> {
        let used = self.rules.rules().filter(|rule| {
            self.reader.has_understood(rule.id) || self.plan.structure.has_records_of(rule.id)
        });
        used.map(|it| it.rule.id.clone()).collect()
    }
}

/// The part of reading that can go on while the next page is classified.
fn finish<'r>(
    rules: &'r RuleSet,
    plan: &Plan,
    EarlierPages { outline, described }: &mut EarlierPages,
    mut page: Page<'r>,
    ends_input: bool,
) -> Page<'r> {
    described.describe(rules, &mut page);
    if plan.kind == Kind::Code {
        describe::clear_errors_of_source(rules, &mut page);
    }
    outline.link(rules, plan, &mut page);
    if plan.kind <= Kind::Prose {
        causes::mark(&mut page);
    }
    fold::fold(rules, plan, &mut page.lines, ends_input);
    if plan.folds && plan.query.is_none() {
        causes::fold_repeated_failures(&mut page);
    }
    if plan.folds && plan.drops.contains(&Class::Noise) {
        causes::fold_crowds_of_warnings(&mut page);
    }
    if !ends_input {
        outline.keep_open(&mut page);
    }
    headers::keep_needed(&mut page);
    // The few hits of an answer are each shown whole.
    if plan.cleans && !(plan.answers_only && plan.kind == Kind::Listing) {
        layout::lay_out(rules, &mut page);
    }
    mark(rules, plan, &mut page, ends_input);
    page
}
