//! What the settings mean for the engine, the same at every entry point.

use squeeze_engine::{Command, Limits, Masking, Options, Treatment};

use crate::Settings;

impl Settings {
    /// Completes what the caller knows of an output (its command, kind, query) with the settings.
    pub fn options(&self, about: Options) -> Options {
        let is_off =
            self.disabled.value || about.command.as_deref().is_some_and(Command::asks_to_skip);
        Options {
            budget: self.budget.value,
            fidelity: self.fidelity.value,
            masking: if self.redact.value { Masking::Apply } else { Masking::Off },
            treatment: if is_off { Treatment::OnlyMask } else { Treatment::Shrink },
            min_size: self.min_size.value.0,
            ..about
        }
    }

    /// Whether `skip_tools` or `only_tools` spares the results of an agent's tool.
    pub fn skips_tool(&self, name: &str) -> bool {
        let only = &self.only_tools.value;
        self.skip_tools.value.contains(name) || !(only.0.is_empty() || only.contains(name))
    }

    /// How much a store holds, and for how long.
    pub fn store_limits(&self) -> Limits {
        Limits { size: self.store_size.value.0, age: self.store_age.value }
    }
}
