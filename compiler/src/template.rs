//! Line templates with typed holes, and their two translations.
//!
//! The regular expression decides whether a line matches. The PEG production finds the fields of a
//! line that did, so it can be laxer: each hole simply ends where the next literal starts.

use std::fmt::Write;
use std::ops::Range;

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::Pair;

use grammar::{Rule, TemplateParser};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "template.pest"]
    pub struct TemplateParser;
}

/// The holes that every rule has, with their regular expressions.
pub(crate) const HOLES: [(&str, &str); 9] = [
    ("int", r"[0-9]+"),
    ("num", r"-?[0-9]+(?:[.,][0-9]+)*"),
    ("hex", r"(?:0x)?[0-9a-fA-F]+"),
    ("word", r"[^ \t]+"),
    ("name", r"[A-Za-z_][A-Za-z0-9_]*"),
    ("path", r"(?:[A-Za-z]:)?[^ \t:]+"),
    ("version", r"v?[0-9]+\.[0-9A-Za-z.+~_-]+"),
    ("duration", r"(?:[0-9]+(?:[.,:][0-9]+)* ?(?:ns|us|µs|ms|s|secs?|seconds?|m|mins?|h) ?)+"),
    ("text", r".*"),
];

const BLANKS: &str = r"[ \t]+";
const PEG_BLANK: &str = r#"(" " | "\t")"#;

#[derive(Debug)]
enum Piece {
    Blank,
    Literal(String),
    Choice(Vec<String>),
    Hole { field: Option<String>, kind: String, span: Range<usize> },
}

impl Piece {
    fn is_text(&self) -> bool {
        matches!(self, Self::Hole { kind, .. } if kind == "text")
    }

    fn is_hole(&self) -> bool {
        matches!(self, Self::Hole { .. })
    }

    fn is_field(&self) -> bool {
        matches!(self, Self::Hole { field: Some(_), .. })
    }

    fn is_optional(&self) -> bool {
        matches!(self, Self::Choice(texts) if texts.iter().any(String::is_empty))
    }
}

/// A parsed template.
#[derive(Debug)]
pub(crate) struct Template(Vec<Piece>);

impl Template {
    /// Parses `text`, or gives the offset at which it stops being a template.
    pub fn parse(text: &str) -> Result<Self, usize> {
        let mut pairs =
            TemplateParser::parse(Rule::template, text).map_err(|error| match error.location {
                InputLocation::Pos(at) | InputLocation::Span((at, _)) => at,
            })?;
        let inner = pairs.next().into_iter().flat_map(Pair::into_inner);
        let mut pieces: Vec<Piece> = inner.filter_map(piece_of).collect();
        if pieces.len() > 1 {
            pieces.pop_if(|last| matches!(last, Piece::Blank));
        }
        Ok(Self(pieces))
    }

    /// The names of the fields, in order.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Hole { field, .. } => field.as_deref(),
            _ => None,
        })
    }

    /// The kinds of the holes, in order.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Hole { kind, .. } => Some(kind.as_str()),
            _ => None,
        })
    }

    /// How many words, blanks and holes there are, counting those in choices.
    pub fn parts(&self) -> usize {
        let parts = |piece: &Piece| match piece {
            Piece::Choice(texts) => texts.iter().map(|it| 1 + 2 * it.matches(' ').count()).sum(),
            _ => 1,
        };
        self.0.iter().map(parts).sum()
    }

    /// The place of a hole that a field depends on, and that may run straight into the next hole.
    pub fn unbounded_hole(&self) -> Option<Range<usize>> {
        let last_field = self.0.iter().rposition(Piece::is_field)?;
        (0..=last_field).find_map(|at| {
            let Piece::Hole { kind, span, .. } = &self.0[at] else { return None };
            let next = self.0[at + 1..].iter().find(|it| !it.is_optional())?;
            (kind != "int" && next.is_hole()).then(|| span.clone())
        })
    }

    /// A regular expression to be matched at the start of a line, or the unknown hole's place.
    ///
    /// A final `{text}` is left off, so that a DFA stops reading there and need not remember which
    /// of its patterns have matched so far.
    pub fn regex(&self, hole: impl Fn(&str) -> Option<String>) -> Result<String, Range<usize>> {
        let (pieces, ending) = match self.0.as_slice() {
            [Piece::Blank, last] if last.is_text() => return Ok(r"[ \t]".to_owned()),
            [rest @ .., Piece::Blank, last] if last.is_text() => (rest, r"(?:[ \t]|$)"),
            [rest @ .., last] if last.is_text() => (rest, ""),
            all => (all, r"[ \t]*$"),
        };
        let mut regex = String::from(r"[ \t]*");
        for piece in pieces {
            match piece {
                Piece::Blank => regex += BLANKS,
                Piece::Literal(text) => regex += &regex_syntax::escape(text),
                Piece::Choice(texts) => {
                    let escape = |it: &String| regex_syntax::escape(it).replace(' ', BLANKS);
                    let escaped: Vec<String> = texts.iter().map(escape).collect();
                    let _ = write!(regex, "(?:{})", escaped.join("|"));
                }
                Piece::Hole { kind, span, .. } => {
                    let _ = write!(regex, "(?:{})", hole(kind).ok_or(span.clone())?);
                }
            }
        }
        Ok(regex + ending)
    }

    /// PEG productions for the fields: `root`, and a `field__N` for each, numbered from `serial`.
    pub fn peg(&self, root: &str, serial: &mut usize) -> String {
        let (mut productions, mut sequence) = (String::new(), vec![format!("{PEG_BLANK}*")]);
        let pieces = match self.0.as_slice() {
            [Piece::Blank, rest @ ..] => rest,
            all => all,
        };
        let needed = pieces.iter().rposition(Piece::is_field).map_or(0, |last| last + 1);
        for (index, piece) in pieces[..needed].iter().enumerate() {
            let Piece::Hole { field, kind, .. } = piece else {
                sequence.push(peg_literal(piece));
                continue;
            };
            let next = &pieces[index + 1..];
            let mut stop: Vec<String> =
                next.iter().take_while(|it| !it.is_hole()).map(peg_literal).collect();
            if !next.is_empty() && stop.len() == next.len() {
                stop.push(format!("{PEG_BLANK}* ~ !ANY"));
            }
            let next_hole = next.iter().find(|it| it.is_hole());
            if matches!(next_hole, Some(Piece::Hole { kind, .. }) if kind == "int") {
                stop.push("ASCII_DIGIT".to_owned());
            }
            let body = peg_hole(kind, &stop);
            match field {
                Some(field) => {
                    *serial += 1;
                    let name = format!("{}__{serial}", field.replace('-', "_"));
                    let _ = writeln!(productions, "{name} = @{{ {body} }}");
                    sequence.push(name);
                }
                None => sequence.push(body),
            }
        }
        productions + &format!("{root} = ${{ {} ~ ANY* }}\n", sequence.join(" ~ "))
    }
}

