//! Checking how a file says that failures are read.

use squeeze_ruleset::{Class, Effect, FailureForm, PlaceRole, Scope};
use toml::Spanned;

use super::{Tool, meaning};
use crate::syntax::{self, Patterns, Text};

const FIELDS: [&str; 6] = ["test", "message", "code", "path", "line", "column"];

pub(super) fn places(tables: &[syntax::Places]) -> Vec<(String, PlaceRole)> {
    let paths = tables.iter().flat_map(|table| table.paths.0.iter().map(|path| (path, table.role)));
    paths.map(|(path, role): (&Text, _)| (path.get_ref().clone(), role)).collect()
}

impl Tool<'_> {
    pub(super) fn failure(&mut self, table: &Spanned<syntax::Failure>) -> FailureForm {
        let form = table.get_ref();
        if form.start.0.is_empty() && form.names.0.is_empty() {
            self.conflict(table, "no line says that something failed", "add `start` or `names`");
        }
        FailureForm {
            start: self.lines_of_failure(&form.start, None),
            running: self.lines_of_failure(&form.running, Some("test")),
            inside: self.lines_of_failure(&form.inside, None),
            name_end: self.lines_of_failure(&form.name_end, None),
            end: self.lines_of_failure(&form.end, None),
            names: self.lines_of_failure(&form.names, Some("test")),
            except: self.lines_of_failure(&form.except, None),
        }
    }

    fn lines_of_failure(&mut self, texts: &Patterns, needed: Option<&str>) -> Option<Scope> {
        let plain = meaning(Effect::Classify, Class::Error, None);
        let candidates = self.candidates(texts, &plain, false);
        for (candidate, text) in candidates.iter().zip(&texts.0) {
            self.refuse_unknown_fields(candidate, "failure", &FIELDS);
            let lacks = |needed: &&str| !candidate.fields.iter().any(|field| field == needed);
            if let Some(field) = needed.filter(lacks).filter(|_| candidates.len() == texts.0.len())
            {
                let help = format!("name it, as in `FAILED {{{field}:text}}`");
                self.conflict(text, &format!("this pattern needs the field `{field}`"), &help);
            }
        }
        (!candidates.is_empty()).then(|| self.scope(candidates))
    }
}
