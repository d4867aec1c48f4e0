//! Writing the chosen lines, with a marker in place of each gap.

use std::cell::OnceCell;
use std::ops::Range;

use squeeze_ruleset::Class;

use crate::marker::Marker;
use crate::plan::Plan;
use crate::read::{Line, Page};
use crate::recall::Recall;
use crate::spans::SpanList;
use crate::tokens::{count_tokens, count_up_to, is_within};

/// The label of a gap that holds many sorts of noise.
pub(crate) const MIXED_NOISE: &str = "routine output";

/// What is known about the lines of a gap.
#[derive(Default)]
pub(crate) struct Gap<'r> {
    labels: Vec<&'r str>,
    /// Whether it holds a line that only the budget left out.
    forced: bool,
    has_errors: bool,
}

impl<'r> Gap<'r> {
    pub fn add(&mut self, line: &Line<'r>) {
        match line.dropped {
            Some(label) if self.labels.len() > 2 || self.labels.contains(&label) => {}
            Some(label) => self.labels.push(label),
            None => {
                self.forced |= !line.blank;
                self.has_errors |= !line.care.is_source
                    && matches!(line.class, Some(Class::Error | Class::Verdict));
            }
        }
    }

    fn label(&self) -> String {
        match self.labels.len() {
            _ if self.has_errors => "omitted, has errors".to_owned(),
            _ if self.forced => "omitted".to_owned(),
            0 => "omitted".to_owned(),
            1 | 2 => self.labels.join(", "),
            _ => MIXED_NOISE.to_owned(),
        }
    }

    /// The marker for these lines.
    pub fn marker(&self, first: u64, last: u64) -> String {
        Marker::Gap { first, last, label: &self.label() }.line()
    }

    /// The marker for part of a line. `bytes` count from 0, and markers from 1.
    pub fn cut_marker(&self, line: u64, bytes: &Range<u64>) -> String {
        Marker::Cut { line, first: bytes.start + 1, last: bytes.end, label: &self.label() }.line()
    }
}

/// Renders pages, in order, into [`Renderer::text`].
#[derive(Default)]
pub(crate) struct Renderer<'r> {
    /// What has been rendered, and not yet taken away.
    pub text: Vec<u8>,
    /// What became of the lines so far, if the plan asks.
    pub spans: Option<SpanList>,
    /// The last line that is shown, at least in part.
    last_shown: u64,
    /// The last line that was pushed.
    last_seen: u64,
    lines_shown: u64,
    gap: Gap<'r>,
    /// The bytes of the current line that were left out since its last shown piece.
    cut: Option<(Range<u64>, Gap<'r>)>,
    /// Whether the text so far lacks its final newline.
    within_line: bool,
    heading: Vec<u8>,
    has_gaps: bool,
    has_cuts: bool,
}

impl<'r> Renderer<'r> {
    pub fn new(plan: &Plan) -> Self {
        Self { spans: plan.lists_spans.then(SpanList::default), ..Self::default() }
    }

    pub fn page(&mut self, page: &Page<'r>, shown: &[bool]) {
        if let Some(spans) = &mut self.spans {
            spans.add(page, shown.iter().copied());
        }
        for (line, &shown) in page.lines.iter().zip(shown) {
            self.last_seen = line.number;
            if shown {
                self.show(line, page);
            } else {
                self.omit(line);
            }
        }
    }

    fn omit(&mut self, line: &Line<'r>) {
        let is_partly_shown = self.last_shown == line.number;
        if !line.is_whole() {
            let (bytes, gap) = self.cut.get_or_insert_with(|| (line.raw.clone(), Gap::default()));
            bytes.end = line.raw.end;
            gap.add(line);
        }
        if !is_partly_shown {
            self.gap.add(line);
        }
        if line.ends && is_partly_shown {
            self.mark_cut(line.number);
        } else if line.ends {
            self.cut = None;
        }
    }

    fn show(&mut self, line: &Line<'r>, page: &Page<'r>) {
        if self.last_shown < line.number {
            self.mark_gap(line.number - 1);
            self.last_shown = line.number;
            self.lines_shown += 1;
        }
        self.mark_cut(line.number);
        let mut text = page.text_of(line);
        let heading = line.heading(&page.text).unwrap_or_default();
        if let Some(group) = line.group {
            if heading != self.heading {
                self.text.extend(heading);
                self.text.push(b'\n');
            }
            self.text.push(b' ');
            text = &text[usize::from(group.body_start)..];
        }
        heading.clone_into(&mut self.heading);
        self.text.extend(text);
        self.within_line = !line.has_newline;
        if line.has_newline {
            self.text.push(b'\n');
        }
    }

