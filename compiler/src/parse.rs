//! Reading a file's TOML as the syntax of its kind, with errors that suggest a repair.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use squeeze_ruleset::{FileKind, SourceFile};
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, ValueDeserializer};

use crate::diagnostic::{Checks, Code, Diagnostic, Errors, Place};
use crate::syntax::{LOG_WORDS, ParsedFile, QUESTION_WORDS, Text, VALUE_WORDS};

/// The version of the rule language that this compiler reads.
const FORMAT: u32 = 1;

/// Parses each file, reporting the first error of every file that has one.
pub fn parse(sources: &[SourceFile]) -> Result<Vec<ParsedFile>, Errors> {
    let (mut files, mut diagnostics) = (Vec::new(), Vec::new());
    for (file, source) in sources.iter().enumerate() {
        match parse_file(file, &source.text) {
            Ok(parsed) => files.push(parsed),
            Err(diagnostic) => diagnostics.push(*diagnostic),
        }
    }
    Errors::of(diagnostics, sources).map(|()| files)
}

/// Refuses a file of another format, whose other keys this compiler cannot judge.
fn check_format(file: usize, text: &str) -> Checks<()> {
    #[derive(Deserialize)]
    struct Versioned {
        format: Spanned<u32>,
    }
    match text.contains("format").then(|| toml::from_str(text)) {
        Some(Ok(Versioned { format })) if *format.get_ref() != FORMAT => {
            let message = format!("this squeeze reads rules of format {FORMAT}");
            Err(Diagnostic::new(Code::Syntax, Place { file, span: format.span() }, message)
                .help("upgrade squeeze"))
        }
        _ => Ok(()),
    }
}

/// The repair for one of `toml`'s or serde's messages.
fn repair(message: &str) -> &'static str {
    let repairs = [
        ("escape", "put a pattern with backslashes in 'single quotes'"),
        ("duplicate key", "give the key once, with a list for several patterns"),
        (
            "map, expected a sequence",
            "write this table's name in double brackets, as in `[[line]]`",
        ),
        ("expected a sequence", "put the value in a list: `[...]`"),
        ("at least one string", "add a string, or remove the key"),
        ("expected a string", "put the text in quotes"),
        ("expected u", "write a whole number, without quotes"),
        ("expected a boolean", "write `true` or `false`"),
        ("invalid basic string", "close the string on the line where it starts"),
        ("invalid literal string", "close the string on the line where it starts"),
    ];
    let known = repairs.into_iter().find(|(symptom, _)| message.contains(symptom));
    known.map_or("a rule is TOML, with the keys of docs/rule-language.md", |(_, repair)| repair)
}

fn parse_file(file: usize, text: &str) -> Checks<ParsedFile> {
    check_format(file, text)?;
    let explain = |error| explain(file, &error);
    let table = DeTable::parse(text).map_err(explain)?;
    let [kind, id] = ["kind", "id"].map(|key| table.get_ref().get(key).cloned());
    let kind = kind.map(|value| FileKind::deserialize(ValueDeserializer::from(value)));
    let table = Deserializer::from(table);
    let parsed = match (kind.transpose().map_err(explain)?.unwrap_or_default(), id) {
        (FileKind::Rule, _) => Deserialize::deserialize(table).map(ParsedFile::Rule),
        (FileKind::Weights, _) => Deserialize::deserialize(table).map(ParsedFile::Weights),
        (FileKind::Words, id) => match id.as_ref().and_then(|id| id.get_ref().as_str()) {
            Some(LOG_WORDS) => Deserialize::deserialize(table).map(ParsedFile::LogWords),
            Some(QUESTION_WORDS) => Deserialize::deserialize(table).map(ParsedFile::QuestionWords),
            Some(VALUE_WORDS) => Deserialize::deserialize(table).map(ParsedFile::ValueWords),
            name => {
                let place = Place { file, span: id.as_ref().map_or(0..0, Spanned::span) };
                let message = name
                    .map_or("a word list needs the name of a list as its `id`".into(), |name| {
                        format!("unknown word list `{name}`")
                    });
                return Err(Diagnostic::new(Code::UnknownKey, place, message)
                    .suggest(name.unwrap_or_default(), [LOG_WORDS, QUESTION_WORDS, VALUE_WORDS]));
            }
        },
    };
    parsed.map_err(explain)
}

/// The variant of an enum that `name` spells.
pub(crate) fn parse_name<T: DeserializeOwned>(file: usize, name: &Text) -> Checks<T> {
    let value = Spanned::new(name.span(), DeValue::String(name.get_ref().into()));
    T::deserialize(ValueDeserializer::from(value)).map_err(|error| explain(file, &error))
}

fn explain(file: usize, error: &toml::de::Error) -> Box<Diagnostic> {
    let place = Place { file, span: error.span().unwrap_or(0..0) };
    let message = error.message();
    // serde words these as "unknown field `a`, expected one of `b`, `c`".
    let mut names = message.split('`').skip(1).step_by(2);
    let unknown = [("unknown field", "key"), ("unknown variant", "value")]
        .into_iter()
        .find(|(start, _)| message.starts_with(start));
    match (unknown, names.next()) {
        (Some((_, "key")), Some("line")) if message.contains("`kind`") => {
            Diagnostic::new(Code::UnknownKey, place, "unknown key `line`")
                .help("only a rule has lines; a word list has `[[words]]`, each with a `role`")
        }
        (Some((_, what)), Some(wrong)) => {
            Diagnostic::new(Code::UnknownKey, place, format!("unknown {what} `{wrong}`"))
                .suggest(wrong, names)
        }
        (None, Some(key)) if message.starts_with("missing field") => {
            Diagnostic::new(Code::Syntax, place, format!("missing key `{key}`"))
                .help(format!("add `{key} = ...` to this table"))
        }
        _ => Diagnostic::new(Code::Syntax, place, message).help(repair(message)),
    }
}
