//! Checking what a file says of a tool's output: its lines, blocks, traces and failures.

mod failure;
mod structure;
mod trace;

use squeeze_ruleset::{
    Block, Class, Clue, Effect, FileKind, Kind, Layout, Mode, Pattern, Production, Rule, Scope,
};
use toml::Spanned;

use super::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::grammar::check_grammar;
use crate::pattern::{FileContext, LinePattern, Regex};
use crate::syntax::{self, Patterns, RuleFile, Text};

/// A block that never finds its end gives up after this many lines, unless it is source.
const DEFAULT_MAX_LINES: usize = 2000;
/// The longest label, in bytes. A longer one is an error.
const MAX_LABEL: usize = 40;

/// One pattern of a scope in the making.
struct Candidate {
    regex: Regex,
    pattern: Pattern,
    must_win: bool,
    /// The names that its fields may have.
    fields: Vec<String>,
}

/// The state of checking one file's lines and blocks.
struct Tool<'a> {
    checker: &'a mut Checker,
    file: &'a FileContext<'a>,
    labels: Vec<String>,
    /// The file's own productions, then those made from its templates.
    grammar: String,
    /// The names of its own productions; `None` if its grammar is broken.
    productions: Option<Vec<String>>,
    serial: usize,
}

impl Checker {
    pub(super) fn check_tool(&mut self, file: &FileContext<'_>, syntax: &RuleFile) {
        let productions = match &syntax.grammar {
            Some(grammar) => self.report(check_grammar(file, grammar)),
            None => Some(Vec::new()),
        };
        let grammar =
            syntax.grammar.as_ref().map(|grammar| format!("{grammar}\n")).unwrap_or_default();
        let commands = self.commands(file, &syntax.commands);
        let mut tool =
            Tool { checker: self, file, labels: Vec::new(), grammar, productions, serial: 0 };
        for (texts, clue) in [(&syntax.detect, Clue::Anywhere), (&syntax.banner, Clue::Banner)] {
            for text in &texts.0 {
                if let Some(pattern) = tool.checker.report(file.line_pattern(text)) {
                    tool.detect(&pattern, clue);
                }
            }
        }

        let mut candidates: Vec<Candidate> =
            syntax.line.iter().flat_map(|line| tool.line(line)).collect();
        let mut blocks = Vec::new();
        for block in &syntax.block {
            blocks.push(tool.block(block, blocks.len(), &mut candidates));
        }
        candidates.sort_by_key(|candidate| candidate.regex.place.span.start);
        let is_runner = candidates.iter().any(|candidate| candidate.pattern.class.is_runner());
        let scope = (!candidates.is_empty()).then(|| tool.scope(candidates));
        let traces: Vec<_> = syntax.trace.iter().map(|trace| tool.trace(trace)).collect();
        let failures: Vec<_> = syntax.failure.iter().map(|form| tool.failure(form)).collect();
        let structure = tool.structure(syntax);

        let Tool { labels, grammar, .. } = tool;
        let parser = (!grammar.trim().is_empty()).then(|| {
            let blamed = syntax.grammar.as_ref().unwrap_or(&syntax.id);
            self.grammars.push((grammar, file.place(blamed.span())));
            self.grammars.len() - 1
        });
        self.tables.rules.push(Rule {
            id: syntax.id.get_ref().clone(),
            kind: FileKind::Rule,
            commands: commands.join("\n").into(),
            output: syntax.output,
            newest_first: syntax.newest_first,
            may_be_json: syntax.may_be_json.unwrap_or(syntax.output <= Some(Kind::Prose)),
            uses: Vec::from_iter(syntax.uses.0.iter().map(|used| used.get_ref().clone())).into(),
            scope: scope.into(),
            blocks: blocks.into(),
            traces: traces.into(),
            failures: failures.into(),
            places: failure::places(&syntax.place).into(),
            labels: labels.into(),
            structure: structure.into(),
            parser,
            is_runner,
            prefixes: Vec::new(),
        });
    }

