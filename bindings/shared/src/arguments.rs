//! Reading named arguments, with errors that spell them as the caller does.

use std::fmt::Display;

use serde_json::{Map, Value};
use squeeze_engine::Selection;

use crate::fault::{Fault, FaultKind};

/// How a language writes a name of several words.
#[derive(Clone, Copy, Debug)]
pub enum Spelling {
    /// `exit_code`.
    Snake,
    /// `exitCode`.
    Camel,
}

impl Spelling {
    fn of(self, name: &str) -> String {
        match (self, name.split_once('_')) {
            (Self::Camel, Some((first, rest))) => {
                format!("{first}{}{}", rest[..1].to_ascii_uppercase(), self.of(&rest[1..]))
            }
            _ => name.to_owned(),
        }
    }
}

/// Arguments that are taken one by one, by their names in snake case. Null counts as absent.
pub(crate) struct Arguments {
    pub given: Map<String, Value>,
    spelling: Spelling,
    asked: Vec<&'static str>,
}

impl Arguments {
    pub fn parse(json: &[u8], spelling: Spelling) -> Result<Self, Fault> {
        match read_json(json)? {
            Value::Object(given) => Ok(Self { given, spelling, asked: Vec::new() }),
            other => Err(FaultKind::Type
                .because(format!("the options must be an object, not {}", type_of(&other)))),
        }
    }

    pub fn text(&mut self, name: &'static str) -> Result<Option<String>, Fault> {
        self.take(name, "a string", |value| value.as_str().map(str::to_owned))
    }

    pub fn texts(&mut self, name: &'static str) -> Result<Vec<String>, Fault> {
        let read = |value: &Value| serde_json::from_value(value.clone()).ok();
        Ok(self.take(name, "a list of strings", read)?.unwrap_or_default())
    }

    pub fn integer<T: TryFrom<i64>>(&mut self, name: &'static str) -> Result<Option<T>, Fault> {
        let number = self.take(name, "an integer", Value::as_i64)?;
        let refuse = |_| self.bad_value(name, "it is out of range");
        number.map(T::try_from).transpose().map_err(refuse)
    }

    /// Reads a string. An error of `read` is advice on what to write.
    pub fn word<T, E: Display>(
        &mut self,
        name: &'static str,
        read: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Fault> {
        let text = self.text(name)?;
        text.as_deref().map(read).transpose().map_err(|advice| self.bad_value(name, advice))
    }

    /// As [`Self::word`], but a number stands for its digits.
    pub fn amount<T, E: Display>(
        &mut self,
        name: &'static str,
        read: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Fault> {
        let text = self.take(name, "a number or a string", |value| match value {
            Value::Number(number) => Some(number.to_string()),
            other => other.as_str().map(str::to_owned),
        })?;
        text.as_deref().map(read).transpose().map_err(|advice| self.bad_value(name, advice))
    }

    /// The part of an original that is asked for. `bytes` is the name for a range of bytes.
    pub fn selection(&mut self, bytes: &'static str) -> Result<Selection, Fault> {
        let lines = self.amount("lines", Selection::parse_lines)?;
        let selection = Selection {
            bytes: self.amount(bytes, |range| Selection::parse_range(range.trim()))?,
            grep: self.text("grep")?,
            context: self.amount("context", str::parse)?.unwrap_or(0),
            pointer: self.text("pointer")?,
            ..lines.unwrap_or_default()
        };
        if selection.context > 0 && selection.grep.is_none() {
            return Err(FaultKind::Value.because("`context` goes with `grep`"));
        }
        Ok(selection)
    }

    /// Refuses a selection of which one part would override another.
    pub fn refuse_mixed(&self, selection: &Selection, bytes: &str) -> Result<(), Fault> {
        let by_lines = selection.lines.is_some() || selection.grep.is_some();
        let ways = [by_lines, selection.bytes.is_some(), selection.pointer.is_some()];
        if ways.into_iter().filter(|is_used| *is_used).count() < 2 {
            return Ok(());
        }
        let bytes = self.spelling.of(bytes);
        Err(FaultKind::Value.because(format!("`{bytes}` and `pointer` go with no other selection")))
    }

    /// Refuses any argument that was not asked for.
    pub fn finish(self) -> Result<(), Fault> {
        let Some(unknown) = self.given.keys().next() else { return Ok(()) };
        let known: Vec<_> = self.asked.iter().map(|name| self.spelling.of(name)).collect();
        let (unknown, known) = (unknown.escape_debug(), known.join("`, `"));
        Err(FaultKind::Type.because(format!("unknown option `{unknown}`; use one of `{known}`")))
    }

    fn take<T>(
        &mut self,
        name: &'static str,
        expected: &str,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, Fault> {
        self.asked.push(name);
        let name = self.spelling.of(name);
        let given = self.given.remove(&name).filter(|value| !value.is_null());
        let Some(value) = given else { return Ok(None) };
        read(&value).map(Some).ok_or_else(|| {
            FaultKind::Type.because(format!("`{name}` must be {expected}, not {}", type_of(&value)))
        })
    }

    fn bad_value(&self, name: &str, advice: impl Display) -> Fault {
        FaultKind::Value.because(format!("bad value for `{}`: {advice}", self.spelling.of(name)))
    }
}

/// Reads JSON that a package wrote. Its strings may hold half a surrogate pair.
pub(crate) fn read_json<T: serde::de::DeserializeOwned>(json: &[u8]) -> Result<T, Fault> {
    serde_json::from_slice(json).or_else(|_| {
        let mut json = json.to_vec();
        squeeze_shrinker::guard::replace_lone_surrogates(&mut json);
        serde_json::from_slice(&json)
            .map_err(|error| FaultKind::Value.because(format!("cannot read the input: {error}")))
    })
}

fn type_of(value: &Value) -> String {
    match value {
        Value::String(_) => "a string".to_owned(),
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        plain => plain.to_string(),
    }
}
