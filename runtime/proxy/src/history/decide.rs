//! Deciding how a new result is sent.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use squeeze_engine::{
    Budget, DEFAULT_BUDGET, Engine, Fidelity, MemoryStore, Options, Report, Store, count_tokens,
    mask, unknown_program,
};
use squeeze_stats::expanded_id;

use super::entry::{Entry, Original};
use super::turn::Turn;
use super::{Event, Outcome};
use crate::format::{Call, Text};
use crate::notes::Witness;
use crate::tools::{Action, ToolUse, has_own_marker};

/// From this percentage of the context on, a result gets this percentage of its budget.
const PRESSURES: [(usize, usize); 4] = [(90, 25), (75, 50), (50, 75), (0, 100)];
/// Bytes per ten tokens, for an estimate that need not read the conversation.
const BYTES_PER_TEN_TOKENS: usize = 35;

/// How a text is sent, and the account of that.
pub(super) struct Decision {
    pub entry: Entry,
    pub event: Event,
}

/// A text, ready for the engine.
pub(super) struct Subject {
    pub call: ToolUse,
    /// The text as it came.
    pub came: String,
    /// The text, masked unless the user turned that off. Only this may be stored.
    pub masked: String,
    /// Whether it is a file read with a secret, which may be neither masked nor stored.
    pub must_go_as_it_came: bool,
    /// The options for `masked`.
    pub options: Options,
}

impl Subject {
    /// Why it may not be shrunk at all, if so.
    pub fn spared(&self, store: &dyn Store) -> Option<Outcome> {
        if self.call.action == Some(Action::Expand) {
            Some(Outcome::Expanded)
        } else if self.masked.len() < self.options.min_size {
            Some(Outcome::Skipped)
        } else if self.must_go_as_it_came {
            Some(Outcome::Whole)
        } else {
            has_own_marker(&self.masked, store).then_some(Outcome::AlreadyShrunk)
        }
    }

    /// The decision to leave nothing out.
    pub fn whole(&self, outcome: Outcome) -> Decision {
        let is_masked = !self.must_go_as_it_came && self.masked != self.came;
        let tokens_in = count_tokens(self.came.as_bytes());
        let event = Event {
            tool: self.call.tool.clone(),
            outcome,
            kind: None,
            rules: Vec::new(),
            program: None,
            id: None,
            tokens_in,
            tokens_out: if is_masked { count_tokens(self.masked.as_bytes()) } else { tokens_in },
            bytes_in: self.came.trim_ascii_end().len(),
            bytes_out: if is_masked { &self.masked } else { &self.came }.trim_ascii_end().len(),
            is_masked,
            dry_key: None,
        };
        let entry = Entry { text: is_masked.then(|| self.masked.clone()), ..Entry::default() };
        Decision { entry, event }
    }

    /// The decision to send what the engine made of it.
    pub fn shrunk(&self, text: String, report: Report) -> Decision {
        let Decision { mut entry, mut event } = self.whole(Outcome::Whole);
        (event.kind, event.rules) = (Some(report.kind), report.rules);
        if text != self.masked {
            (event.outcome, event.tokens_out) = (Outcome::Shrunk, count_tokens(text.as_bytes()));
            event.bytes_out = text.trim_ascii_end().len();
            event.id.clone_from(&report.id);
            entry.original = report.id.map(|id| Original::new(id, &self.came, &self.masked));
            entry.text = Some(text);
        }
        Decision { entry, event }
    }
}

