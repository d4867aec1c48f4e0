//! Writing the chosen values, with a string in place of each gap.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, NodeId, Type};
use super::order::{STRING_PIECE, Step};
use super::pointer::is_plain;
use super::roles::Roles;
use crate::marker::Marker;
use crate::recall::Recall;
use crate::render::Rendered;
use crate::tokens::{count_tokens, count_up_to};

/// Text that is longer than a marker by this factor is not counted: it is worth the marker.
const SURELY_LONGER: usize = 64;

struct View<'a> {
    document: &'a Document,
    roles: &'a Roles<'a>,
    recall: &'a Recall<'a>,
    /// The values that are shown, each with how many pieces if it is a string.
    shown: FxHashMap<NodeId, usize>,
    /// The pointer to the value that is being written.
    pointer: String,
    text: String,
    has_gaps: bool,
}

/// The document after `steps`. With none, it is one marker.
pub(super) fn render(
    document: &Document,
    roles: &Roles<'_>,
    steps: &[Step],
    recall: &Recall<'_>,
) -> Rendered {
    let mut shown = FxHashMap::default();
    for step in steps {
        let pieces = shown.entry(step.node).or_default();
        *pieces = step.pieces.max(*pieces);
    }
    let (pointer, text) = Default::default();
    let mut view = View { document, roles, recall, shown, pointer, text, has_gaps: false };
    if steps.is_empty() {
        view.text = format!("\"{}\"", view.marker(1, "value", "", None));
        view.has_gaps = true;
    } else {
        view.text.extend(document.frame.first().map(String::as_str));
        view.value(document.root);
    }
    view.text.push_str(document.frame.last().map_or("\n", String::as_str));
    Rendered::recalling(view.text.into_bytes(), view.has_gaps, recall)
}

/// All of the document.
pub(super) fn whole(document: &Document) -> Rendered {
    let Some(last) = document.frame.last() else {
        return Rendered::new(document.text.clone().into_bytes(), false);
    };
    let values = document.frame.iter().zip(document.text.lines());
    let text: String = values.flat_map(|(before, value)| [before.as_str(), value]).collect();
    Rendered::new((text + last).into_bytes(), false)
}

/// One marker, which gives the `reason` why no value answers the query.
pub(super) fn nothing_relevant(reason: &str, recall: &Recall<'_>) -> Rendered {
    let marker = Marker::NothingRelevant { reason, call: &recall.whole() }.to_string();
    Rendered::new(format!("{}\n", serde_json::Value::from(marker)).into_bytes(), true)
}

impl View<'_> {
    /// `label` says what the values are, if a rule knows.
    fn marker(&self, count: usize, noun: &str, last_segment: &str, label: Option<&str>) -> String {
        let pointer = [&self.pointer, last_segment].concat();
        let pointer = if pointer.is_empty() { "''" } else { &pointer };
        let call = self.recall.part("pointer", pointer).replace('\\', "\\\\").replace('"', "\\\"");
        let call = label.map_or_else(|| call.clone(), |label| format!("{label}; {call}"));
        Marker::Values { count: count as u64, noun, call: &call }.to_string()
    }

    /// Writes `marker`, unless the text that it stands for is as cheap.
    fn gap(&mut self, marker: &str, text: &str) {
        let price = count_tokens(marker.as_bytes());
        let is_worth = text.len() > SURELY_LONGER * marker.len()
            || count_up_to(text.as_bytes(), price) > price;
        self.text.push_str(if is_worth { marker } else { text });
        self.has_gaps |= is_worth;
    }

    fn value(&mut self, id: NodeId) {
        match self.document.type_of(id) {
            Type::Number | Type::Word => self.text.push_str(self.document.value(id)),
            Type::String => self.string(self.document.value(id), self.shown[&id] * STRING_PIECE),
            kind => self.container(id, kind),
        }
    }

    /// Shows about `len` bytes of a string: its start, and half as much of its end.
    fn string(&mut self, text: &str, len: usize) {
        if text.len() <= len {
            return self.text.push_str(text);
        }
        let head = boundary(text, 1, len * 2 / 3);
        let tail = boundary(text, head, text.len() - len / 3);
        self.text.push_str(&text[..head]);
        self.gap(&self.marker(tail - head, "byte", "", None), &text[head..tail]);
        self.text.push_str(&text[tail..]);
    }

    fn container(&mut self, id: NodeId, kind: Type) {
        let document = self.document;
        let [open, separator, close] = kind.punctuation();
        let children: Vec<NodeId> = document.children(id).collect();
        let frame = if kind == Type::Lines { &document.frame[..] } else { &[] };
        let before = |at: usize| frame.get(at).map_or(separator, String::as_str);
        // Per child: whether it is shown, and whether no text stands between it and the one before.
        let state = |(at, child)| (self.shown.contains_key(child), before(at) == separator);
        let shown: Vec<(bool, bool)> = children.iter().enumerate().map(state).collect();
        let (mut at, mut keys) = (0, FxHashSet::default());
        self.text.push_str(open);
        for run in shown.chunk_by(|child, next| !child.0 && !next.0 && next.1) {
            let (first, last) = (at, at + run.len() - 1);
            let key = document.key(children[first]);
            at += run.len();
            self.text.push_str(if first == 0 { "" } else { before(first) });
            if run[0].0 {
                let outer = self.pointer.len();
                let name = key.get(1..key.len().saturating_sub(2)).unwrap_or_default();
                let _ = match kind {
                    Type::Object if is_plain(name) && !keys.contains(key) => {
                        write!(self.pointer, "/{name}")
                    }
                    Type::Object => write!(self.pointer, "/~p{first}"),
                    _ => write!(self.pointer, "/{first}"),
                };
                self.text.push_str(key);
                self.value(children[first]);
                self.pointer.truncate(outer);
            } else {
                let label_of = |child: &NodeId| self.roles.routine.get(child).copied();
                let label = label_of(&children[first]).filter(|&label| {
                    children[first..at].iter().all(|child| label_of(child) == Some(label))
                });
                let marker = match kind {
                    Type::Object => {
                        let marker =
                            self.marker(run.len(), "key", &format!("/~p{first}-{last}"), label);
                        let key = Marker::Members { first: first as u64, last: last as u64 };
                        format!("\"{key}\":\"{marker}\"")
                    }
                    _ => format!(
                        "\"{}\"",
                        self.marker(run.len(), "item", &format!("/{first}-{last}"), label)
                    ),
                };
                self.gap(&marker, &document.text[document.span(children[first], children[last])]);
            }
            if kind == Type::Object && at < children.len() {
                keys.extend(children[first..at].iter().map(|&it| document.key(it)));
            }
        }
        self.text.push_str(close);
    }
}

/// The first place from `wanted` that is inside no character, escape or surrogate pair.
/// `from` is such a place.
fn boundary(text: &str, from: usize, wanted: usize) -> usize {
    let (bytes, mut at) = (text.as_bytes(), from);
    while at < wanted {
        let Some(plain) = memchr::memchr(b'\\', &bytes[at..wanted]) else {
            return text.ceil_char_boundary(wanted);
        };
        at += plain + if bytes[at + plain + 1] == b'u' { 6 } else { 2 };
    }
    match bytes[at..] {
        [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..] => at + 6,
        _ => at,
    }
}
