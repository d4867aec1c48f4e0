//! The engine as `apply`, `run` and the MCP tool `compact` use it: with the user's model and encoder.

use std::env;
use std::io::{Read, Write};

use anyhow::{Context, Result};
use squeeze_encoder::Encoder;
use squeeze_engine::{DiskStore, Engine, Options, Report, count_tokens};
use squeeze_model::{Model, ModelPicker};
use squeeze_ruleset::RuleSet;
use squeeze_settings::{EncoderName, Origin, Settings, home};
use squeeze_stats::{Agent, Event, Journal, Meter, Source};

use crate::say;

/// Everything that shrinking needs, loaded and checked.
pub struct Shrinker {
    pub rules: RuleSet,
    pub store: DiskStore,
    pub options: Options,
    model: Option<Model>,
    encoder: Option<Encoder>,
    journal: Journal,
}

/// What became of one output.
pub struct Shrunk {
    pub report: Report,
    came: Meter,
    pub sent: Meter,
}

impl Shrinker {
    pub fn new(settings: &Settings, rules: RuleSet, options: Options) -> Result<Self> {
        Ok(Self {
            rules,
            store: settings.store(),
            model: Model::new(settings, home::state().as_deref())?,
            encoder: encoder(settings, &options)?,
            options,
            journal: Journal::new(settings),
        })
    }

    /// The questions that go through one picker share `model_timeout`.
    pub fn picker(&self) -> Option<ModelPicker<'_>> {
        self.model.as_ref().map(|it| it.picker(None))
    }

    pub fn engine<'a>(&'a self, picker: Option<&'a ModelPicker<'_>>) -> Engine<'a> {
        Engine::new(&self.rules, &self.store)
            .with_reranker(self.encoder.as_ref().map(|it| it as _))
            .with_picker(picker.map(|it| it as _))
    }

    pub fn shrink(&self, input: impl Read + Send, out: &mut dyn Write) -> Result<Shrunk> {
        let (mut came, mut sent) = (Meter::default(), Meter::default());
        let report = self.print(came.on(input), &mut sent.on(out))?;
        Ok(Shrunk { report, came, sent })
    }

    /// Records a result that has been printed, under the cap of the agent that runs this process.
    pub fn record(&self, shrunk: Shrunk, source: Source, has_failed: bool) {
        if self.journal.is_on() {
            let event = Event::result(source, shrunk.came.size(), shrunk.sent.size())
                .with_report(&shrunk.report)
                .with_command(&self.rules, self.options.command.as_deref())
                .capped(Agent::of_environment(), has_failed);
            self.journal.record(&[event.in_project(env::current_dir().ok().as_deref())]);
        }
    }

    fn print(&self, input: impl Read + Send, out: &mut dyn Write) -> Result<Report> {
        let (options, picker, mut text) = (&self.options, self.picker(), Vec::new());
        let shrunk: &mut dyn Write = if options.count_input { &mut text } else { out };
        let report = self.engine(picker.as_ref()).apply(input, shrunk, options)?;
        if let Some(cause) = picker.as_ref().and_then(|it| it.failure()) {
            say(format_args!("squeeze: the rules alone chose the lines: {cause}"));
        } else if picker.is_some() && options.no_redact {
            say("squeeze: the model is not asked while secrets are not masked");
        }
        if let Some(cause) = &report.store_error {
            say(format_args!("squeeze: nothing was left out: cannot store the original: {cause}"));
        }
        if let Some(tokens_in) = report.tokens_in {
            let json = serde_json::json!({
                "text": String::from_utf8_lossy(&text),
                "id": report.id,
                "kind": report.kind,
                "rules": report.rules,
                "tokens_in": tokens_in.tokens,
                "tokens_in_estimated": tokens_in.is_estimate,
                "tokens_out": count_tokens(&text),
            });
            writeln!(out, "{json}")?;
        }
        Ok(report)
    }
}

/// The user's encoder, if a call with `options` has a use for it.
///
/// One that a flag names is loaded even with no query, which fetches and checks it.
fn encoder(settings: &Settings, options: &Options) -> Result<Option<Encoder>> {
    let (name, origin) = (&settings.encoder.value, &settings.encoder.origin);
    let has_query = options.query.as_ref().is_some_and(|it| !it.trim().is_empty());
    if *name == EncoderName::None || !(has_query || matches!(origin, Origin::Flag(_))) {
        return Ok(None);
    }
    if options.no_redact {
        say("squeeze: the encoder is not asked while secrets are not masked");
        return Ok(None);
    }
    Encoder::open(name, |news| say(format_args!("squeeze: {news}")))
        .with_context(|| origin.to_string())
}
