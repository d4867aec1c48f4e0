//! The start of the second pass: the original as pages of cleaned, classified and folded lines.

pub(crate) mod classify;
pub(crate) mod clean;
mod fold;
mod layout;
mod page;
mod split;

use std::hash::Hasher;
use std::io::{self, Read};
use std::ops::Range;

use rustc_hash::FxHasher;
use squeeze_ruleset::{Class, RuleSet, Signals};

use crate::plan::Plan;
use classify::Classifier;
use clean::Colours;
pub(crate) use page::{Group, Line, Page};
use split::{Segment, Segments};

/// A page ends at either limit. Repeats fold within a page.
const PAGE_LINES: usize = 32 << 10;
const PAGE_BYTES: usize = 4 << 20;
/// How much of a line decides its template.
const TEMPLATE_BYTES: usize = 256;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Reads an output page by page.
pub(crate) struct Pages<'a, 'r, R> {
    segments: Segments<R>,
    reader: LineReader<'a, 'r>,
}

impl<'a, 'r, R: Read> Pages<'a, 'r, R> {
    pub fn new(rules: &'r RuleSet, plan: &'a Plan, input: R) -> Self {
        let signals = rules.signals().iter().enumerate();
        let reader = LineReader {
            rules,
            plan,
            classifier: Classifier::new(rules, &plan.rules),
            signal_classes: signals.filter_map(|(bit, it)| Some((1 << bit, it.class?))).collect(),
            cleaned: Vec::new(),
            decorated: false,
            understood: vec![false; rules.rules().len()],
        };
        Self { segments: Segments::new(input), reader }
    }

    pub fn is_done(&mut self) -> io::Result<bool> {
        self.segments.is_done()
    }

    pub fn next(&mut self) -> io::Result<Option<Page<'r>>> {
        let mut page = Page::default();
        while page.lines.len() < PAGE_LINES && page.text.len() < PAGE_BYTES && !self.is_done()? {
            self.reader.read(&self.segments.next(), &mut page);
        }
        let LineReader { rules, plan, .. } = self.reader;
        fold::fold(rules, plan, &mut page.lines, self.is_done()?);
        if plan.cleans {
            layout::lay_out(rules, &mut page);
        }
        Ok((!page.lines.is_empty()).then_some(page))
    }

    /// The names of the rules that understood a line so far.
    pub fn rules_used(&self) -> Vec<String> {
        let used = self.reader.rules.rules().filter(|rule| self.reader.understood[rule.id]);
        used.map(|it| it.rule.id.clone()).collect()
    }
}

struct LineReader<'a, 'r> {
    rules: &'r RuleSet,
    plan: &'a Plan,
    classifier: Classifier<'r>,
    signal_classes: Vec<(Signals, Class)>,
    cleaned: Vec<u8>,
    /// Whether cleaning changed the last line that was not source.
    decorated: bool,
    understood: Vec<bool>,
}

