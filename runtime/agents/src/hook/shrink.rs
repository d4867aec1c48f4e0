//! Shrinking and masking a finished result.

use serde_json::Value;
use squeeze_engine::{Route, SMALL, Treatment};
use squeeze_model::Model;
use squeeze_settings::home;
use squeeze_shrinker::{Action, Cap, Outcome, Reader, Shrinker, ShrunkText, Unit};
use squeeze_state::{Event as Saving, ShellCap, Size, Source};

use super::call::HookedCall;
use super::register::quote;
use super::shape;
use super::status::StatusLine;
use crate::profile::{AfterCall, WindowsShell};
use crate::terminal::say;

/// A text in a response.
struct Block {
    pointer: String,
    /// The text, without `status`.
    came: String,
    status: StatusLine,
    /// The output that the agent has saved, of which it kept only this text.
    saved: Option<String>,
}

impl HookedCall {
    /// `response` with its texts shrunk and every string masked; `None` if nothing changes.
    pub(super) fn shrink(&self, shapes: &AfterCall, response: Value) -> Option<Value> {
        let mut response = shape::decoded(shapes, response);
        let tool = self.tool.tool.as_str();
        let pointers = shape::texts(shapes, tool, &response);
        let saved: Vec<_> =
            pointers.iter().map(|at| shape::saved_output(shapes, tool, &response, at)).collect();
        let is_cut = shape::says_it_is_cut(shapes, &response) || saved.iter().any(Option::is_some);
        let blocks = pointers.into_iter().zip(saved).filter_map(|(pointer, saved)| {
            let text = response.pointer_mut(&pointer)?.take();
            let Value::String(mut came) = text else { return None };
            let status = StatusLine::take(shapes, &mut came);
            Some(Block { pointer, came, status, saved })
        });
        let blocks: Vec<_> = blocks.collect();
        let exit_code = shape::exit_code(shapes, &response)
            .or_else(|| blocks.iter().find_map(|block| block.status.exit_code));

        let is_small = !is_cut && blocks.iter().all(|block| block.came.len() <= SMALL);
        let model = (!is_small).then(|| self.model()).flatten();
        let picker = model.as_ref().map(|model| model.picker(None));
        let shrinker = Shrinker {
            notes: self.notes.as_deref(),
            picker: picker.as_ref().map(|picker| picker as _),
            ..Shrinker::new(&self.settings, &self.rules, &self.store)
        };
        let taken: usize = blocks.iter().map(|block| block.status.len()).sum();
        let limit = self.agent.shell_cap().map(|(_, cap)| cap.of_success.saturating_sub(taken));
        let reader = Reader {
            route: Some(if is_small { Route::OnPath } else { route(self.hooks.windows_shell) }),
            cap: limit.map(|limit| Cap { unit: Unit::Bytes, of_success: limit, of_failure: limit }),
            ..Reader::default()
        };
        let call = squeeze_shrinker::Call { exit_code, ..self.tool.clone() };
        let texts =
            blocks.iter().map(|block| (&call, block.saved.as_deref().unwrap_or(&block.came)));
        let results = shrinker.shrink_blocks(&reader, &texts.collect::<Vec<_>>());

        let mut has_changed = false;
        shape::each_plain_string(&mut response, &mut |text| {
            let masked = shrinker.mask(text);
            if masked != *text {
                shrinker.tell_guard(&call, text, &masked).unwrap_or_else(complain);
                (*text, has_changed) = (masked, true);
            }
        });
        let mut savings = Vec::new();
        for (block, mut result) in blocks.iter().zip(results) {
            // An output that does not come under the cap stays cut, as the agent has cut it.
            let is_whole =
                block.saved.is_some() && limit.is_none_or(|limit| result.text.len() <= limit);
            if is_whole {
                shape::forget_saved_output(shapes, &mut response);
            } else if is_cut {
                let call =
                    squeeze_shrinker::Call { treatment: Treatment::OnlyMask, ..call.clone() };
                result = shrinker.shrink_text(&call, &reader, &block.came);
            }
            result.shrunk.problems.drain(..).for_each(complain);
            savings.extend(self.saving(shapes, &block.came, &result, is_cut, is_whole));
            has_changed |= is_whole || result.text != block.came;
            *response.pointer_mut(&block.pointer)? = block.status.around(result.text).into();
        }
        if let Some(journal) = self.settings.journal() {
            journal.record(&savings);
        }
        has_changed.then_some(response)
    }

    fn model(&self) -> Option<Model> {
        Model::new(&self.settings, home::state().as_deref()).unwrap_or_else(|error| {
            complain(format!("the rules alone choose the lines: {error:#}"));
            None
        })
    }

    /// The account of a text, unless squeeze has given one where it made the text.
    fn saving(
        &self,
        shapes: &AfterCall,
        came: &str,
        result: &ShrunkText,
        is_cut: bool,
        is_whole: bool,
    ) -> Option<Saving> {
        let ShrunkText { text, shrunk, .. } = result;
        if !self.settings.stats.value
            || matches!(shrunk.outcome, Outcome::Expanded | Outcome::AlreadyShrunk)
        {
            return None;
        }
        let cap = self.agent.shell_cap().map(|(_, cap)| cap);
        // An agent may make a preview after the hook, or cut an MCP tool's result then.
        let sent_of = |text: &str, size: Size, is_cut: bool| {
            let is_long = shapes.previews_over.is_some_and(|most| text.len() > most)
                && self.tool.action != Some(Action::Read);
            let is_capped =
                shapes.caps_other_tools && matches!(self.tool.action, None | Some(Action::Other));
            let bytes = match cap {
                Some(ShellCap { preview: Some(preview), .. }) if is_cut || is_long => preview,
                Some(cap) if is_capped => cap.sends(size, false),
                _ => size.bytes,
            };
            let kept = text.as_bytes().get(..bytes as usize).filter(|_| bytes < size.bytes);
            kept.map_or(size, Size::of)
        };
        let saving = shrunk.event(Source::Hook, &self.tool, &self.rules);
        let before = if is_whole { Size::of(came.as_bytes()) } else { saving.before };
        let (before, after) =
            (sent_of(came, before, is_cut), sent_of(text, saving.after, is_cut && !is_whole));
        Some(
            Saving { agent: Some(self.agent.name().to_owned()), before, after, ..saving }
                .in_project(self.folder.as_deref()),
        )
    }
}

fn complain(problem: String) {
    say(format_args!("squeeze: {problem}"));
}

/// The agent's shell has the hook's `PATH`. If squeeze is not on it, markers say where it is.
pub(super) fn route(shell: WindowsShell) -> Route {
    let Some(own) = which::which("squeeze").err().and_then(|_| std::env::current_exe().ok()) else {
        return Route::OnPath;
    };
    Route::Shell(quote(&own.to_string_lossy(), cfg!(windows).then_some(shell)))
}
