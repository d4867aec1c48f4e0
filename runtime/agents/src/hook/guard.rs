//! The hook before a call, which asks the write guard.

use squeeze_shrinker::guard::Guard;

use super::call::HookedCall;
use crate::terminal::say;

impl HookedCall {
    /// Why the call must not go ahead, if so.
    pub(super) fn guard(&self) -> Option<String> {
        self.note();
        let guard = Guard {
            is_local: true,
            rules: &self.rules,
            masks: self.settings.redact.value,
            store: &self.store,
            notes: self.notes.as_deref(),
            issued: &[],
            folder: self.folder.as_deref(),
        };
        Some(guard.check(&self.tool, &self.event.tool_input)?.for_model())
    }

    /// Without this note the proxy guards the next reply, as it does where there is no hook.
    fn note(&self) {
        let witness = self.event.witness(self.hooks.witness, self.folder.as_deref());
        if let Some((notes, witness)) = self.notes.as_deref().zip(witness)
            && let Err(error) = witness.note_guarded(notes, &self.tool)
        {
            say(format_args!("squeeze: cannot note this call for the proxy: {error}"));
        }
    }
}
