//! Errors that point into a rule file and suggest a repair.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::Serialize;
use squeeze_ruleset::SourceFile;

/// More errors than this are counted but not shown.
const MAX_SHOWN: usize = 20;

/// More names than this are not listed as a repair. All the keys of a rule must fit.
const MAX_LISTED: usize = 32;

/// The kinds of error, each with a stable name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// The file is not TOML, or a value has the wrong type.
    Syntax,
    /// A key or a value that the language does not have.
    UnknownKey,
    /// Keys that contradict each other, or one that another needs is missing.
    Conflict,
    /// A template or a regular expression does not parse.
    BadPattern,
    /// A template names a hole that does not exist.
    UnknownHole,
    /// `use` names a rule that does not exist.
    UnknownFragment,
    /// A rule uses itself, through others or directly.
    CircularFragment,
    /// Two things have one name.
    DuplicateId,
    /// Earlier patterns take every line that this one matches.
    NeverWins,
    /// A PEG grammar does not parse, or is not safe to run.
    BadGrammar,
    /// A production starts with itself.
    LeftRecursion,
    /// A pattern makes a DFA larger than the limit.
    TooLarge,
}

impl Code {
    /// The name shown in `error[name]`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::UnknownKey => "unknown-key",
            Self::Conflict => "conflict",
            Self::BadPattern => "bad-pattern",
            Self::UnknownHole => "unknown-hole",
            Self::UnknownFragment => "unknown-fragment",
            Self::CircularFragment => "circular-fragment",
            Self::DuplicateId => "duplicate-id",
            Self::NeverWins => "never-wins",
            Self::BadGrammar => "bad-grammar",
            Self::LeftRecursion => "left-recursion",
            Self::TooLarge => "too-large",
        }
    }
}

/// A range of bytes in one of the files being compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub file: usize,
    pub span: Range<usize>,
}

impl Place {
    /// Its bytes in `text`, widened to whole characters.
    fn span_in(&self, text: &str) -> Range<usize> {
        text.floor_char_boundary(self.span.start)..text.ceil_char_boundary(self.span.end)
    }

    fn locate<'a>(&self, sources: &'a [SourceFile]) -> Location<'a> {
        let SourceFile { path, text } = &sources[self.file];
        let position = |offset: usize| {
            let before = &text[..offset];
            let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
            Position {
                line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
                column: before[line_start..].encode_utf16().count() + 1,
            }
        };
        let span = self.span_in(text);
        Location { path, start: position(span.start), end: position(span.end) }
    }
}

/// Both count from 1. A column counts UTF-16 units, as editors do.
#[derive(Serialize)]
struct Position {
    line: usize,
    column: usize,
}

/// A part of a file, up to but without `end`.
#[derive(Serialize)]
struct Location<'a> {
    path: &'a str,
    start: Position,
    end: Position,
}

/// A place that helps to explain an error.
#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    location: Location<'a>,
}

/// An error as an editor reads it.
#[derive(Serialize)]
pub struct Located<'a> {
    code: &'a str,
    message: &'a str,
    help: Option<&'a str>,
    #[serde(flatten)]
    location: Location<'a>,
    related: Option<Related<'a>>,
}

/// One error.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// Its kind.
    pub code: Code,
    message: String,
    place: Place,
    related: Option<(Place, &'static str)>,
    help: Option<String>,
}

/// The result of a step that stops at its first error.
pub(crate) type Checks<T> = Result<T, Box<Diagnostic>>;

impl Diagnostic {
    pub(crate) fn new(code: Code, place: Place, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { code, message: message.into(), place, related: None, help: None })
    }

    pub(crate) fn help(mut self: Box<Self>, help: impl Into<String>) -> Box<Self> {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn related(mut self: Box<Self>, place: Place, label: &'static str) -> Box<Self> {
        self.related = Some((place, label));
        self
    }

    /// Suggests the name nearest to `wrong`, or lists the names if none is near and no help is set.
    pub(crate) fn suggest<'a>(
        self: Box<Self>,
        wrong: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Box<Self> {
        let names: Vec<&str> = names.into_iter().collect();
        let wrong: String = wrong.chars().take(64).collect();
        let distances = names.iter().map(|name| (strsim::osa_distance(&wrong, name), name));
        match distances.min().filter(|(distance, _)| *distance <= wrong.len().div_ceil(3)) {
            Some((_, name)) => self.help(format!("did you mean `{name}`?")),
            None if self.help.is_none() && (1..=MAX_LISTED).contains(&names.len()) => {
                self.help(format!("use one of `{}`", names.join("`, `")))
            }
            None => self,
        }
    }

    /// The error with its lines and columns in `sources`, which are the files that were checked.
    pub fn locate<'a>(&'a self, sources: &'a [SourceFile]) -> Located<'a> {
        Located {
            code: self.code.name(),
            message: &self.message,
            help: self.help.as_deref(),
            location: self.place.locate(sources),
            related: self
                .related
                .as_ref()
                .map(|(place, message)| Related { message, location: place.locate(sources) }),
        }
    }

    fn render(&self, sources: &[SourceFile]) -> String {
        let snippet = |place: &Place, kind: AnnotationKind, label: Option<&'static str>| {
            let SourceFile { path, text } = &sources[place.file];
            let span = place.span_in(text);
            Snippet::source(&**text).path(&**path).annotation(kind.span(span).label(label))
        };
        let mut group = Level::ERROR
            .primary_title(self.message.as_str())
            .id(self.code.name())
            .element(snippet(&self.place, AnnotationKind::Primary, None));
        if let Some((place, label)) = &self.related {
            group = group.element(snippet(place, AnnotationKind::Context, Some(label)));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help.as_str()));
        }
        Renderer::plain().render(&[group])
    }
}

/// Every error of one run of the compiler. Its `Display` is the report for the rule's author.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Errors {
    /// The errors, in order of file and place.
    pub diagnostics: Vec<Diagnostic>,
    report: String,
}

impl Errors {
    /// `Ok` if there are no diagnostics.
    pub(crate) fn of(mut diagnostics: Vec<Diagnostic>, sources: &[SourceFile]) -> Result<(), Self> {
        if diagnostics.is_empty() {
            return Ok(());
        }
        diagnostics.sort_by_key(|it| (it.place.file, it.place.span.start));
        diagnostics.dedup_by(|a, b| a.place == b.place && a.code == b.code);
        let mut parts: Vec<String> =
            diagnostics.iter().take(MAX_SHOWN).map(|it| it.render(sources)).collect();
        if diagnostics.len() > MAX_SHOWN {
            parts.push(format!("and {} more errors", diagnostics.len() - MAX_SHOWN));
        }
        Err(Self { diagnostics, report: parts.join("\n\n") })
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}
