//! Paths from one node of a tree to others, such as `arguments: string[0]`.

use std::cell::Cell;
use std::num::NonZeroU16;

use tree_sitter::{Language, Node};

/// Turns a grammar's words into its ids. A word that it lacks gets an id that no node has, since a
/// declaration also serves the grammars that extend it.
pub struct Vocabulary {
    pub language: Language,
    pub unknown: Vec<String>,
}

impl Vocabulary {
    /// The ids of `a|b|c`.
    pub fn kinds(&mut self, kinds: &str) -> Vec<u16> {
        let id = |kind: &str| {
            let id = self.language.id_for_node_kind(kind, true);
            if id == 0 || !self.language.node_kind_is_visible(id) {
                self.unknown.push(kind.to_owned());
            }
            id
        };
        kinds.split('|').map(id).collect()
    }

    fn field(&mut self, field: &str) -> NonZeroU16 {
        self.language.field_id_for_name(field).unwrap_or_else(|| {
            self.unknown.push(format!("{field}:"));
            NonZeroU16::MAX
        })
    }
}

/// What selectors look at, and how many more nodes they may.
pub struct View<'a> {
    pub text: &'a str,
    pub allowance: Cell<usize>,
}

impl<'a> View<'a> {
    pub fn text_of(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn spend(&self) -> bool {
        self.allowance.replace(self.allowance.get().saturating_sub(1)) > 0
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Axis {
    Same,
    Parent,
    Child,
    Field(NonZeroU16),
}

#[derive(Clone, Copy, PartialEq)]
enum Pick {
    All,
    First,
    Last,
}

#[derive(Clone)]
struct Step {
    axis: Axis,
    kinds: Vec<u16>,
    texts: Vec<&'static str>,
    /// If any, the kinds of which the next node must be.
    before: Vec<u16>,
    pick: Pick,
}

impl Step {
    fn new(step: &'static str, vocabulary: &mut Vocabulary) -> Self {
        let (step, pick) = (step.strip_suffix("[0]").map(|it| (it, Pick::First)))
            .or(step.strip_suffix("[-1]").map(|it| (it, Pick::Last)))
            .unwrap_or((step, Pick::All));
        let (step, texts) = match step.split_once('=') {
            Some((step, texts)) => (step, texts.split(',').collect()),
            None => (step, Vec::new()),
        };
        let (axis, kinds) = (step.strip_prefix('.').map(|it| (Axis::Same, it)))
            .or(step.strip_prefix('^').map(|it| (Axis::Parent, it)))
            .or(step.split_once(':').map(|it| (Axis::Field(vocabulary.field(it.0)), it.1)))
            .unwrap_or((Axis::Child, step));
        let (kinds, before) = kinds.split_once('+').unwrap_or((kinds, ""));
        let [kinds, before] = [kinds, before]
            .map(|it| if matches!(it, "" | "*") { Vec::new() } else { vocabulary.kinds(it) });
        Self { axis, kinds, texts, before, pick }
    }

    fn accepts(&self, node: Node, view: &View) -> bool {
        let is_kind = self.kinds.is_empty() || self.kinds.contains(&node.kind_id());
        // Keywords and punctuation are selected only by their text.
        is_kind
            && match &self.texts[..] {
                [] => node.is_named() && !node.is_extra(),
                texts => texts.contains(&view.text_of(node)),
            }
    }

    fn children<'t>(&self, node: Node<'t>, view: &View, found: &mut Vec<Node<'t>>) {
        let (mut cursor, earlier) = (node.walk(), found.len());
        let mut has_next = cursor.goto_first_child();
        while has_next && view.spend() {
            let is_placed = self.axis == Axis::Child
                || cursor.field_id().is_some_and(|it| self.axis == Axis::Field(it));
            let child = is_placed.then(|| cursor.node()).filter(|&it| self.accepts(it, view));
            has_next = cursor.goto_next_sibling();
            let is_followed = || has_next && self.before.contains(&cursor.node().kind_id());
            if let Some(child) = child.filter(|_| self.before.is_empty() || is_followed()) {
                if self.pick == Pick::Last {
                    found.truncate(earlier);
                }
                found.push(child);
                if self.pick == Pick::First {
                    return;
                }
            }
        }
    }
}

/// Steps, each taken from the nodes that the one before it gave.
#[derive(Clone)]
pub struct Selector(Vec<Step>);

impl Selector {
    pub fn new(selector: &'static str, vocabulary: &mut Vocabulary) -> Self {
        Self(selector.split_whitespace().map(|it| Step::new(it, vocabulary)).collect())
    }

    /// Starts at the last of `path`, which leads down to it. Steps to parents must come first.
    pub fn select<'t>(&self, path: &[Node<'t>], view: &View) -> Vec<Node<'t>> {
        let mut path = path.iter().rev().copied();
        let mut nodes = Vec::from_iter(path.next());
        for step in &self.0 {
            match step.axis {
                _ if nodes.is_empty() => break,
                Axis::Same => nodes.retain(|&it| step.accepts(it, view)),
                Axis::Parent => {
                    nodes.clear();
                    nodes.extend(path.next().filter(|&it| step.accepts(it, view)));
                }
                Axis::Child | Axis::Field(_) => {
                    for node in std::mem::take(&mut nodes) {
                        step.children(node, view, &mut nodes);
                    }
                }
            }
        }
        nodes
    }
}
