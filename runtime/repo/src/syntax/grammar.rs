//! A declaration as a table, with a row for each kind of node.

use std::borrow::Cow;

use regex_automata::Input;
use regex_automata::meta::Regex;
use rustc_hash::FxHashSet;
use tree_sitter::{Language, Node};

use super::Kind;
use super::declaration::{self, Declaration, Scope};
use super::scan::compile;
use super::selector::{Selector, View, Vocabulary};

#[derive(Clone)]
pub struct Rule {
    name: Selector,
    only_if: Option<Selector>,
    unless: Option<Selector>,
    pub to: Option<Selector>,
    pub member: Option<Selector>,
    scope: Scope,
    pub declared: &'static declaration::Rule,
}

impl Rule {
    fn new(rule: &'static declaration::Rule, vocabulary: &mut Vocabulary) -> Self {
        let usual = if rule.kind == Some(Kind::Value) { Scope::Member } else { Scope::Local };
        Self {
            name: Selector::new(&rule.name, vocabulary),
            only_if: rule.only_if.as_ref().map(|it| Selector::new(it, vocabulary)),
            unless: rule.unless.as_ref().map(|it| Selector::new(it, vocabulary)),
            to: rule.to.as_ref().map(|to| Selector::new(to, vocabulary)),
            member: rule.member.as_ref().map(|member| Selector::new(member, vocabulary)),
            scope: rule.scope.unwrap_or(usual),
            declared: rule,
        }
    }

    /// The nodes that it names, if it holds for the last of `path`.
    pub fn select<'t>(&self, path: &[Node<'t>], scope: Scope, view: &View) -> Vec<Node<'t>> {
        let is_found = |it: &Selector| !it.select(path, view).is_empty();
        let holds = scope <= self.scope
            && self.only_if.as_ref().is_none_or(is_found)
            && !self.unless.as_ref().is_some_and(is_found);
        if holds { self.name.select(path, view) } else { Vec::new() }
    }
}

/// What is declared of one kind of node.
#[derive(Clone, Default)]
pub struct Row {
    is_name: bool,
    part: Option<Selector>,
    pub is_body: bool,
    pub defines: Vec<Rule>,
    pub refers: Vec<Rule>,
    pub imports: Vec<Rule>,
    pub binds: Vec<Rule>,
    pub prefixes: Vec<Rule>,
}

pub struct Grammar {
    pub vocabulary: Vocabulary,
    pub ignores: FxHashSet<&'static str>,
    pub wrappers: Vec<&'static str>,
    pub separator: &'static str,
    pub wildcards: &'static [String],
    refuses: Vec<(Regex, usize)>,
    hides: Option<Regex>,
    rows: Vec<Row>,
}

impl Grammar {
    /// Of the declarations in `lineage`, the earlier come first where they overlap.
    pub fn new(language: Language, lineage: &[&'static Declaration]) -> Self {
        let hides: Vec<&str> =
            lineage.iter().flat_map(|it| &it.hides).map(String::as_str).collect();
        let refuses = lineage.iter().flat_map(|it| &it.refuses);
        let mut grammar = Self {
            refuses: refuses.map(|it| (compile(&[&it.pattern]), it.after)).collect(),
            hides: (!hides.is_empty()).then(|| compile(&hides)),
            rows: vec![Row::default(); language.node_kind_count()],
            vocabulary: Vocabulary { language, unknown: Vec::new() },
            ignores: lineage.iter().flat_map(|it| &it.ignores).map(String::as_str).collect(),
            wrappers: lineage.iter().flat_map(|own| &own.wrappers).map(String::as_str).collect(),
            separator: &lineage[0].separator,
            wildcards: &lineage[0].wildcards,
        };
        lineage.iter().for_each(|it| grammar.add(it));
        grammar
    }

    fn add(&mut self, declaration: &'static Declaration) {
        for kinds in &declaration.names {
            self.update(kinds, |row| row.is_name = true);
        }
        for kinds in &declaration.bodies {
            self.update(kinds, |row| row.is_body = true);
        }
        for (kinds, part) in &declaration.parts {
            let part = Selector::new(part, &mut self.vocabulary);
            self.update(kinds, |row| _ = row.part.get_or_insert(part.clone()));
        }
        self.add_rules(&declaration.defines, |row| &mut row.defines);
        self.add_rules(&declaration.refers, |row| &mut row.refers);
        self.add_rules(&declaration.imports, |row| &mut row.imports);
        self.add_rules(&declaration.binds, |row| &mut row.binds);
        self.add_rules(&declaration.prefixes, |row| &mut row.prefixes);
    }

    fn add_rules(
        &mut self,
        rules: &'static [declaration::Rule],
        list: fn(&mut Row) -> &mut Vec<Rule>,
    ) {
        for declared in rules {
            let rule = Rule::new(declared, &mut self.vocabulary);
            self.update(&declared.node, |row| list(row).push(rule.clone()));
        }
    }

    fn update(&mut self, kinds: &str, change: impl Fn(&mut Row)) {
        for id in self.vocabulary.kinds(kinds) {
            change(&mut self.rows[usize::from(id)]);
        }
    }

    /// The lines of `text` before what is refused, with spaces for what would mislead the parser.
    pub fn shown<'a>(&self, text: &'a str) -> Cow<'a, [u8]> {
        let refused = self.refuses.iter().filter_map(|(it, after)| it.find_iter(text).nth(*after));
        let line_start = |at| memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |it| it + 1);
        let end = refused.map(|it| it.start()).min().map_or(text.len(), line_start);
        let mut shown = Cow::from(&text.as_bytes()[..end]);
        if let Some(hides) = &self.hides {
            let (mut groups, mut input) = (hides.create_captures(), Input::new(text).range(..end));
            hides.search_captures(&input, &mut groups);
            while let Some(span) = groups.get_group_by_name("hide") {
                shown.to_mut()[span.range()].fill(b' ');
                // Any other group is overwritten with its own name.
                let names = hides.group_info().pattern_names(groups.pattern().unwrap_or_default());
                for name in names.flatten().filter(|&it| it != "hide") {
                    let word = groups.get_group_by_name(name).map_or(0..0, |it| it.range());
                    let letters = name.bytes().chain(std::iter::repeat(b' '));
                    shown.to_mut()[word].iter_mut().zip(letters).for_each(|(it, new)| *it = new);
                }
                input.set_start(span.end);
                hides.search_captures(&input, &mut groups);
            }
        }
        shown
    }

    /// A node of error has none.
    pub fn row(&self, node: Node) -> Option<&Row> {
        self.rows.get(usize::from(node.kind_id()))
    }

    /// The plain names that `nodes` come down to: `c` for `a.b.c`, `f` for `*f(int)`.
    pub fn names<'t>(&self, mut nodes: Vec<Node<'t>>, view: &View) -> Vec<Node<'t>> {
        let mut names = Vec::new();
        nodes.reverse();
        while let Some(node) = nodes.pop() {
            match self.row(node) {
                Some(Row { part: Some(part), .. }) => {
                    nodes.extend(part.select(&[node], view).into_iter().rev());
                }
                Some(Row { is_name: true, .. }) if !node.is_missing() => names.push(node),
                _ => {}
            }
        }
        names
    }
}
