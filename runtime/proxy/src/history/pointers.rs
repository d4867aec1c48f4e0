//! Replacing lines that the model has been shown, or has written itself, with a pointer to them.
//!
//! `lines` says which lines count as the same. If the client drops or changes the earlier result
//! or its call, the lines are sent in the pointer's place.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;
use squeeze_engine::{Class, Fate, Fidelity, Kind, Marker, Recall, Span, count_tokens};
use squeeze_shrinker::{Action, Outcome, Reader, Shrinker, ShrunkText};
use squeeze_state::{Key, Original, Pointed, Size};

use super::account::Findings;
use super::decision::{Block, Decision};
use super::edits::{Edit, Edits};
use super::layout::Layout;
use super::lines::{self, Line, Mark};
use super::reruns::unchanged_failures;
use super::runs::{MIN_RUN, Matches, Run};
use super::sent::Sent;
use super::turn::Turn;
use crate::format::Text;

/// The most characters with which a pointer names a call.
const MAX_LABEL: usize = 80;
/// Only this many new results of a request may point, since each is compared with all before it.
const MAX_POINTING: usize = 32;
/// The lines that stay at each end of a run, by which the model finds the place.
const ENDS: usize = 1;
/// The same after an edit, so that the model sees the change in its surroundings.
const ENDS_AFTER_EDIT: usize = 3;
/// Looking back is an effort, so a pointer must stand for this many times its own tokens.
const MIN_GAIN: usize = 2;

/// Whether the next result may get pointers. Only then are its spans asked for.
pub(super) fn may_point(turn: &Turn<'_>, earlier: &[Sent<'_>], findings: &Findings) -> bool {
    !turn.request.server_may_drop_history
        && turn.can_expand()
        && findings.events.len() < MAX_POINTING
        && !earlier.is_empty()
}

/// Earlier text that a pointer may name.
struct Source<'a> {
    /// The result that it is, or in whose call it is.
    result: &'a Text,
    is_input: bool,
    /// That result's key, unless it is the one that points.
    key: Option<Key>,
    text: Cow<'a, str>,
}

/// What it takes to point from the next result of a request.
pub(super) struct Pointing<'a> {
    pub turn: &'a Turn<'a>,
    pub earlier: &'a [Sent<'a>],
    pub shrinker: Shrinker<'a>,
    pub reader: &'a Reader,
}

