//! The structure of a format that has no grammar, from its tokens.
//!
//! A definition has a level: its indentation, the rank of its heading, or else the number of open
//! brackets. It goes on until a token ends it, or another definition is no deeper.

use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, Match};

use super::Kind;
use super::declaration::{Declaration, Effect, Token};
use super::findings::Findings;

/// How deep definitions nest, unless the language says.
const DEPTH: usize = 8;
/// How many open tags are searched for the one that is closed.
const TAGS_SEARCHED: usize = 64;

/// Patterns match bytes, and `^` and `$` match at each line.
pub fn compile(patterns: &[&str]) -> Regex {
    let syntax = syntax::Config::new().unicode(false).utf8(false).multi_line(true);
    let config = Regex::config().utf8_empty(false).dfa(false);
    let regex = Regex::builder().syntax(syntax).configure(config).build_many(patterns);
    regex.unwrap_or_else(|error| panic!("a declared pattern: {error:?}"))
}

pub struct Scanner {
    regex: Regex,
    tokens: &'static [Token],
    depth: usize,
}

impl Scanner {
    pub fn new(declaration: &'static Declaration) -> Self {
        let Declaration { tokens, depth, .. } = declaration;
        let patterns: Vec<&str> = tokens.iter().map(|it| &*it.pattern).collect();
        Self { regex: compile(&patterns), tokens, depth: depth.unwrap_or(DEPTH) }
    }

    pub fn read<'a>(&self, text: &'a str) -> Findings<'a> {
        let (findings, depth) = (Findings::new(text), self.depth);
        let (open, brackets, content_end) = Default::default();
        let mut scan = Scan { text, findings, depth, open, brackets, content_end };
        let (mut groups, mut at) = (self.regex.create_captures(), 0);
        for found in self.regex.find_iter(text) {
            // Finding groups is far slower than finding tokens.
            groups.clear();
            if self.regex.group_info().group_len(found.pattern()) > 1 {
                let input = Input::new(text).range(found.range()).anchored(Anchored::Yes);
                self.regex.search_captures(&input, &mut groups);
            }
            scan.pass(at, found.start());
            scan.take(&self.tokens[found.pattern()], found, &groups);
            at = found.end();
        }
        scan.pass(at, text.len());
        scan.end_from(0);
        scan.findings
    }
}

/// A definition that has not ended.
struct Open {
    index: usize,
    level: usize,
    kind: Kind,
    effect: Option<Effect>,
}

struct Scan<'a> {
    text: &'a str,
    findings: Findings<'a>,
    depth: usize,
    open: Vec<Open>,
    /// The tag of each open bracket, which may be empty.
    brackets: Vec<&'a str>,
    /// The end of the last text that is not blank or a comment.
    content_end: usize,
}

impl<'a> Scan<'a> {
    fn take(&mut self, token: &Token, found: Match, groups: &Captures) {
        let group = |name| {
            let span = groups.get_group_by_name(name)?;
            Some((self.text.get(span.range())?, span.start))
        };
        let [name, level, tag, reference, import] =
            ["name", "level", "tag", "refer", "import"].map(group);
        let level = token.level.or(level.map(|it| it.0.len())).unwrap_or(self.brackets.len());
        let tag = tag.map_or("", |it| it.0);
        if token.kind.is_some() || token.does == Some(Effect::Leave) {
            self.end_from(level);
        }
        if let Some((kind, (name, start))) = token.kind.zip(name)
            && self.open.len() < self.depth
            && self.open.last().is_none_or(|it| it.effect != Some(Effect::Quote))
            && let Some(index) = self.findings.define(name, kind, start)
        {
            self.open.push(Open { index, level, kind, effect: token.does });
        }
        if let Some((name, _)) = reference {
            let holder = self.open.iter().rfind(|it| it.kind != Kind::Key);
            self.findings.refer(name, holder.map(|it| it.index));
        }
        if let Some((module, _)) = import {
            self.findings.import(module.to_owned());
        }
        match token.does {
            Some(Effect::Comment) => return,
            Some(Effect::Open) => self.brackets.push(tag),
            Some(Effect::Close) => self.close(tag, found),
            Some(Effect::End) => {
                self.pass(found.start(), found.end());
                self.end_from(level);
            }
            Some(Effect::Leave | Effect::Quote) | None => {}
        }
        self.pass(found.start(), found.end());
    }

    /// Closes the last bracket with that tag, and those that were left open inside it.
    fn close(&mut self, tag: &str, found: Match) {
        let mut latest = self.brackets.iter().enumerate().rev().take(TAGS_SEARCHED);
        let Some((level, _)) = latest.find(|it| it.1.eq_ignore_ascii_case(tag)) else { return };
        self.brackets.truncate(level);
        self.end_from(level + 1);
        self.pass(found.start(), found.end());
        if self.open.last().is_some_and(|it| it.effect == Some(Effect::Open)) {
            self.end_from(level);
        }
    }

    fn pass(&mut self, start: usize, end: usize) {
        match self.text.as_bytes()[start..end].trim_ascii_end().len() {
            0 => {}
            length => self.content_end = start + length,
        }
    }

    /// Ends the definitions at `level` and deeper.
    fn end_from(&mut self, level: usize) {
        while let Some(Open { index, kind, .. }) = self.open.pop_if(|it| it.level >= level) {
            self.findings.end(index, self.content_end);
            // Such keys would repeat the whole file.
            if kind == Kind::Key && !self.open.is_empty() {
                self.findings.drop_if_one_line(index);
            }
        }
    }
}
