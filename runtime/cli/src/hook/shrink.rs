//! Shrinking and masking a finished result.

use serde_json::Value;
use squeeze_engine::{
    Budget, DEFAULT_BUDGET, Engine, Kind, Options, Report, Route, SMALL, count_tokens, mask,
    unknown_program,
};
use squeeze_model::Model;
use squeeze_proxy::tools::{Action, has_own_marker};
use squeeze_settings::home;
use squeeze_stats::{Agent, Event as Saving, Journal, Size, Source};

use super::{Call, Client, shape};
use crate::say;

/// How often the budget is lowered for a result that is still over the agent's cap.
const MAX_REFITS: usize = 4;

/// What became of one text.
struct Shrunk {
    text: String,
    /// `None` if the text was only masked.
    report: Option<Report>,
}

impl Call {
    /// `response` with its texts shrunk and masked; `None` if none of them changes.
    pub(super) fn shrink(&self, mut response: Value) -> Option<Value> {
        let (client, tool) = (self.client, self.tool.tool.as_str());
        let options = self.options(&response);
        let (mut has_changed, mut savings) = (false, Vec::new());
        for pointer in shape::texts(client, tool, &response) {
            let saved = shape::saved_output(client, tool, &response, &pointer);
            let came = response.pointer(&pointer)?.as_str()?;
            // An output that does not come under the cap stays cut, as the agent has cut it.
            let whole = saved.as_deref().map(|it| self.shrink_text(it, &options));
            let whole = whole.filter(|it| it.text.len() <= shape::cap(client));
            let is_whole = whole.is_some();
            let is_cut = !response["persistedOutputPath"].is_null() || saved.is_some();
            let shrunk = whole.unwrap_or_else(|| match is_cut {
                true => {
                    self.shrink_text(came, &Options { min_size: usize::MAX, ..options.clone() })
                }
                false => self.shrink_text(came, &options),
            });
            self.note_issued(saved.as_deref().unwrap_or(came), &shrunk.text);
            savings.extend(self.saving(came, &shrunk, is_cut, is_whole));
            if is_whole || shrunk.text != came {
                *response.pointer_mut(&pointer)? = shrunk.text.into();
                has_changed = true;
            }
            if is_whole {
                shape::forget_saved_output(&mut response);
            }
        }
        Journal::new(&self.settings).record(&savings);
        has_changed.then_some(response)
    }

    fn options(&self, response: &Value) -> Options {
        let is_guarded = self.tool.action == Some(Action::Read)
            && self
                .notes
                .as_ref()
                .is_some_and(|notes| notes.is_guarded(self.event.witness(self.client), &self.tool));
        Options {
            exit_code: shape::exit_code(self.client, response),
            ..self.tool.options(&self.settings, is_guarded)
        }
    }

    /// At worst the text goes whole, masked.
    fn shrink_text(&self, came: &str, options: &Options) -> Shrunk {
        let redacts = self.settings.redact.value;
        let masked = if redacts { mask(&self.rules, came) } else { came.to_owned() };
        // A read without a guard may not be masked, and so its secret may not be stored.
        if options.no_redact && masked != came {
            return Shrunk { text: came.to_owned(), report: None };
        }
        // A byte is a token at most, so the engine would pass it, after reading it for its kind.
        let is_small = masked.len() <= SMALL.min(options.log_budget.unwrap_or(DEFAULT_BUDGET));
        if is_small || masked.len() < options.min_size || has_own_marker(&masked, &self.store) {
            return Shrunk { text: masked, report: None };
        }
        let options = Options {
            no_redact: true,
            is_masked: redacts,
            route: route(self.client),
            ..options.clone()
        };
        self.fit(&masked, options).unwrap_or_else(|error| {
            say(format_args!("squeeze: nothing was left out: {error:#}"));
            Shrunk { text: masked, report: None }
        })
    }