impl Pointing<'_> {
    /// Gives `decision` a form with pointers, if `result` has spans and that saves tokens.
    pub fn point_backward(
        &self,
        block: &Block<'_>,
        result: &ShrunkText,
        layout: &Layout<'_>,
        decision: &mut Decision,
        findings: &mut Findings,
    ) {
        let Self { shrinker, reader, .. } = *self;
        let is_open = matches!(result.shrunk.outcome, Outcome::Shrunk | Outcome::Whole);
        let Some(report) = result.shrunk.report.as_ref().filter(|_| is_open) else { return };
        let (kind, masked) = (report.kind, result.masked.as_str());
        let options = shrinker.options(&block.call, reader, masked.as_bytes());
        let Some(spans) = &report.spans else { return };
        if options.fidelity == Fidelity::Lossless || kind == Kind::Json {
            return;
        }
        let plain = result.text.as_str();
        let lines: Vec<&str> = plain.split_terminator('\n').collect();
        let total = spans.last().map_or(0, |span| *span.lines.end());
        // Where a layout has added headings, there are more lines than the spans account for.
        let before_closing = lines.len().saturating_sub(usize::from(report.id.is_some()));
        let origins = origins(spans).filter(|origins| origins.len() == before_closing);
        let Some(origins) = origins else { return };
        let may_repeat = origins.len() >= MIN_RUN && !block.text.is_error;
        if !may_repeat && report.failures.is_empty() {
            return;
        }

        let sources = self.sources(block);
        let results = sources.iter().map(|source| if source.is_input { "" } else { &*source.text });
        let numbers: Vec<_> =
            origins.iter().map(|origin| origin.map(|(number, _)| number)).collect();
        let mut gaps = unchanged_failures(&report.failures, &lines, &numbers, results);
        if may_repeat {
            gaps.extend(self.repeats(block, plain, kind, layout, &origins, &sources));
        }
        gaps.sort_by_key(|(gap, _)| gap.start);

        let mut pointed = Pointed { text: String::new(), targets: Vec::new() };
        let (mut copied, mut shown) = (0, origins.iter().flatten().count());
        for (gap, source) in gaps {
            if gap.start < copied {
                continue;
            }
            let (Some((first, _)), Some((last, _))) = (origins[gap.start], origins[gap.end - 1])
            else {
                continue;
            };
            let source = &sources[source];
            let marker = Marker::Pointer { first, last, source: &self.label(source) }.to_string();
            if count_tokens(marker.as_bytes()) * MIN_GAIN
                > count_tokens(lines[gap.clone()].join("\n").as_bytes())
            {
                continue;
            }
            let kept = lines[copied..gap.start].iter().copied().chain([marker.as_str()]);
            pointed.text.extend(kept.flat_map(|line| [line, "\n"]));
            pointed.targets.extend(source.key);
            (copied, shown) = (gap.end, shown - gap.len());
        }
        if pointed.text.is_empty() {
            return;
        }
        pointed.text.extend(lines[copied..origins.len()].iter().flat_map(|line| [line, "\n"]));
        pointed.text = layout.of_text(&pointed.text);
        // Without a stored original no marker may be sent, and the result goes without pointers.
        let Ok(id) = shrinker.store.keep(masked.as_bytes()) else { return };
        let recall = Recall::new(id.clone(), &options, None);
        pointed.text += &recall.closing_marker(shown as u64, total, false);
        let unpointed = decision.entry.text.as_deref().unwrap_or(plain);
        if count_tokens(pointed.text.as_bytes()) >= count_tokens(unpointed.as_bytes()) {
            return;
        }
        if let Some(event) = &mut decision.event {
            (event.outcome, event.saving.id) = (Outcome::Shrunk, Some(id.clone()));
            event.saving.after = Size::of(pointed.text.as_bytes());
        }
        findings
            .problems
            .extend(shrinker.tell_guard(&block.call, &block.came, &pointed.text).err());
        decision.entry.original = Some(Original::new(id, &block.came, masked));
        decision.entry.pointed = Some(pointed);
    }

    /// The lines of `plain` that stand in long runs in a source, each with that source's index.
    fn repeats(
        &self,
        block: &Block<'_>,
        plain: &str,
        kind: Kind,
        layout: &Layout<'_>,
        origins: &[Option<(u64, &Span)>],
        sources: &[Source<'_>],
    ) -> Vec<(Range<usize>, usize)> {
        let (marked, texts) = (lines::read(plain), sources.iter().map(|source| &*source.text));
        let matches = Matches::find(&marked, layout.has_unasked_numbers(), texts);
        if matches.is_empty() {
            return Vec::new();
        }
        let ends = match (Edits { turn: self.turn, earlier: self.earlier }).before(&block.call) {
            None => ENDS,
            Some(Edit::Made) => ENDS_AFTER_EDIT,
            // The model has the text wrong, and must see it afresh.
            Some(Edit::Failed) => return Vec::new(),
        };
        let may_go = marked.iter().zip(origins).map(|(line, origin)| {
            origin.is_some_and(|(_, span)| !must_stay(line.mark, span, kind))
                && !line.text.starts_with(Marker::START)
        });
        let runs = matches.runs(&may_go.collect::<Vec<_>>());
        runs.iter().filter_map(|run| Some((gap_in(run, ends, &marked)?, run.source))).collect()
    }

    /// What the model has in front of it when it reads `block`, oldest first.
    fn sources<'s>(&'s self, block: &Block<'s>) -> Vec<Source<'s>> {
        // A report that quotes the model, such as an approved plan, instructs it.
        let takes_inputs = block.call.action != Some(Action::Report);
        let earlier = self.earlier.iter().filter(|sent| sent.key.is_some() && !sent.has_aged);
        let results = earlier.map(|sent| (sent.text, Some(sent))).chain([(block.text, None)]);
        let (mut sources, mut last_result) = (Vec::new(), None);
        for (result, sent) in results {
            let key = sent.and_then(|sent| sent.key);
            let is_first_block = last_result.replace(result.result) != Some(result.result);
            if let Some(call) = result.whole_call().filter(|_| takes_inputs && is_first_block) {
                let source =
                    |text| Source { result, is_input: true, key, text: Cow::Borrowed(text) };
                sources.extend(long_strings(&call.input).into_iter().map(source));
            }
            let shown = sent.map(|sent| sent.shown(self.turn.body));
            sources.extend(shown.map(|text| Source { result, is_input: false, key, text }));
        }
        sources
    }

    /// How a pointer names its source: by the call, masked and on one line.
    fn label(&self, source: &Source<'_>) -> String {
        let call = self.turn.call_of(source.result);
        let runs_command = matches!(call.action, Some(Action::Shell | Action::Read));
        let label = match (call.path, call.command.filter(|_| runs_command)) {
            (Some(path), _) => format!("{} {path}", call.tool),
            (None, Some(command)) => command.text().to_owned(),
            (None, None) if call.tool.is_empty() => return "an earlier result".to_owned(),
            (None, None) => call.tool,
        };
        let label = self.turn.shrinker().mask(&label);
        let words =
            label.split(|char: char| char.is_whitespace() || char.is_control() || char == '`');
        let label: Vec<char> =
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").chars().collect();
        // The end says most: it names the file.
        let cut = label.len().saturating_sub(MAX_LABEL);
        let ellipsis = if cut > 0 { "..." } else { "" };
        let part = if source.is_input { "input" } else { "result" };
        format!("the {part} of `{ellipsis}{}`", String::from_iter(&label[cut..]))
    }
}