fn piece_of(pair: Pair<'_, Rule>) -> Option<Piece> {
    Some(match pair.as_rule() {
        Rule::blank => Piece::Blank,
        Rule::literal => Piece::Literal(pair.as_str().to_owned()),
        Rule::escaped => Piece::Literal(pair.as_str()[..1].to_owned()),
        Rule::choice => {
            Piece::Choice(pair.into_inner().map(|it| single_spaced(it.as_str())).collect())
        }
        Rule::hole => {
            let mut parts = pair.into_inner();
            let kind = parts.next_back()?;
            Piece::Hole {
                field: parts.next().map(|field| field.as_str().to_owned()),
                kind: kind.as_str().to_owned(),
                span: kind.as_span().start()..kind.as_span().end(),
            }
        }
        _ => return None,
    })
}

fn single_spaced(text: &str) -> String {
    let mut characters: Vec<char> = text.replace('\t', " ").chars().collect();
    characters.dedup_by(|a, b| *a == ' ' && *b == ' ');
    characters.into_iter().collect()
}

fn peg_string(text: &str) -> String {
    let escape = |c: char| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' => c.to_string(),
        _ => format!("\\u{{{:02x}}}", u32::from(c)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn peg_literal(piece: &Piece) -> String {
    match piece {
        Piece::Literal(text) => peg_string(text),
        Piece::Choice(texts) => {
            let mut longest_first: Vec<&String> =
                texts.iter().filter(|it| !it.is_empty()).collect();
            longest_first.sort_by_key(|text| std::cmp::Reverse(text.len()));
            let optional = if longest_first.len() < texts.len() { "?" } else { "" };
            let words = |text: &String| {
                let words: Vec<String> = text.split(' ').map(peg_string).collect();
                words.join(&format!(" ~ {PEG_BLANK}+ ~ "))
            };
            let quoted: Vec<String> = longest_first.into_iter().map(words).collect();
            if quoted.is_empty() {
                return "\"\"".to_owned();
            }
            format!("({}){optional}", quoted.join(" | "))
        }
        // A line may end before the blank of a final ` {text}`.
        Piece::Blank | Piece::Hole { .. } => format!("({PEG_BLANK}+ | !ANY)"),
    }
}

fn peg_hole(kind: &str, stop: &[String]) -> String {
    let character = match kind {
        "int" => return "ASCII_DIGIT+".to_owned(),
        "word" | "name" | "path" | "num" | "hex" | "version" => format!("!{PEG_BLANK} ~ ANY"),
        _ => "ANY".to_owned(),
    };
    let drive = if kind == "path" { r#"(ASCII_ALPHA ~ ":" ~ ("\\" | "/"))? ~ "# } else { "" };
    if stop.is_empty() {
        return format!("{drive}({character})*");
    }
    format!("{drive}(!({}) ~ {character})*", stop.join(" ~ "))
}
