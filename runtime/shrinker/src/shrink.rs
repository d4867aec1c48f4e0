//! The way of one result.

use std::io::{Read, Write};

use squeeze_engine::{
    DEFAULT_BUDGET, Engine, Error, Masked, Options, Picker, Reranker, SMALL, Store, Treatment,
    decode,
};
use squeeze_ruleset::RuleSet;
use squeeze_settings::Settings;
use squeeze_state::{Meter, Notes};

use crate::earlier::{shrink_around, shrunk_before};
use crate::refit::{Held, refit};
use crate::{Action, Call, Outcome, Reader, Shrunk, Stream};

/// The settings, rules and state that apply to a result.
#[derive(Clone, Copy)]
pub struct Shrinker<'a> {
    /// The settings in force.
    pub settings: &'a Settings,
    /// The rules in force.
    pub rules: &'a RuleSet,
    /// Where originals go.
    pub store: &'a dyn Store,
    /// Where the write guard learns what a model has been shown.
    pub notes: Option<&'a dyn Notes>,
    /// The model fallback.
    pub picker: Option<&'a dyn Picker>,
    /// The local encoder.
    pub reranker: Option<&'a dyn Reranker>,
}

impl<'a> Shrinker<'a> {
    /// One with no notes and no model.
    pub fn new(settings: &'a Settings, rules: &'a RuleSet, store: &'a dyn Store) -> Self {
        Self { settings, rules, store, notes: None, picker: None, reranker: None }
    }

    /// Masks and shrinks the output of `call` for `reader`.
    ///
    /// Nothing but the masker reads `input`, so no later step can show or store a secret. If the
    /// engine or the store fails, the whole masked output is written.
    ///
    /// # Errors
    ///
    /// If `input`, `out` or a stored original cannot be used, or the budget is too small.
    pub fn shrink(
        &self,
        call: &Call,
        reader: &Reader,
        input: &mut dyn Stream,
        out: &mut dyn Write,
    ) -> Result<Shrunk, Error> {
        let (mut came, mut masked) = (Meter::default(), Vec::new());
        let mut rest = self.masker(came.on(&mut *input));
        // An agent's result is in memory already, and any part of it may hold a marker.
        if !call.is_direct {
            rest.read_to_end(&mut masked).map_err(Error::Read)?;
        }

        let options = self.options(call, reader, &masked);
        let earlier = shrunk_before(&masked, self.store);
        let mut spared = self.spared(call, &options, &masked, !earlier.is_empty());
        let engine = Engine::new(self.rules, self.store)
            .with_command(call.command.as_ref())
            .with_picker(self.picker.filter(|_| reader.route.is_some()))
            .with_reranker(self.reranker);
        let mut result = Held::new(out, reader.cap.is_some());
        let mut report = match spared {
            Some(Outcome::AlreadyShrunk) => {
                spared = Some(shrink_around(engine, &options, &masked, &earlier, &mut result)?);
                None
            }
            Some(_) => result.write_all(&masked).map(|()| None).map_err(Error::Write)?,
            None => {
                Some(engine.apply(masked.as_slice().chain(&mut rest), &mut result, &options)?)
            }
        };
        drop(rest);

        if let (Some(cap), Some(text), Some(report)) = (reader.cap, result.text(), &mut report) {
            let mut ending = input.ending().map_err(Error::Read)?;
            if !call.is_direct && call.exit_code.is_some_and(|code| code != 0) {
                (ending.has_failed, ending.exit_code) = (true, call.exit_code);
            }
            refit(engine, self.store, options, cap, ending, text, report);
        }
        let sent = result.release().map_err(Error::Write)?;
        Ok(Shrunk::new(spared, report, came, sent, masked))
    }

    /// With masking off the input is not even decoded, so that it comes back byte for byte.
    fn masker(&self, input: impl Read + Send + 'a) -> Box<dyn Read + Send + 'a> {
        match self.settings.redact.value {
            true => Box::new(Masked::new(self.rules, decode(input))),
            false => Box::new(input),
        }
    }

    /// Why an agent's result need not go to the engine as one output, if so.
    fn spared(
        &self,
        call: &Call,
        options: &Options,
        masked: &[u8],
        has_own_marker: bool,
    ) -> Option<Outcome> {
        // A byte is a token at most, so the engine would pass it, after reading it for its kind.
        let small = SMALL.min(options.log_budget.unwrap_or(DEFAULT_BUDGET));
        if call.is_direct {
            None
        } else if call.action == Some(Action::Expand) {
            Some(Outcome::Expanded)
        } else if has_own_marker {
            Some(Outcome::AlreadyShrunk)
        } else if options.treatment == Treatment::OnlyMask || masked.len() < options.min_size {
            Some(Outcome::Skipped)
        } else {
            (masked.len() <= small).then_some(Outcome::Whole)
        }
    }
}