/// The strings of a call's input that have lines enough for a run.
fn long_strings(input: &Value) -> Vec<&str> {
    match input {
        Value::String(text) if text.lines().nth(MIN_RUN - 1).is_some() => vec![text],
        Value::Array(items) => items.iter().flat_map(long_strings).collect(),
        Value::Object(fields) => fields.values().flat_map(long_strings).collect(),
        _ => Vec::new(),
    }
}

/// The lines of a run that go. None that stays is left under the header of another hunk.
fn gap_in(run: &Run, ends: usize, lines: &[Line<'_>]) -> Option<Range<usize>> {
    let mut gap = run.lines.start + ends..run.lines.end - ends;
    let is_in_hunk = |at: usize| lines.get(at).is_some_and(|line| line.mark.is_in_hunk());
    let last_header = gap.clone().rfind(|&at| lines[at].mark == Mark::HunkHeader);
    if let Some(header) = last_header.filter(|_| is_in_hunk(gap.end)) {
        // A pointer with no line after it is read as all of the file's remaining hunks.
        let source_goes_on = run.next_in_source.is_some_and(Mark::is_of_hunk);
        gap.end = if is_in_hunk(run.lines.end) || source_goes_on { header } else { run.lines.end };
    }
    (!gap.is_empty()).then_some(gap)
}

/// Whether a line is part of a failure or a total, or says which file or commit a diff is about.
fn must_stay(mark: Mark, span: &Span, kind: Kind) -> bool {
    use Class::{Error, Failure, Frame, Source, Summary, Verdict};
    let is_of_hunk = mark.is_of_hunk();
    // In a log, a diff is how a test failed.
    if kind == Kind::Diff || (is_of_hunk && kind != Kind::Log) {
        return !is_of_hunk;
    }
    // In a file, the word "error" alone says nothing.
    let class = span.class.filter(|_| kind == Kind::Log || span.is_by_rule);
    matches!(class, Some(Error | Failure | Frame | Source | Summary | Verdict))
}

/// Per line of a shrunk text up to its closing marker, its number in the original and its span, or
/// none for a marker. `None` if a line was cut.
fn origins(spans: &[Span]) -> Option<Vec<Option<(u64, &Span)>>> {
    let mut origins = Vec::new();
    for span in spans {
        match span.fate {
            Fate::Shown => origins.extend(span.lines.clone().map(|number| Some((number, span)))),
            Fate::Gap if origins.last() == Some(&None) => {}
            Fate::Gap => origins.push(None),
            Fate::Cut => return None,
        }
    }
    Some(origins)
}
