//! The write guard: refuses a call that could save one of squeeze's stand-ins into a file.
//!
//! A stand-in is a placeholder for a secret, or a marker for omitted text. All the text of a call
//! counts as saved, but for what the rules say is only searched for, shown or made a comment.
//!
//! Command lines are followed through pipes, wrappers, `sh -c` and substitutions. An assignment, a
//! program that no rule knows and a script that does not parse may save anything.
//!
//! The answer depends on what the saved text holds.
//!
//! - The placeholder of a secret that is in the file: refused, unless that very line is in the file
//!   already.
//! - A placeholder or marker that the file already holds: let through.
//! - One that squeeze has shown to a model in the last 30 days, or a marker whose id the store
//!   knows: refused.
//! - Any other text of that form: let through.
//!
//! The unchanged context of an edit counts as saved, because several agents match it loosely and
//! then write the model's version. A call's files are those that its path or its redirections name,
//! or else its words, from the working folder.
//!
//! The hook notes each call that it sees, in the state folder, for at least 30 minutes. If a
//! request brings the result of such a call, the proxy leaves the reply to the hook, so that the
//! model can correct itself. The proxy guards every other reply, such as the first after a new
//! prompt, since a conversation may be resumed without the hook.
//!
//! A call is known by its command line or path, and by one more thing.
//!
//! - Claude Code, OpenCode: its id, if that has at least 16 characters. Shorter ids, such as
//!   `call_0`, recur in other conversations.
//! - Codex: its session's id, which the request has as `prompt_cache_key`.
//! - Gemini CLI: the working folder, as the event has no id.

mod files;
mod json;
mod objection;
mod written;

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use squeeze_engine::{Marker, Store, marked_ids};
use squeeze_ruleset::RuleSet;
use squeeze_state::Notes;

pub use files::read_text;
pub use json::{parse_json, replace_lone_surrogates};
pub use objection::Objection;

use crate::Call;
use crate::escapes::unescaped;
use crate::notes::issued_among;
use files::Files;
use written::Written;

/// What the guard knows of the place where a call would run.
pub struct Guard<'a> {
    /// The rules, which tell what tools and programs do with their text.
    pub rules: &'a RuleSet,
    /// Whether secrets are masked, so that a file's secret is shown as a placeholder.
    pub masks: bool,
    /// The store, which knows the ids in squeeze's own markers.
    pub store: &'a dyn Store,
    /// The notes of what squeeze has shown, if there is a state folder.
    pub notes: Option<&'a dyn Notes>,
    /// Stand-ins that squeeze has issued, whatever the notes say.
    pub issued: &'a [String],
    /// The folder that relative paths start from. Without it, their files count as empty.
    pub folder: Option<&'a Path>,
    /// Whether the call would run on this machine. If not, all its files count as empty.
    pub is_local: bool,
}

impl Guard<'_> {
    /// Why `call`, which was read from `input`, must not run, if so.
    pub fn check(&self, call: &Call, input: &Value) -> Option<Objection> {
        self.judge(&Written::by_call(self.rules, call, input))
    }

    /// The same for a fenced block in a model's text, which comes after the line `heading`.
    pub fn check_block(&self, heading: &str, block: &str) -> Option<Objection> {
        self.judge(&Written::by_block(heading, block))
    }

    fn judge(&self, written: &Written) -> Option<Objection> {
        let texts: Vec<_> = written.texts.iter().map(|text| unescaped(text)).collect();
        let lines = texts.iter().flat_map(|text| text.lines());
        let found: Vec<_> = lines
            .flat_map(|line| {
                let distinct = BTreeSet::from_iter(Marker::stand_ins(line));
                distinct.into_iter().map(move |stand_in| (stand_in, line))
            })
            .collect();
        if found.is_empty() {
            return None;
        }
        let names = if self.is_local { written.names() } else { Vec::new() };
        let files = Files::read(&names, self.folder, self.masks.then_some(self.rules));
        let candidates: Vec<_> = found.iter().map(|(stand_in, _)| *stand_in).collect();
        let mut issued =
            self.notes.map(|notes| issued_among(notes, &candidates)).unwrap_or_default();
        issued.extend(self.issued.iter().map(String::as_str));
        found.into_iter().find_map(|(stand_in, line)| {
            if let Some(file) = files.hidden.get(stand_in) {
                // A file may hold both the placeholder and a secret that is shown as it.
                let unmarked = line.strip_prefix(['+', '-']).unwrap_or(line);
                let is_kept = [line, unmarked].iter().any(|line| files.lines.contains(line.trim()));
                return (!is_kept).then(|| Objection::new(stand_in, Some(file)));
            }
            let is_own =
                issued.contains(stand_in) || marked_ids(stand_in).any(|id| self.store.has(&id));
            let file = written.targets.first().or(files.first.as_ref());
            (is_own && !files.held.contains(stand_in))
                .then(|| Objection::new(stand_in, file.map(String::as_str)))
        })
    }
}
