//! Checking how a file says that stack traces are read.

use squeeze_ruleset::{Class, Effect, Pattern, Scope, Trace};
use toml::Spanned;

use super::{Tool, meaning};
use crate::syntax::{self, Patterns};

const FIELDS: [&str; 5] = ["path", "line", "function", "called", "folder"];

impl Tool<'_> {
    pub(super) fn trace(&mut self, table: &Spanned<syntax::Trace>) -> Trace {
        let trace = table.get_ref();
        let plain = meaning(Effect::Classify, Class::Frame, None);
        let production = trace.parse.as_ref().map(|parse| self.production(parse));
        let frames =
            self.candidates(&trace.patterns, &Pattern { production, ..plain.clone() }, false);
        // A grammar's other productions may serve other lines, so only templates are held to this.
        if trace.parse.is_none() {
            frames.iter().for_each(|frame| self.refuse_unknown_fields(frame, "frame", &FIELDS));
        }
        let has =
            |name: &str| frames.iter().flat_map(|frame| &frame.fields).any(|field| field == name);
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

    fn optional_scope(&mut self, texts: &Patterns, meaning: &Pattern) -> Option<Scope> {
        let candidates = self.candidates(texts, meaning, false);
        (!candidates.is_empty()).then(|| self.scope(candidates))
    }
}
