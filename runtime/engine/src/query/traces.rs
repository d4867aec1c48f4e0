//! The frames of stack traces, read by the rules' `[[trace]]` tables.

use std::collections::BTreeMap;
use std::mem::take;

use rustc_hash::FxHashMap;
use squeeze_ruleset::{Field, Innermost, RuleRef, RuleSet, Scope, Trace};

use super::location::{Location, with_slashes};

/// The fields of a frame, as far as its lines give them.
#[derive(Default)]
struct Frame<'a> {
    /// The index of its last line.
    at: usize,
    folders: Vec<&'a str>,
    path: Option<&'a str>,
    line: Option<usize>,
    function: Option<&'a str>,
    /// The function of the next frame inward.
    called: Option<&'a str>,
}

/// How many lines are remembered.
const MAX_KNOWN: usize = 4096;

/// The forms that take a line for a frame, by their indices, each with the fields that it finds.
type Readings = Vec<(usize, Vec<Field>)>;

/// Finds frames. Failures share most of theirs, so it reads each different line once.
pub(crate) struct TraceReader<'r> {
    forms: Vec<(RuleRef<'r>, &'r Trace)>,
    known: FxHashMap<String, Readings>,
}

impl<'r> TraceReader<'r> {
    pub fn new(rules: &'r RuleSet) -> Self {
        let forms = |rule: RuleRef<'r>| rule.rule.traces.iter().map(move |form| (rule, form));
        Self { forms: rules.rules().flat_map(forms).collect(), known: FxHashMap::default() }
    }

    /// The frames among `lines`, by the index of the line that completes each. Of two forms of
    /// trace that take a line, the earlier rule's counts.
    pub(super) fn frames(&mut self, lines: &[String]) -> BTreeMap<usize, Location> {
        let mut by_form = BTreeMap::<usize, Vec<Frame<'_>>>::new();
        for (at, line) in lines.iter().enumerate() {
            for (form, fields) in self.readings(line) {
                by_form.entry(*form).or_default().push(frame_of(at, line, fields));
            }
        }
        let mut found = BTreeMap::new();
        for (form, frames) in by_form {
            let (rule, form) = self.forms[form];
            for trace in traces(rule, form, lines, frames) {
                for (at, location) in located(trace, form.innermost) {
                    found.entry(at).or_insert(location);
                }
            }
        }
        found
    }

    fn readings(&mut self, line: &str) -> &Readings {
        if self.known.len() == MAX_KNOWN {
            self.known.clear();
        }
        let read = |(index, (rule, form)): (usize, &(RuleRef<'r>, &'r Trace))| {
            let pattern = rule.winner(&form.frames, line.as_bytes())?;
            Some((index, rule.fields(pattern, line.as_bytes()).unwrap_or_default()))
        };
        let known = self.known.entry(line.to_owned());
        known.or_insert_with(|| self.forms.iter().enumerate().filter_map(read).collect())
    }
}

/// The traces that the `frames` of one form make, each in the order of the text.
fn traces<'a>(
    rule: RuleRef<'_>,
    form: &Trace,
    lines: &[String],
    frames: Vec<Frame<'a>>,
) -> Vec<Vec<Frame<'a>>> {
    let (mut traces, mut open, mut begun) = (Vec::new(), Vec::new(), Frame::default());
    let mut frames = frames.into_iter().peekable();
    for (at, line) in lines.iter().enumerate() {
        let fits = |scope: &Option<Scope>| {
            scope.as_ref().is_some_and(|patterns| rule.winner(patterns, line.as_bytes()).is_some())
        };
        let frame = frames.next_if(|frame| frame.at == at);
        if frame.is_none() && open.is_empty() && begun.path.or(begun.function).is_none() {
            continue;
        }
        if fits(&form.until) || (frame.is_none() && !fits(&form.continues)) {
            traces.extend((!open.is_empty()).then(|| take(&mut open)));
            begun = Frame::default();
        }
        match frame {
            Some(frame) if frame.line.is_some() || frame.called.is_some() => {
                let Frame { path, function, .. } = take(&mut begun);
                let (path, function) = (frame.path.or(path), frame.function.or(function));
                open.push(Frame { path, function, ..frame });
            }
            Some(frame) => begun = frame,
            None => {}
        }
        if fits(&form.end) {
            traces.push(take(&mut open));
        }
    }
    traces.extend((!open.is_empty()).then_some(open));
    traces
}

fn frame_of<'a>(at: usize, line: &'a str, fields: &[Field]) -> Frame<'a> {
    let mut frame = Frame { at, ..Frame::default() };
    for field in fields {
        let text = &line[field.range.clone()];
        match field.name.as_str() {
            "folder" => frame.folders.push(text),
            "path" => frame.path = Some(text),
            "line" => frame.line = text.parse().ok(),
            "function" => frame.function = Some(text),
            "called" => frame.called = Some(text),
            _ => {}
        }
    }
    frame
}

/// The frames of a trace that have a place, each with the index of its line.
fn located(mut trace: Vec<Frame<'_>>, innermost: Innermost) -> Vec<(usize, Location)> {
    if innermost == Innermost::Last {
        trace.reverse();
    }
    let mut found = Vec::new();
    for (index, frame) in trace.iter().enumerate() {
        let (Some(path), Some(line @ 1..)) = (frame.path, frame.line) else { continue };
        let function = frame.function.or_else(|| trace.get(index + 1)?.called);
        let location = Location {
            path: with_slashes(&[&frame.folders[..], &[path]].concat().join("/")),
            line,
            function: function.and_then(own_name),
            depth: Some(found.len()),
        };
        found.push((frame.at, location));
    }
    found
}

/// The last name outside brackets, which leaves out owners, arguments and placeholders.
fn own_name(function: &str) -> Option<String> {
    let mut depth = 0_usize;
    let outside = function.chars().map(|character| {
        match character {
            '(' | '[' | '{' | '<' => depth += 1,
            ')' | ']' | '}' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 { character } else { ' ' }
    });
    let outside: String = outside.collect();
    let mut names = outside
        .rsplit(|character: char| !character.is_alphanumeric() && !"_?!".contains(character));
    names
        .find(|name| {
            name.starts_with(|character: char| character.is_alphabetic() || character == '_')
        })
        .map(Into::into)
}
