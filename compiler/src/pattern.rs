//! Turning the patterns of one file into checked regular expressions.

use std::collections::BTreeMap;
use std::ops::Range;

use regex_syntax::hir::{Hir, Look};

use crate::diagnostic::{Checks, Code, Diagnostic, Place};
use crate::syntax::Text;
use crate::template::{HOLES, Template};

/// The longest pattern, in bytes.
const MAX_PATTERN: usize = 4096;

/// A regular expression that is known to parse, and where it was written.
#[derive(Clone, Debug)]
pub(crate) struct Regex {
    pub text: String,
    pub place: Place,
}

/// A pattern for whole lines.
pub(crate) struct LinePattern {
    regex: Regex,
    /// Whether the expression is meant for the start of the line, and not for anywhere in it.
    at_start: bool,
    pub template: Option<Template>,
}

impl LinePattern {
    /// The expression for a search that is anchored at the start of the line.
    pub fn anchored(&self) -> Regex {
        let skip = if self.at_start { "" } else { ".*?" };
        Regex { text: format!("{skip}(?:{})", self.regex.text), place: self.regex.place.clone() }
    }

    /// The expression for a search through the whole line.
    pub fn unanchored(&self) -> Regex {
        let anchor = if self.at_start { "^" } else { "" };
        Regex { text: format!("{anchor}(?:{})", self.regex.text), place: self.regex.place.clone() }
    }
}

/// One file, as far as its patterns need to know it.
pub(crate) struct FileContext<'a> {
    pub index: usize,
    pub text: &'a str,
    pub holes: &'a BTreeMap<String, Text>,
}

impl FileContext<'_> {
    pub fn place(&self, span: Range<usize>) -> Place {
        Place { file: self.index, span }
    }

    /// The place of `range` within a string's value; the whole string if it has escapes.
    pub fn place_in(&self, text: &Text, range: Range<usize>) -> Place {
        let (span, value) = (text.span(), text.get_ref());
        let quoted = self.text.get(span.clone()).unwrap_or_default();
        match quoted.find(value.as_str()).filter(|_| !value.is_empty()) {
            Some(at) => self.place(span.start + at + range.start..span.start + at + range.end),
            None => self.place(span),
        }
    }

    /// The number of the line on which `text` stands.
    pub fn line_of(&self, text: &Text) -> usize {
        1 + self.text.as_bytes()[..text.span().start].iter().filter(|&&it| it == b'\n').count()
    }

    /// Checks a value that is a bare regular expression.
    pub fn regex(&self, text: &Text) -> Checks<(Regex, Hir)> {
        let hir = self.parse_regex(text, 0..text.get_ref().len())?;
        Ok((Regex { text: text.get_ref().clone(), place: self.place(text.span()) }, hir))
    }

    /// Checks a regular expression that has to consume text.
    pub fn non_empty_regex(&self, text: &Text) -> Checks<(Regex, Hir)> {
        let (regex, hir) = self.regex(text)?;
        if hir.properties().minimum_len().is_none_or(|len| len == 0) {
            let message = "this pattern must match at least one character";
            return Err(Diagnostic::new(Code::BadPattern, regex.place, message)
                .help("write `+` in place of `*`"));
        }
        Ok((regex, hir))
    }

    /// Checks a template, or a regular expression between slashes.
    pub fn line_pattern(&self, text: &Text) -> Checks<LinePattern> {
        let (value, place) = (text.get_ref(), self.place(text.span()));
        let between = |end| value.strip_prefix('/')?.strip_suffix(end);
        let flagged = between("/").map(|it| ("", it)).or(between("/i").map(|it| ("(?i)", it)));
        if let Some((flags, body)) = flagged {
            let hir = self.parse_regex(text, 1..1 + body.len())?;
            return Ok(LinePattern {
                regex: Regex { text: format!("{flags}{body}"), place },
                at_start: hir.properties().look_set_prefix().contains(Look::Start),
                template: None,
            });
        }
        self.check_length(text)?;
        let template = Template::parse(value).map_err(|at| {
            let brace = value[..value.ceil_char_boundary(at + 1)].rfind(['{', '}']).unwrap_or(at);
            let place = self.place_in(text, brace..brace + 1);
            Diagnostic::new(Code::BadPattern, place, "this brace does not belong to a hole").help(
                "a hole is `{word}`, `{field:word}` or `{this|that}`; `{{` and `}}` are braces",
            )
        })?;
        let own = |name: &str| self.holes.get(name).map(|it| it.get_ref().as_str());
        let built_in = |name: &str| HOLES.iter().find(|it| it.0 == name).map(|it| it.1);
        let regex =
            template.regex(|name| built_in(name).or_else(|| own(name))).map_err(|span| {
                let name = &value[span.clone()];
                let names =
                    HOLES.iter().map(|it| it.0).chain(self.holes.keys().map(String::as_str));
                let message = format!("unknown hole `{name}`");
                Diagnostic::new(Code::UnknownHole, self.place_in(text, span), message)
                    .suggest(name, names)
            })?;
        Ok(LinePattern {
            regex: Regex { text: regex, place },
            at_start: true,
            template: Some(template),
        })
    }

    fn check_length(&self, text: &Text) -> Checks<()> {
        if text.get_ref().len() <= MAX_PATTERN {
            return Ok(());
        }
        let message = format!("a pattern may be {MAX_PATTERN} bytes long at most");
        Err(Diagnostic::new(Code::TooLarge, self.place_in(text, 0..1), message)
            .help("split it into a list of patterns"))
    }

    fn parse_regex(&self, text: &Text, body: Range<usize>) -> Checks<Hir> {
        self.check_length(text)?;
        let mut parser = regex_syntax::ParserBuilder::new();
        let mut parser = parser.unicode(false).utf8(false).nest_limit(50).build();
        let hir = parser.parse(&text.get_ref()[body.clone()]).map_err(|error| {
            let (span, message, help) = match &error {
                regex_syntax::Error::Parse(error) => (
                    *error.span(),
                    error.kind().to_string(),
                    "put a backslash before a character that stands for itself",
                ),
                regex_syntax::Error::Translate(error) => (
                    *error.span(),
                    error.kind().to_string(),
                    "classes are ASCII: write `(✓|✗)` in place of `[✓✗]`",
                ),
                _ => {
                    return Diagnostic::new(Code::BadPattern, self.place(text.span()), "bad regex");
                }
            };
            let range = body.start + span.start.offset..body.start + span.end.offset;
            Diagnostic::new(Code::BadPattern, self.place_in(text, range), message).help(help)
        })?;
        if hir.properties().look_set().contains_word_unicode() {
            let message = "a DFA cannot find Unicode word boundaries";
            return Err(Diagnostic::new(Code::BadPattern, self.place(text.span()), message)
                .help("leave out the `u` flag"));
        }
        Ok(hir)
    }
}
