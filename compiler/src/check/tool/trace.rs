//! Checking how a file says that stack traces are read.

use squeeze_ruleset::{Class, Effect, Pattern, Scope, Trace};
use toml::Spanned;

use super::{Entry, Tool, meaning};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::{self, Patterns};

const FIELDS: [&str; 5] = ["path", "line", "function", "called", "folder"];

impl Tool<'_> {
    pub(super) fn trace(&mut self, table: &Spanned<syntax::Trace>) -> Trace {
        let trace = table.get_ref();
        let plain = meaning(Effect::Classify, Class::Frame, None);
        let production = trace.parse.as_ref().map(|it| self.production(it));
        let frames = self.entries(&trace.patterns, &Pattern { production, ..plain.clone() }, false);
        // A grammar's other productions may serve other lines, so only templates are held to this.
        if trace.parse.is_none() {
            frames.iter().for_each(|entry| self.refuse_unknown_fields(entry));
        }
        let has = |name: &str| frames.iter().flat_map(|it| &it.fields).any(|it| it == name);
        let is_sound = frames.len() == trace.patterns.0.len() && self.productions.is_some();
        if is_sound && !(has("path") && has("line")) {
            let help = "name them, as in `at {path:path}:{line:int}`";
            self.conflict(table, "a trace needs the fields `path` and `line`", help);
        }
        Trace {
            frames: self.scope(frames),
            innermost: trace.innermost,
            until: self.optional_scope(&trace.until, &plain),
            end: self.optional_scope(&trace.end, &plain),
            continues: self.optional_scope(&trace.continues, &plain),
        }
    }

    fn refuse_unknown_fields(&mut self, entry: &Entry) {
        for name in entry.fields.iter().filter(|it| !FIELDS.contains(&it.as_str())) {
            let message = format!("a frame has no field `{name}`");
            self.checker.error(
                Diagnostic::new(Code::UnknownKey, entry.regex.place.clone(), message)
                    .suggest(name, FIELDS),
            );
        }
    }

    fn optional_scope(&mut self, texts: &Patterns, meaning: &Pattern) -> Option<Scope> {
        let entries = self.entries(texts, meaning, false);
        (!entries.is_empty()).then(|| self.scope(entries))
    }
}
