//! The back end for rules loaded at run time: lazy DFAs and pest's virtual machine.

use pest_meta::optimizer::OptimizedRule;
use squeeze_ruleset::{FieldParser, Library, Matcher, collect_fields};

use crate::automata::blame_size;
use crate::check::Checked;
use crate::diagnostic::{Code, Diagnostic, Errors};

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
        let parsers = self.optimised_grammars(&mut diagnostics).into_iter().map(parser).collect();
        Errors::of(diagnostics, &self.sources)?;
        Ok(Library { tables: self.tables, matchers, parsers, lexer: None, sources: self.sources })
    }

    /// Each grammar as pest runs it, now with the productions made from templates.
    pub(crate) fn optimised_grammars(
        &self,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Vec<OptimizedRule>> {
        let mut optimised = Vec::new();
        for (grammar, place) in &self.grammars {
            match pest_meta::parse_and_optimize(grammar) {
                Ok((_, productions)) => optimised.push(productions),
                Err(errors) => {
                    let message = format!("cannot find fields: {}", errors[0].variant.message());
                    let diagnostic = Diagnostic::new(Code::BadGrammar, place.clone(), message)
                        .help("name fewer holes, or put a literal after each");
                    diagnostics.push(*diagnostic);
                }
            }
        }
        optimised
    }
}

fn parser(productions: Vec<OptimizedRule>) -> FieldParser {
    let machine = pest_vm::Vm::new(productions);
    Box::new(move |production, line| {
        collect_fields(machine.parse(production, line).ok()?, line.len(), str::to_owned)
    })
}