    pub(super) fn commands(&mut self, file: &FileContext<'_>, commands: &Patterns) -> Vec<String> {
        for command in commands.0.iter().filter(|command| command.get_ref().trim().is_empty()) {
            self.error(
                Diagnostic::new(Code::BadPattern, file.place(command.span()), "an empty command")
                    .help("name the program, as in `cargo test`"),
            );
        }
        commands.0.iter().map(|command| command.get_ref().replace('\n', " ")).collect()
    }
}

impl Tool<'_> {
    fn conflict<T>(&mut self, at: &Spanned<T>, message: &str, help: &str) {
        let place = self.file.place(at.span());
        self.checker.error(Diagnostic::new(Code::Conflict, place, message).help(help));
    }

    fn detect(&mut self, pattern: &LinePattern, clue: Clue) {
        let meaning = (self.file.index, clue);
        self.checker.share(|tables| &mut tables.detect, Mode::Every, pattern.anchored(), meaning);
    }

    /// The index of a label. Dropped lines must have one, since their marker shows it.
    fn label<T>(&mut self, owner: &Spanned<T>, label: &Option<Text>, drops: bool) -> Option<usize> {
        let Some(label) = label else {
            if drops {
                let help = "say what goes, as in `label = \"passing tests\"`";
                self.conflict(owner, "lines that are left out need a label for their marker", help);
            }
            return None;
        };
        let text = label.get_ref();
        // Accents may be saved apart from their letters, and then are not alphanumeric.
        let is_accent = |c: char| !c.is_ascii() && unicode_ident::is_xid_continue(c);
        let is_plain = |c: char| c.is_alphanumeric() || is_accent(c) || " -'./".contains(c);
        if text.trim().is_empty() || text.len() > MAX_LABEL || !text.chars().all(is_plain) {
            let help =
                format!("use letters, digits, plain spaces and -'./, {MAX_LABEL} bytes at most");
            self.conflict(label, "this label does not fit in a marker", &help);
        }
        Some(self.labels.iter().position(|known| known == text).unwrap_or_else(|| {
            self.labels.push(text.clone());
            self.labels.len() - 1
        }))
    }

    /// A candidate for each of `texts`, all with one meaning.
    fn candidates(&mut self, texts: &Patterns, meaning: &Pattern, detect: bool) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for text in &texts.0 {
            let Some(parsed) = self.checker.report(self.file.line_pattern(text)) else { continue };
            if detect {
                self.detect(&parsed, Clue::Anywhere);
            }
            let mut pattern = Pattern { declared_at: self.file.line_of(text), ..meaning.clone() };
            let fields: Vec<&str> = match (&pattern.production, &parsed.template) {
                (Some(_), _) => self.productions.iter().flatten().map(String::as_str).collect(),
                (None, template) => {
                    template.iter().flat_map(|template| template.fields()).collect()
                }
            };
            let groups = fields.contains(&"heading") && fields.contains(&"body");
            let fields: Vec<String> = fields.into_iter().map(str::to_owned).collect();
            let template = parsed.template.as_ref().filter(|_| !fields.is_empty());
            if let Some(template) = template.filter(|_| pattern.production.is_none()) {
                self.serial += 1;
                let name = format!("template__{}", self.serial);
                self.grammar += &template.peg(&name, &mut self.serial);
                pattern.production = Some(Production { name, required: false });
            }
            if pattern.layout == Some(Layout::Grouped) && !groups && self.productions.is_some() {
                let help = "name them, as in `{heading:path}:{body:text}`";
                self.conflict(text, "this layout needs the fields `heading` and `body`", help);
            }
            candidates.push(Candidate {
                regex: parsed.anchored(),
                pattern,
                must_win: true,
                fields,
            });
        }
        candidates
    }

    fn line(&mut self, table: &Spanned<syntax::Line>) -> Vec<Candidate> {
        let line = table.get_ref();
        let label = self.label(table, &line.label, line.class.is_dropped());
        let mut meaning = meaning(Effect::Classify, line.class, label);
        (meaning.header, meaning.ends_header) = (line.header, line.ends_header);
        meaning.layout = line.layout.as_ref().map(|layout| *layout.get_ref());
        if let Some(layout) = line.layout.as_ref().filter(|_| line.class == Class::Source) {
            self.conflict(layout, "source is shown verbatim", "remove the layout");
        }
        meaning.production = line.parse.as_ref().map(|parse| self.production(parse));
        self.candidates(&line.patterns, &meaning, line.detect)
    }

    /// The production that a `parse` key names.
    fn production(&mut self, parse: &Text) -> Production {
        let name = parse.get_ref();
        if let Some(known) = self.productions.as_ref().filter(|known| !known.contains(name)) {
            let message = format!("unknown production `{name}`");
            self.checker.error(
                Diagnostic::new(Code::BadGrammar, self.file.place(parse.span()), message)
                    .help("declare it in this file's `grammar`")
                    .suggest(name, known.iter().map(String::as_str)),
            );
        }
        Production { name: name.clone(), required: true }
    }

    /// Checks a block, and adds the patterns that start it to `outer`.
    fn block(
        &mut self,
        table: &Spanned<syntax::Block>,
        index: usize,
        outer: &mut Vec<Candidate>,
    ) -> Block {
        let block = table.get_ref();
        let ends = [&block.until, &block.end, &block.continues]
            .iter()
            .any(|patterns| !patterns.0.is_empty());
        if !ends && block.max_lines.is_none() {
            let help = "add `until`, `end`, `while` or `max-lines`";
            self.conflict(table, "nothing ends this block", help);
        }
        let headline = if block.class == Class::Failure { Class::Error } else { block.class };
        let start_class = block.start_class.unwrap_or(headline);
        let end_class = block.end_class.unwrap_or(block.class);
        let drops = [block.class, start_class, end_class].iter().any(|class| class.is_dropped());
        let label = self.label(table, &block.label, drops);
        let mut start = meaning(Effect::Open(index), start_class, label);
        (start.header, start.ends_header) = (block.header, block.ends_header);
        let mut body = meaning(Effect::Classify, block.class, label);
        body.declared_at = self.file.line_of(&block.start.0[0]);
        let before = Pattern { effect: Effect::CloseBefore, ..body.clone() };

        let starts = self.candidates(&block.start, &start, block.detect);
        let mut inner = self.candidates(&block.until, &before, false);
        inner.extend(self.candidates(
            &block.end,
            &meaning(Effect::CloseAfter, end_class, label),
            false,
        ));
        inner.extend(block.line.iter().flat_map(|line| self.line(line)));
        // A block's own start closes it, so that the next one opens.
        inner.extend(starts.iter().map(|start| Candidate {
            regex: start.regex.clone(),
            pattern: before.clone(),
            must_win: false,
            fields: Vec::new(),
        }));
        inner.extend(self.candidates(&block.continues, &body, false));
        outer.extend(starts);

        let unbounded = block.class == Class::Source || !block.continues.0.is_empty();
        Block {
            scope: self.scope(inner),
            otherwise: if block.continues.0.is_empty() { body } else { before },
            max_lines: block.max_lines.unwrap_or(if unbounded {
                1 << 30
            } else {
                DEFAULT_MAX_LINES
            }),
        }
    }

    /// Reports each field of a `thing` that is not among the `known`.
    fn refuse_unknown_fields(&mut self, candidate: &Candidate, thing: &str, known: &[&str]) {
        for name in candidate.fields.iter().filter(|field| !known.contains(&field.as_str())) {
            let message = format!("a {thing} has no field `{name}`");
            self.checker.error(
                Diagnostic::new(Code::UnknownKey, candidate.regex.place.clone(), message)
                    .suggest(name, known.iter().copied()),
            );
        }
    }

    fn scope(&mut self, candidates: Vec<Candidate>) -> Scope {
        let must_win = (0..candidates.len()).filter(|&index| candidates[index].must_win).collect();
        let (regexes, patterns) =
            candidates.into_iter().map(|candidate| (candidate.regex, candidate.pattern)).unzip();
        let matcher = self.checker.matcher(Mode::First, regexes);
        self.checker.matchers[matcher].must_win = must_win;
        Scope { matcher, patterns }
    }
}

fn meaning(effect: Effect, class: Class, label: Option<usize>) -> Pattern {
    Pattern {
        effect,
        class,
        label,
        production: None,
        layout: None,
        header: None,
        ends_header: None,
        declared_at: 0,
    }
}
