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

    /// A regular expression to be matched at the start of a line, or the unknown hole's place.
    ///
    /// A final `{text}` is left off, so that a DFA stops reading there and need not remember which
    /// of its patterns have matched so far.
    pub fn regex<'a>(
        &self,
        hole: impl Fn(&str) -> Option<&'a str>,
    ) -> Result<String, Range<usize>> {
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
        for (index, piece) in pieces.iter().enumerate() {
            let Piece::Hole { field, kind, .. } = piece else {
                sequence.push(peg_literal(piece));
                continue;
            };
            let next = pieces[index + 1..].iter();
            let stop: Vec<String> =
                next.take_while(|it| !matches!(it, Piece::Hole { .. })).map(peg_literal).collect();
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
        productions + &format!("{root} = ${{ {} ~ {PEG_BLANK}* ~ EOI }}\n", sequence.join(" ~ "))
    }
}

fn piece_of(pair: Pair<'_, Rule>) -> Option<Piece> {
    Some(match pair.as_rule() {
        Rule::blank => Piece::Blank,
        Rule::literal => Piece::Literal(pair.as_str().to_owned()),
        Rule::escaped => Piece::Literal(pair.as_str()[..1].to_owned()),
        Rule::choice => Piece::Choice(pair.into_inner().map(|it| it.as_str().to_owned()).collect()),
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
            let quoted: Vec<String> = longest_first.into_iter().map(|it| peg_string(it)).collect();
            if quoted.is_empty() {
                return "\"\"".to_owned();
            }
            format!("({}){optional}", quoted.join(" | "))
        }
        Piece::Blank | Piece::Hole { .. } => format!("{PEG_BLANK}+"),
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
