//! The second stage: names resolved, patterns checked, and tables laid out.

mod agent_tool;
mod fragments;
mod language;
mod shared;
mod tool;
mod weights;
mod word_list;

use std::collections::BTreeMap;

use squeeze_ruleset::{FileKind, Library, MatcherId, Mode, Rule, SourceFile, Tables};

use crate::diagnostic::{Checks, Code, Diagnostic, Errors, Place};
use crate::parse::parse;
use crate::pattern::{FileContext, Regex};
use crate::syntax::{ParsedFile, RuleFile, Text};
use crate::template::HOLES;

/// The most holes that a file declares, and the most rules that it uses.
const MAX_NAMES: usize = 100;

/// The patterns of one matcher, not yet built.
pub(crate) struct MatcherPlan {
    pub mode: Mode,
    pub patterns: Vec<Regex>,
    /// The patterns that the author wrote to win over those after them.
    pub must_win: Vec<usize>,
}

/// Rules that are known to be well formed, ready for either back end.
pub struct Checked {
    pub(crate) sources: Vec<SourceFile>,
    pub(crate) tables: Tables,
    pub(crate) matchers: Vec<MatcherPlan>,
    /// The pest source of each parser, and the place to blame for it.
    pub(crate) grammars: Vec<(String, Place)>,
    /// Signals that weights name and no rule so far declares. A later layer still may, so these
    /// are errors only where rules are built.
    pub(crate) unknown_signals: Vec<Diagnostic>,
}

/// The tables in the making, and the errors so far.
#[derive(Default)]
struct Checker {
    tables: Tables,
    matchers: Vec<MatcherPlan>,
    /// The matchers of secrets, by their patterns.
    secret_matchers: std::collections::HashMap<Vec<String>, MatcherId>,
    grammars: Vec<(String, Place)>,
    diagnostics: Vec<Diagnostic>,
    /// The signals of all these files, and of the libraries under them.
    signals: Vec<String>,
    unknown_signals: Vec<Diagnostic>,
    /// What has been named so far: the kind of thing, its name and its place.
    names: std::collections::HashMap<(&'static str, String), Place>,
}

impl Checker {
    /// Notes an error and goes on, so that one run reports as many as it can.
    fn report<T>(&mut self, result: Checks<T>) -> Option<T> {
        result.map_err(|diagnostic| self.diagnostics.push(*diagnostic)).ok()
    }

    fn error(&mut self, diagnostic: Box<Diagnostic>) {
        self.report::<()>(Err(diagnostic));
    }

    fn matcher(&mut self, mode: Mode, patterns: Vec<Regex>) -> MatcherId {
        self.matchers.push(MatcherPlan { mode, patterns, must_win: Vec::new() });
        self.matchers.len() - 1
    }

    /// Claims a name, which goes into markers and listings and so has to be plain.
    fn declare(&mut self, what: &'static str, file: &FileContext<'_>, name: &Text) {
        let (value, place) = (name.get_ref(), file.place(name.span()));
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        if value.is_empty() || value.len() > 64 || !value.chars().all(is_plain) {
            let message = format!("a {what} cannot have this name");
            self.error(
                Diagnostic::new(Code::Syntax, place.clone(), message)
                    .help("use up to 64 lower-case letters, digits and hyphens"),
            );
        }
        if let Some(first) = self.names.insert((what, value.clone()), place.clone()) {
            self.error(
                Diagnostic::new(
                    Code::DuplicateId,
                    place,
                    format!("two {what}s are named `{value}`"),
                )
                .related(first, "first declared here")
                .help("rename one of them"),
            );
        }
    }

    fn check_file(&mut self, file: &FileContext<'_>, parsed: &ParsedFile) {
        self.declare("rule", file, parsed.id());
        let kind = match parsed {
            ParsedFile::Rule(rule) => return self.check_rule(file, rule),
            ParsedFile::LogWords(list) => {
                self.check_log_words(file, &list.words);
                FileKind::Words
            }
            ParsedFile::QuestionWords(list) => {
                self.check_question_words(file, &list.words);
                FileKind::Words
            }
            ParsedFile::ValueWords(list) => {
                self.check_value_words(file, &list.words);
                FileKind::Words
            }
            ParsedFile::Weights(fitted) => {
                self.check_weights(file, fitted.ranker.as_ref(), &fitted.weights);
                FileKind::Weights
            }
        };
        self.tables.rules.push(Rule { id: parsed.id().get_ref().clone(), kind, ..Rule::default() });
    }

