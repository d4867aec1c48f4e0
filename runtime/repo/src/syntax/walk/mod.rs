//! One pass over a tree, which does at each node what the row for its kind says.

mod binding;

use std::cell::Cell;
use std::ops::Range;

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::declaration::Scope;
use super::findings::{Findings, MAX_NAME, unquoted};
use super::grammar::{Grammar, Row, Rule};
use super::selector::View;
use super::usage::{Site, chain_of_name};
use super::{Kind, Outcome, parser};

/// How many nodes the selectors may look at, for each in the tree.
const LOOKS_PER_NODE: usize = 64;
/// Definitions that lie deeper belong to the one around them.
const MAX_NESTING: usize = 32;

pub fn read<'a>(grammar: &Grammar, text: &'a str) -> Findings<'a> {
    let shown = grammar.shown(text);
    let (tree, is_given_up) = parser::parse(&grammar.vocabulary.language, &shown);
    let root = tree.as_ref().map(|it| it.root_node());
    let allowance = Cell::new(root.map_or(0, |it| it.descendant_count()) * LOOKS_PER_NODE);
    let (path, defined, prefixes) = Default::default();
    let (view, findings) = (View { text, allowance }, Findings::new(text));
    let mut walk = Walk { grammar, view, findings, path, defined, prefixes };
    if let Some(root) = root {
        walk.findings.outcome = if root.has_error() { Outcome::Errors } else { Outcome::Complete };
        walk.run(root);
    }
    if is_given_up || shown.len() < text.len() || walk.view.allowance.get() == 0 {
        walk.findings.outcome = Outcome::GivenUp;
    }
    walk.findings
}

/// What a node takes over from those around it.
#[derive(Clone, Copy)]
struct Context {
    scope: Scope,
    holder: Option<usize>,
    nesting: usize,
    /// An index into `Walk::prefixes`.
    prefix: Option<usize>,
}

struct Walk<'a, 't> {
    grammar: &'t Grammar,
    view: View<'a>,
    findings: Findings<'a>,
    /// From the root to the node at hand.
    path: Vec<Node<'t>>,
    /// Where the names of definitions start. They are no references.
    defined: FxHashSet<usize>,
    prefixes: Vec<String>,
}

impl<'a, 't> Walk<'a, 't> {
    fn run(&mut self, root: Node<'t>) {
        let mut cursor = root.walk();
        let mut around =
            vec![Context { scope: Scope::Top, holder: None, nesting: 0, prefix: None }];
        loop {
            let (node, mut context) = (cursor.node(), around[around.len() - 1]);
            self.path.push(node);
            if let Some(row) = self.grammar.row(node) {
                self.visit(row, &mut context);
            }
            if cursor.goto_first_child() {
                around.push(context);
                continue;
            }
            self.path.pop();
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                self.path.pop();
                around.pop();
            }
        }
    }

    fn visit(&mut self, row: &Row, context: &mut Context) {
        let outer = context.holder;
        if context.nesting < MAX_NESTING {
            _ = row.defines.iter().any(|rule| self.define(rule, context));
        }
        for rule in &row.refers {
            for place in self.names(rule, context) {
                let name = self.text(place.clone());
                if !self.defined.contains(&place.start) && !self.grammar.ignores.contains(name) {
                    self.findings.refer(name, context.holder);
                    if name.len() <= MAX_NAME {
                        let mut chain = chain_of_name(self.text(0..place.start), name);
                        if self.text(place.end..place.end + 1) == "(" {
                            chain += "()";
                        }
                        let holder = context.holder.map(|holder| holder as u32);
                        self.findings.usage.sites.push(Site {
                            holder,
                            chain,
                            at: place.start as u32,
                        });
                    }
                }
            }
        }
        if let Some(prefix) = row.prefixes.iter().find_map(|it| self.modules(it, context).pop()) {
            context.prefix = Some(self.prefixes.len());
            self.prefixes.push(prefix);
        }
        for rule in &row.imports {
            for module in self.modules(rule, context) {
                self.findings.import(module);
            }
        }
        row.binds.iter().for_each(|rule| self.bind(rule, context, outer));
        if row.is_body {
            context.scope = Scope::Local;
        }
    }

    /// Whether the rule holds for the node at hand.
    fn define(&mut self, rule: &Rule, context: &mut Context) -> bool {
        let names = self.names(rule, context);
        let kind = match rule.declared.kind.expect("a rule that defines has a kind") {
            _ if names.is_empty() => return false,
            Kind::Function if context.scope == Scope::Member => Kind::Method,
            kind => kind,
        };
        let node = self.path[self.path.len() - 1];
        let text = self.view.text.as_bytes();
        let end = text[..node.end_byte().min(text.len())].trim_ascii_end().len();
        for (at, place) in names.iter().enumerate() {
            if kind != Kind::Extension {
                self.defined.insert(place.start);
            }
            if let Some(index) = self.findings.define(self.text(place.clone()), kind, place.start) {
                // Of several names in one statement, the last has the lines that follow.
                self.findings.end(index, if at + 1 == names.len() { end } else { place.end });
                context.holder = Some(index);
            }
        }
        context.nesting += 1;
        context.scope = match kind {
            Kind::Module => Scope::Top,
            Kind::Class | Kind::Interface | Kind::Type | Kind::Extension => Scope::Member,
            _ => Scope::Local,
        };
        true
    }

    fn names(&self, rule: &Rule, context: &Context) -> Vec<Range<usize>> {
        let nodes = rule.select(&self.path, context.scope, &self.view);
        if rule.declared.whole {
            return Vec::from_iter(span(&nodes));
        }
        let place = |node: &Node| {
            let (text, end) = (self.view.text_of(*node), node.end_byte());
            let name = rule.declared.last.and_then(|it| text.rsplit(it).next()).unwrap_or(text);
            let counts = !rule.declared.capitalised || name.starts_with(char::is_uppercase);
            counts.then_some(end - name.len()..end)
        };
        self.grammar.names(nodes, &self.view).iter().filter_map(place).collect()
    }

    fn modules(&self, rule: &Rule, context: &Context) -> Vec<String> {
        let nodes = rule.select(&self.path, context.scope, &self.view);
        let places = match rule.declared.whole {
            true => Vec::from_iter(span(&nodes)),
            false => nodes.iter().map(Node::byte_range).collect(),
        };
        self.prefixed(places, context)
    }

    fn prefixed(&self, places: Vec<Range<usize>>, context: &Context) -> Vec<String> {
        let prefix = context.prefix.map_or("", |it| &self.prefixes[it]);
        let separator = self.grammar.separator;
        let module = |place| match unquoted(self.text(place)) {
            name if prefix.is_empty() => name.to_owned(),
            name if self.grammar.wildcards.iter().any(|it| it == name) => prefix.to_owned(),
            name if prefix.ends_with(separator) => [prefix, name].concat(),
            name => [prefix, separator, name].concat(),
        };
        places.into_iter().filter(|it| prefix.len() + it.len() <= MAX_NAME).map(module).collect()
    }

    fn text(&self, place: Range<usize>) -> &'a str {
        self.view.text.get(place).unwrap_or_default()
    }
}

fn span(nodes: &[Node]) -> Option<Range<usize>> {
    Some(nodes.first()?.start_byte()..nodes.last()?.end_byte())
}
