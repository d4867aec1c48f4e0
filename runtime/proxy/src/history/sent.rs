//! What a request sends, up to the text at hand.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;
use squeeze_state::{Key, LedgerEntry, Sketch};

use crate::format::Text;

/// A text, and how it is sent in this request.
pub(super) struct Sent<'a> {
    pub text: &'a Text,
    /// Its key in the ledger; `None` for a message that is not looked up.
    pub key: Option<Key>,
    pub entry: Option<Arc<LedgerEntry>>,
    /// Whether the entry's pointers hold.
    pub points: bool,
    /// Whether it has been through ageing, whatever that made of it.
    pub has_aged: bool,
}

impl Sent<'_> {
    fn replacement(&self) -> Option<&str> {
        let entry = self.entry.as_ref()?;
        let pointed = entry.pointed.as_ref().filter(|_| self.points);
        pointed.map(|pointed| pointed.text.as_str()).or(entry.text.as_deref())
    }

    /// What the model reads.
    pub fn shown(&self, body: &[u8]) -> Cow<'_, str> {
        self.replacement().map_or_else(|| self.text.decode(body).into(), Cow::from)
    }

    /// The fields that are left out of its wrapper.
    pub fn dropped_fields(&self) -> &[String] {
        self.entry.as_ref().map_or(&[], |entry| &entry.dropped_fields)
    }

    /// The results that its pointers count on.
    pub fn targets(&self) -> &[Key] {
        let pointed = self.entry.as_ref().and_then(|entry| entry.pointed.as_ref());
        pointed.filter(|_| self.points).map_or(&[], |pointed| &pointed.targets)
    }

    pub fn sketch(&self) -> Option<&Sketch> {
        self.entry.as_ref()?.sketch.as_ref()
    }

    /// About its o200k_base tokens as it came, without decoding it.
    pub fn tokens_came(&self) -> usize {
        self.sketch().map_or(tokens_in(self.text.span.len()), |sketch| sketch.came as usize)
    }

    /// The same as it is sent.
    pub fn tokens(&self) -> usize {
        let Some(replacement) = self.replacement() else {
            return self.sketch().map_or(self.tokens_came(), |sketch| sketch.sent as usize);
        };
        let Some(sketch) = self.sketch() else { return tokens_in(replacement.len()) };
        let plain = self.entry.as_ref().and_then(|entry| entry.text.as_ref());
        sketch.sent as usize * replacement.len()
            / plain.map_or(self.text.span.len(), String::len).max(1)
    }
}

/// An estimate that need not read the text.
fn tokens_in(bytes: usize) -> usize {
    bytes * 10 / 35
}

/// The texts so far.
#[derive(Default)]
pub(super) struct SoFar<'a> {
    pub texts: Vec<Sent<'a>>,
    /// Per text, the tokens before it.
    pub places: Vec<usize>,
    /// About their o200k_base tokens as they are sent, with those of their calls.
    pub tokens: usize,
}

impl<'a> SoFar<'a> {
    pub fn push(&mut self, sent: Sent<'a>) {
        let starts_result =
            self.texts.last().is_none_or(|last| last.text.result != sent.text.result);
        let call = sent.text.whole_call().filter(|_| starts_result);
        self.tokens += call.map_or(0, |call| tokens_in(text_size(&call.input)));
        self.places.push(self.tokens);
        self.tokens += sent.tokens();
        self.texts.push(sent);
    }

    /// Where the fields stand that are left out of wrappers.
    pub fn dropped_fields(&self, body: &[u8]) -> Vec<Range<usize>> {
        let places = self.texts.iter().flat_map(|sent| {
            sent.dropped_fields().iter().filter_map(|field| sent.text.place_of_field(body, field))
        });
        places.collect()
    }

    /// The texts that do not go as they came, each with what goes in its place.
    pub fn replacements(&self) -> Vec<(&'a Text, &str)> {
        self.texts.iter().filter_map(|sent| Some((sent.text, sent.replacement()?))).collect()
    }
}

fn text_size(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(text_size).sum(),
        Value::Object(fields) => fields.values().map(text_size).sum(),
        _ => 0,
    }
}