    fn mark_gap(&mut self, last: u64) {
        let gap = std::mem::take(&mut self.gap);
        if self.last_shown < last {
            self.mark(&gap.marker(self.last_shown + 1, last));
        }
    }

    fn mark_cut(&mut self, line: u64) {
        if let Some((bytes, gap)) = self.cut.take() {
            self.has_cuts = true;
            self.mark(&gap.cut_marker(line, &bytes));
        }
    }

    fn mark(&mut self, marker: &str) {
        if std::mem::take(&mut self.within_line) {
            self.text.push(b'\n');
        }
        self.has_gaps = true;
        self.text.extend(marker.as_bytes());
    }

    /// Ends the text, and says whether anything was left out.
    pub fn finish(&mut self, recall: &Recall<'_>) -> bool {
        self.mark_gap(self.last_seen);
        if self.has_gaps {
            self.mark(&recall.closing_marker(self.lines_shown, self.last_seen, self.has_cuts));
        }
        self.has_gaps
    }
}

/// A whole result.
pub(crate) struct Rendered {
    pub text: Vec<u8>,
    pub has_gaps: bool,
    /// What became of the lines, if the plan asks and the result was made line by line.
    pub spans: Option<SpanList>,
    /// The tokens of `text`, once they have been counted.
    tokens: OnceCell<usize>,
    /// What a budget counts beyond those.
    spare_tokens: usize,
}

impl Rendered {
    pub fn new(text: Vec<u8>, has_gaps: bool) -> Self {
        Self { text, has_gaps, spans: None, tokens: OnceCell::new(), spare_tokens: 0 }
    }

    /// A text whose gaps, if it has any, lead to `recall`.
    pub fn recalling(text: Vec<u8>, has_gaps: bool, recall: &Recall<'_>) -> Self {
        let spare_tokens = if has_gaps { recall.spare_tokens(&text) } else { 0 };
        Self { spare_tokens, ..Self::new(text, has_gaps) }
    }

    /// Markers alone, which give the `reason` why no line of `page` answers the query.
    pub fn nothing_relevant(
        reason: &str,
        page: &Page<'_>,
        plan: &Plan,
        recall: &Recall<'_>,
    ) -> Self {
        let last = page.last_number();
        let gap = Marker::Gap { first: 1, last, label: reason }.line();
        let mut spans = plan.lists_spans.then(SpanList::default);
        spans.iter_mut().for_each(|spans| spans.add(page, std::iter::repeat(false)));
        Self {
            spans,
            ..Self::new((gap + &recall.closing_marker(0, last, false)).into_bytes(), true)
        }
    }

    /// What it takes of a budget.
    pub fn tokens(&self) -> usize {
        *self.tokens.get_or_init(|| count_tokens(&self.text)) + self.spare_tokens
    }

    /// Whether it is within `budget`. Counting stops there.
    pub fn fits(&self, budget: Option<usize>) -> bool {
        let budget = budget.map(|budget| budget.saturating_sub(self.spare_tokens));
        budget.filter(|&budget| !is_within(&self.text, budget)).is_none_or(|budget| {
            let tokens = count_up_to(&self.text, budget);
            tokens <= budget && *self.tokens.get_or_init(|| tokens) <= budget
        })
    }
}

/// Renders an output that is all in one page.
pub(crate) fn render(
    page: &Page<'_>,
    shown: &[bool],
    plan: &Plan,
    recall: &Recall<'_>,
) -> Rendered {
    let mut renderer = Renderer::new(plan);
    let or_fixed = |(line, shown): (&Line<'_>, &bool)| *shown || line.is_fixed();
    renderer.page(page, &Vec::from_iter(page.lines.iter().zip(shown).map(or_fixed)));
    let has_gaps = renderer.finish(recall);
    // An unterminated line that cleans to nothing must not pass for no output at all.
    if renderer.text.is_empty() && !page.lines.is_empty() {
        renderer.text.push(b'\n');
    }
    Rendered { spans: renderer.spans, ..Rendered::recalling(renderer.text, has_gaps, recall) }
}