    fn check_rule(&mut self, file: &FileContext<'_>, syntax: &RuleFile) {
        for (name, regex) in &syntax.holes {
            self.report(file.regex(regex));
            if HOLES.iter().any(|(built_in, _)| built_in == name) {
                let message = format!("the hole `{name}` is built in");
                let place = file.place(regex.span());
                self.error(Diagnostic::new(Code::DuplicateId, place, message).help("rename yours"));
            }
        }
        self.check_tool(file, syntax);
        self.check_shared(file, syntax);
        syntax.agent_tool.iter().for_each(|tool| self.check_agent_tool(file, tool));
        syntax.language.iter().for_each(|language| self.check_language(file, language));
        self.check_weights(file, syntax.ranker.as_ref(), &syntax.weights);
        self.read_lines_as_words(file, syntax);
        for test in &syntax.tests {
            self.report(check_test(file, test));
        }
    }
}

fn check_test(file: &FileContext<'_>, test: &toml::Spanned<crate::Test>) -> Checks<()> {
    let refuse = |message, help| {
        Err(Diagnostic::new(Code::Conflict, file.place(test.span()), message).help(help))
    };
    let test = test.get_ref();
    if [&test.capture, &test.file, &test.input].into_iter().flatten().count() != 1 {
        return refuse("a test needs one input", "give one of `input`, `file` and `capture`");
    }
    if test.keeps.is_empty() && test.drops.is_empty() && test.saves.is_none() && !test.unchanged {
        return refuse("this test checks nothing", "add `keeps`, `drops`, `saves` or `unchanged`");
    }
    Ok(())
}

/// Looking names up takes quadratic time, so their number is checked first.
fn excess_name((file, parsed): (usize, &ParsedFile)) -> Option<Diagnostic> {
    let syntax = parsed.rule()?;
    let excess = syntax.holes.values().nth(MAX_NAMES).or(syntax.uses.0.get(MAX_NAMES))?;
    let message = format!("a rule may declare {MAX_NAMES} holes and use {MAX_NAMES} rules at most");
    let place = Place { file, span: excess.span() };
    Some(*Diagnostic::new(Code::TooLarge, place, message).help("split it into several rules"))
}

/// Parses and checks rule files. They may refer to the rules and signals of `earlier` libraries.
pub fn check(sources: Vec<SourceFile>, earlier: &[Library]) -> Result<Checked, Errors> {
    let files = parse(&sources)?;
    Errors::of(files.iter().enumerate().filter_map(excess_name).collect(), &sources)?;
    let earlier = earlier.iter().map(|library| &library.tables);
    let inherited = earlier.clone().flat_map(|tables| &tables.signals);
    let own = files.iter().filter_map(ParsedFile::rule).flat_map(|rule| &rule.signal);
    let signals =
        inherited.map(|(_, signal)| &signal.name).chain(own.map(|signal| signal.name.get_ref()));
    let mut checker = Checker { signals: signals.cloned().collect(), ..Checker::default() };
    let no_holes = BTreeMap::new();
    for (index, (source, parsed)) in sources.iter().zip(&files).enumerate() {
        let holes = parsed.rule().map_or(&no_holes, |rule| &rule.holes);
        checker.check_file(&FileContext::new(index, &source.text, holes), parsed);
    }
    let known: Vec<&str> = earlier.flat_map(|tables| &tables.rules).map(|rule| &*rule.id).collect();
    checker.diagnostics.extend(fragments::check_uses(&files, &known));
    let Checker { tables, matchers, grammars, diagnostics, unknown_signals, .. } = checker;
    Errors::of(diagnostics, &sources)?;
    Ok(Checked { sources, tables, matchers, grammars, unknown_signals })
}