    /// Runs the engine, with a lower budget if the agent would cut what the usual one leaves.
    fn fit(&self, masked: &str, mut options: Options) -> anyhow::Result<Shrunk> {
        let model = Model::new(&self.settings, home::state().as_deref()).unwrap_or_else(|error| {
            say(format_args!("squeeze: the rules alone choose the lines: {error:#}"));
            None
        });
        let picker = model.as_ref().map(|it| it.picker(None));
        let engine = Engine::new(&self.rules, &self.store);
        let engine = engine.with_picker(picker.as_ref().map(|it| it as _));
        let (cap, mut refits) = (shape::cap(self.client), 0);
        loop {
            let (text, mut report) = engine.apply_to_text(masked, &options)?;
            if let Some(cause) = report.store_error.take() {
                anyhow::bail!("cannot store the original: {cause}");
            }
            let has_budget = report.kind <= Kind::Json && options.budget == Budget::ByKind;
            if text.len() <= cap || !has_budget || refits == MAX_REFITS {
                return Ok(Shrunk { text, report: Some(report) });
            }
            let tokens =
                count_tokens(text.as_bytes()).min(options.log_budget.unwrap_or(DEFAULT_BUDGET));
            options.log_budget = Some(tokens * (cap * 9 / 10) / text.len());
            refits += 1;
        }
    }

    fn note_issued(&self, came: &str, sent: &str) {
        if let Some(Err(error)) =
            self.notes.as_ref().map(|it| it.note_issued(&self.tool, came, sent))
        {
            say(format_args!("squeeze: cannot tell the write guard what was shown: {error}"));
        }
    }

    /// The account of a text, unless squeeze has given one where it made the text.
    fn saving(&self, came: &str, shrunk: &Shrunk, is_cut: bool, is_whole: bool) -> Option<Saving> {
        if !self.settings.stats.value
            || self.tool.action == Some(Action::Expand)
            || (shrunk.report.is_none() && has_own_marker(&shrunk.text, &self.store))
        {
            return None;
        }
        let agent = if self.client == Client::Claude { Agent::Claude } else { Agent::Opencode };
        // Claude Code makes its preview after the hook, and OpenCode cuts an MCP tool's result then.
        let sent_of = |text: &str, is_cut: bool| {
            let size = Size::of(text.as_bytes());
            let is_long = text.len() > shape::PREVIEWED && self.tool.action != Some(Action::Read);
            let bytes = match agent {
                Agent::Claude if is_cut || is_long => Agent::CLAUDE_PREVIEW,
                Agent::Opencode if self.tool.action.is_none() => agent.sends(size, false),
                _ => size.bytes,
            };
            if bytes < size.bytes { Size::of(&text.as_bytes()[..bytes as usize]) } else { size }
        };
        let before = sent_of(came, is_cut);
        let is_same = !is_whole && shrunk.text == came;
        let after = if is_same { before } else { sent_of(&shrunk.text, is_cut && !is_whole) };
        let is_unknown = self.tool.action == Some(Action::Shell)
            && shrunk.report.as_ref().is_some_and(|it| it.rules.is_empty());
        let command = self.tool.command.as_ref().filter(|_| is_unknown);
        let saving = Saving {
            agent: Some(agent),
            tool: self.tool.tool.clone(),
            program: command.and_then(|it| unknown_program(&self.rules, it)),
            ..Saving::result(Source::Hook, before, after)
        };
        let saving = saving.in_project(self.folder.as_deref());
        Some(shrunk.report.iter().fold(saving, Saving::with_report))
    }
}

/// The agent's shell has the hook's `PATH`. If squeeze is not on it, markers say where it is.
fn route(client: Client) -> Route {
    let Some(own) = which::which("squeeze").err().and_then(|_| std::env::current_exe().ok()) else {
        return Route::OnPath;
    };
    Route::Shell(client.quote(&own.to_string_lossy(), cfg!(windows)))
}