impl Turn<'_> {
    /// `is_lost` says that an earlier decision is lost, and so is whether a read had a guard then.
    pub fn decide(&mut self, text: &Text, is_lost: bool) -> Decision {
        let mut subject = self.subject(text);
        subject.must_go_as_it_came &= !is_lost;
        let mut decision = match subject.spared(&self.profile.store) {
            Some(outcome) => subject.whole(outcome),
            None => {
                self.fit_options(&mut subject.options);
                self.shrink_new(text, &subject).unwrap_or_else(|cause| {
                    self.complain(format!("a result goes whole: {cause}"));
                    subject.whole(Outcome::Failed)
                })
            }
        };
        self.tell_guard(&subject, &decision.entry);
        let event = &mut decision.event;
        if event.outcome == Outcome::Expanded {
            event.id = text.call.as_ref().and_then(|it| expanded_id(&it.input));
        } else if event.kind.is_some() && event.rules.is_empty() {
            let command = subject.call.command.as_deref();
            event.program = command.and_then(|it| unknown_program(&self.profile.rules, it));
        }
        decision
    }

    /// A result that is old at first sight is only masked. This provider may not have seen it.
    pub fn decide_old(&mut self, text: &Text) -> Decision {
        let subject = self.subject(text);
        let decision = subject.whole(Outcome::Whole);
        self.tell_guard(&subject, &decision.entry);
        decision
    }

    fn tell_guard(&mut self, subject: &Subject, entry: &Entry) {
        if let Err(error) = self.note_issued(subject, entry) {
            self.complain(format!("cannot tell the write guard what was shown: {error}"));
        }
    }

    /// Tells the write guard which placeholders and markers the model is shown.
    pub fn note_issued(&self, subject: &Subject, entry: &Entry) -> io::Result<()> {
        let plain = entry.text.as_ref().unwrap_or(&subject.came);
        let sent = entry.pointed.iter().map(|it| &it.text).chain([plain]);
        sent.filter(|_| !self.context.dry_run)
            .try_for_each(|it| self.profile.notes.note_issued(&subject.call, &subject.came, it))
    }

    fn is_guarded_read(&self, text: &Text, call: &ToolUse) -> bool {
        let witnesses = [
            text.call.as_ref().map(|it| Witness::Call(&it.id)),
            self.request.session.as_deref().map(Witness::Session),
            Some(Witness::Input),
        ];
        call.action == Some(Action::Read)
            && self.profile.notes.is_guarded(witnesses.into_iter().flatten(), call)
    }

    pub fn only_masked(&self, text: &Text) -> Decision {
        self.subject(text).whole(Outcome::Failed)
    }

    pub fn tool_use(&self, text: &Text) -> ToolUse {
        let read = |it: &Call| ToolUse::of(&self.profile.rules, &it.tool, &it.input);
        text.call.as_ref().map(read).unwrap_or_default()
    }

    pub fn subject(&self, text: &Text) -> Subject {
        let (settings, call) = (&self.profile.settings, self.tool_use(text));
        let options = call.options(settings, self.is_guarded_read(text, &call));
        let came = text.decode(self.body);
        let masked =
            if settings.redact.value { mask(&self.profile.rules, &came) } else { came.clone() };
        Subject {
            must_go_as_it_came: options.no_redact && masked != came,
            options: Options {
                exit_code: text.exit_code.or(text.is_error.then_some(1)),
                route: self.route().cloned().unwrap_or_default(),
                no_redact: true,
                is_masked: settings.redact.value,
                ..options
            },
            call,
            came,
            masked,
        }
    }

    /// Runs the engine. An error holds none of the text.
    pub fn apply(
        &self,
        subject: &Subject,
        store: &dyn Store,
        may_pick: bool,
    ) -> Result<Decision, String> {
        let picker = self.context.picker.filter(|_| may_pick);
        let engine = Engine::new(&self.profile.rules, store).with_picker(picker);
        let apply = AssertUnwindSafe(|| engine.apply_to_text(&subject.masked, &subject.options));
        let applied = catch_unwind(apply).map_err(|_| "the engine failed")?;
        let (text, report) = applied.map_err(|it| it.to_string())?;
        match &report.store_error {
            Some(cause) => Err(format!("cannot store the original: {cause}")),
            None => Ok(subject.shrunk(text, report)),
        }
    }

    fn shrink_new(&self, text: &Text, subject: &Subject) -> Result<Decision, String> {
        let scratch = MemoryStore::new(usize::MAX);
        let store: &dyn Store = if self.context.dry_run { &scratch } else { &self.profile.store };
        let mut decision =
            self.apply(subject, store, self.can_expand() && !self.context.dry_run)?;
        self.point_backward(text, subject, store, &mut decision);
        Ok(decision)
    }

    /// Sets how much may go, by whether the model can get it back and how full its context is.
    fn fit_options(&self, options: &mut Options) {
        if !self.can_expand() {
            options.budget = Budget::Unlimited;
            if options.fidelity == Fidelity::Aggressive {
                options.fidelity = Fidelity::Balanced;
            }
        }
        let tokens = self.size_so_far * 10 / BYTES_PER_TEN_TOKENS;
        let full = (tokens * 100).checked_div(self.profile.settings.context_window.value);
        let share = PRESSURES.iter().find(|it| full.unwrap_or(0) >= it.0).map_or(100, |it| it.1);
        let budget = options.log_budget.unwrap_or(DEFAULT_BUDGET);
        options.log_budget = Some(budget.saturating_mul(share) / 100);
    }
}
