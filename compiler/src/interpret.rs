//! The back end for rules loaded at run time: lazy DFAs and pest's virtual machine.

use std::sync::LazyLock;

use pest_meta::optimizer::OptimizedRule;
use squeeze_ruleset::{FieldParser, Library, Matcher, collect_fields};

use crate::automata::blame_size;
use crate::check::Checked;
use crate::diagnostic::{Checks, Code, Diagnostic, Errors, Place};

/// A grammar of up to so many bytes is optimised when a line first needs it, which in most calls
/// none does. Its parts have been checked, so only its size could make pest refuse it.
const MAX_DEFERRED: usize = 8 << 10;

impl Checked {
    /// Makes a library that gives the same results as the generated one, with no build.
    pub fn interpret(self) -> Result<Library, Errors> {
        let mut diagnostics = Vec::new();
        let mut matchers = Vec::new();
        for plan in &self.matchers {
            let build = |patterns: &[&str]| Matcher::lazy(plan.mode, patterns).ok();
            match blame_size(plan, build) {
                Ok(matcher) => matchers.push(matcher),
                Err(diagnostic) => diagnostics.push(*diagnostic),
            }
        }
        let mut parsers = Vec::new();
        for (grammar, place) in self.grammars {
            if grammar.len() <= MAX_DEFERRED {
                parsers.push(parser(move || optimised(&grammar, &place).ok()));
                continue;
            }
            match optimised(&grammar, &place) {
                Ok(productions) => parsers.push(parser(|| Some(productions))),
                Err(diagnostic) => diagnostics.push(*diagnostic),
            }
        }
        Errors::of(diagnostics, &self.sources)?;
        Ok(Library { tables: self.tables, matchers, parsers, lexer: None, sources: self.sources })
    }

    /// What pest refuses in the grammars, now with the productions made from templates.
    pub(crate) fn grammar_errors(&self) -> impl Iterator<Item = Diagnostic> {
        let results = self.grammars.iter().map(|(grammar, place)| optimised(grammar, place));
        results.filter_map(|result| Some(*result.err()?))
    }
}

/// A grammar as pest runs it.
fn optimised(grammar: &str, place: &Place) -> Checks<Vec<OptimizedRule>> {
    let (_, productions) = pest_meta::parse_and_optimize(grammar).map_err(|errors| {
        let message = format!("cannot find fields: {}", errors[0].variant.message());
        Diagnostic::new(Code::BadGrammar, place.clone(), message)
            .help("name fewer holes, or put a literal after each")
    })?;
    Ok(productions)
}

fn parser(
    productions: impl FnOnce() -> Option<Vec<OptimizedRule>> + Send + 'static,
) -> FieldParser {
    let machine = LazyLock::new(|| productions().map(pest_vm::Vm::new));
    Box::new(move |production, line| {
        let pairs = machine.as_ref()?.parse(production, line).ok()?;
        collect_fields(pairs, line.len(), |name| name)
    })
}