impl<'r> LineReader<'_, 'r> {
    fn read(&mut self, segment: &Segment<'_>, page: &mut Page<'r>) {
        let (raw, is_whole) = (segment.raw, segment.starts && segment.ends);
        let mut cleaned = std::mem::take(&mut self.cleaned);
        let has_mark = segment.offset == 0 && raw.starts_with(BYTE_ORDER_MARK);
        let mut drawn = if has_mark { BYTE_ORDER_MARK.len() } else { 0 }..raw.len();
        let is_plain = clean::is_plain(raw);
        let (mut text, mut colours) = (&raw[drawn.clone()], Colours::default());
        if !is_plain {
            if is_whole {
                let last = clean::last_drawn(text);
                drawn = drawn.start + last.start..drawn.start + last.end;
            }
            cleaned.clear();
            colours = clean::strip(&raw[drawn.clone()], &mut cleaned);
            text = &cleaned;
        }
        let mut message = text;
        // A runner's timestamp comes first, and a prefix that stays may follow it.
        while let Some((prefix, len)) = self.rules.prefix_of(message).filter(|_| segment.starts) {
            message = &message[len..];
            if prefix.shown {
                break;
            }
            drawn.start += if raw[drawn.clone()].starts_with(&text[..len]) { len } else { 0 };
            text = message;
        }

        let claim = if is_whole { self.classifier.classify(message) } else { None };
        if let Some(claim) = claim {
            self.understood[claim.rule] = true;
        }
        // A hunk inside a log is verbatim, unless the log around it shows that a runner, a
        // terminal or an editor has decorated every line.
        let is_source = claim.is_some_and(|claim| claim.pattern.class == Class::Source);
        self.decorated = if is_source { self.decorated } else { text.len() != raw.len() };
        let is_verbatim = !self.plan.cleans || (is_source && !self.decorated);
        let shown = if is_verbatim { raw } else { text };

        let line = Line {
            number: segment.number,
            raw: segment.offset..segment.offset + raw.len() as u64,
            starts: segment.starts,
            ends: segment.ends,
            has_newline: segment.has_newline,
            blank: message.trim_ascii().is_empty(),
            indent: message.iter().take(255).take_while(|it| it.is_ascii_whitespace()).count()
                as u8,
            claim,
            colours,
            hash: hash_of(shown, if is_whole { 0 } else { segment.offset + 1 }),
            ..Line::default()
        };
        if shown.len() <= split::LONG_LINE {
            page.push(&self.describe(line, message), shown);
        } else {
            let drawn = if is_verbatim { 0..raw.len() } else { drawn };
            self.push_pieces(&line, raw, drawn, !is_verbatim && !is_plain, page);
        }
        self.cleaned = cleaned;
    }

    /// Adds the `drawn` part of a long line, piece by piece.
    fn push_pieces(
        &self,
        line: &Line<'r>,
        raw: &[u8],
        drawn: Range<usize>,
        strips: bool,
        page: &mut Page<'r>,
    ) {
        let (offset, raw) = (line.raw.start + drawn.start as u64, &raw[drawn]);
        let mut stripped = Vec::new();
        for piece in split::pieces(raw) {
            let (is_first, is_last) = (piece.start == 0, piece.end == raw.len());
            let mut text = &raw[piece.clone()];
            if strips {
                stripped.clear();
                clean::strip(text, &mut stripped);
                text = &stripped;
            }
            let start = if is_first { line.raw.start } else { offset + piece.start as u64 };
            let part = Line {
                raw: start..if is_last { line.raw.end } else { offset + piece.end as u64 },
                starts: line.starts && is_first,
                ends: line.ends && is_last,
                has_newline: line.has_newline && is_last,
                hash: hash_of(&piece.start.to_le_bytes(), line.hash),
                ..line.clone()
            };
            page.push(&self.describe(part, text), text);
        }
    }

    /// Fills in what follows from the message alone.
    fn describe(&self, mut line: Line<'r>, message: &[u8]) -> Line<'r> {
        line.class = line.claim.map(|claim| claim.pattern.class);
        if !line.class.is_some_and(Class::is_dropped) {
            line.signals = self.rules.signals_of(message);
            line.template = template_hash(self.rules, message);
        }
        let mut classes = self.signal_classes.iter();
        line.class = line.class.or_else(|| Some(classes.find(|it| line.signals & it.0 != 0)?.1));
        line
    }
}

fn hash_of(bytes: &[u8], seed: u64) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write_u64(seed);
    hasher.write(bytes);
    hasher.finish()
}

fn template_hash(rules: &RuleSet, message: &[u8]) -> u64 {
    let message = message[..message.len().min(TEMPLATE_BYTES)].trim_ascii();
    if let Some(template) = rules.template_of(message) {
        return hash_of(template.as_bytes(), 1);
    }
    let (mut hasher, mut at) = (FxHasher::default(), 0);
    rules.variables_of(message, |name, range| {
        hasher.write(message[at..range.start].trim_ascii_end());
        hasher.write(name.as_bytes());
        at = range.end;
    });
    hasher.write(&message[at..]);
    hasher.finish()
}
