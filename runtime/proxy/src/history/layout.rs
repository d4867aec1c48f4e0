//! Sending a result in fewer tokens with nothing lost, so that it needs no marker.
//!
//! Only the proxy can do this, since an agent adds its numbers and wrappers after the hooks have run.

use squeeze_engine::{Fidelity, Treatment};
use squeeze_ruleset::Numbering;
use squeeze_shrinker::{Action, Outcome, ShrunkText};

use super::decision::{Block, Decision};
use super::numbers::{Numbered, thin};
use super::turn::Turn;
use super::wrappers::{idle_fields, size_of_fields, without_echo};

/// What can go from one block of a result.
#[derive(Default)]
pub(super) struct Layout<'a> {
    idle_fields: Vec<String>,
    /// How its call numbers lines. Any other number is the file's own.
    numberings: Vec<Numbering>,
    /// Whether the tool numbers lines whatever the model wants.
    has_unasked_numbers: bool,
    /// The file that its call edits.
    edited: Option<&'a str>,
}

impl<'a> Layout<'a> {
    pub fn of(turn: &Turn<'_>, block: &'a Block<'_>, result: &ShrunkText) -> Self {
        let Block { call, text, .. } = block;
        let options = turn.shrinker().options(call, &turn.reader(0), &[]);
        if options.treatment == Treatment::OnlyMask
            || options.fidelity == Fidelity::Lossless
            || matches!(result.shrunk.outcome, Outcome::Skipped | Outcome::Failed)
        {
            return Self::default();
        }
        let idle_fields = idle_fields(text, turn.body);
        // A tool's error may quote the model's own text.
        let is_refusal = text.is_error && text.exit_code.is_none();
        if is_refusal || !matches!(result.shrunk.outcome, Outcome::Shrunk | Outcome::Whole) {
            return Self { idle_fields, ..Self::default() };
        }
        let has_numbers = || result.text.lines().any(|line| Numbered::of(line).is_some());
        let command = call.command.as_ref().filter(|_| has_numbers());
        let by_command = command.into_iter().flat_map(|line| line.numberings(&turn.profile.rules));
        Self {
            idle_fields,
            numberings: call.numbers.into_iter().chain(by_command).collect(),
            has_unasked_numbers: call.numbers.is_some_and(|numbers| numbers != Numbering::Hits),
            edited: call.path.as_deref().filter(|_| call.action == Some(Action::Edit)),
        }
    }

    pub fn has_unasked_numbers(&self) -> bool {
        self.has_unasked_numbers
    }

    /// Lays out the block's text, in any of its forms.
    pub fn of_text(&self, text: &str) -> String {
        let unechoed = self.edited.and_then(|path| without_echo(text, path));
        let text = unechoed.as_deref().unwrap_or(text);
        if self.numberings.is_empty() { text.to_owned() } else { thin(text, &self.numberings) }
    }

    /// Makes `decision` send `result` laid out, and account for that.
    pub fn apply(&self, result: &ShrunkText, decision: &mut Decision) {
        let text = Some(self.of_text(&result.text)).filter(|text| *text != result.text);
        if let Some(event) = &mut decision.event {
            let fields = size_of_fields(&self.idle_fields);
            event.saving.before.bytes += fields.bytes;
            event.saving.before.tokens += fields.tokens;
            if let Some(text) = &text {
                (event.outcome, event.saving.after) = (Outcome::Shrunk, decision.sizes.of(text));
            }
        }
        decision.entry.text = text.or(decision.entry.text.take());
        decision.entry.dropped_fields.clone_from(&self.idle_fields);
    }
}
