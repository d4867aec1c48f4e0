//! The shrinker as `apply`, `run` and the MCP tool `compact` use it: with the user's model and
//! encoder, and with news on standard error.

use std::env;
use std::io::Write;

use anyhow::{Context, Result};
use squeeze_agents::Agent;
use squeeze_agents::terminal::say;
use squeeze_encoder::Encoder;
use squeeze_engine::{Report, count_tokens};
use squeeze_model::Model;
use squeeze_ruleset::RuleSet;
use squeeze_settings::{EncoderName, Origin, Settings, home};
use squeeze_shrinker::{Call, Reader, Shrinker, Shrunk, Stream};
use squeeze_state::{AnyStore, Source};

/// Everything that shrinking one output needs, loaded and checked.
pub struct Direct {
    pub rules: RuleSet,
    pub reader: Reader,
    settings: Settings,
    call: Call,
    store: AnyStore,
    model: Option<Model>,
    encoder: Option<Encoder>,
}

impl Direct {
    pub fn new(settings: Settings, rules: RuleSet, call: Call, reader: Reader) -> Result<Self> {
        let model = Model::new(&settings, home::state().as_deref())?;
        let encoder = encoder(&settings, reader.query.as_deref())?;
        Ok(Self { store: settings.store(), rules, reader, settings, call, model, encoder })
    }

    /// Writes the result, or for a reader who counts the input, JSON about it.
    pub fn shrink(&self, input: &mut dyn Stream, out: &mut dyn Write) -> Result<Shrunk> {
        let picker = self.model.as_ref().map(|model| model.picker(None));
        let shrinker = Shrinker {
            picker: picker.as_ref().map(|picker| picker as _),
            reranker: self.encoder.as_ref().map(|encoder| encoder as _),
            ..Shrinker::new(&self.settings, &self.rules, &self.store)
        };
        let mut text = Vec::new();
        let result: &mut dyn Write = if self.reader.counts_input { &mut text } else { out };
        let mut shrunk = shrinker.shrink(&self.call, &self.reader, input, result)?;

        if let Some(cause) = picker.as_ref().and_then(|picker| picker.failure()) {
            say(format_args!("squeeze: the rules alone chose the lines: {cause}"));
        } else if picker.is_some() && !self.settings.redact.value {
            say("squeeze: the model is not asked while secrets are not masked");
        }
        shrunk.problems.iter().for_each(|problem| say(format_args!("squeeze: {problem}")));
        if let Some(Report { tokens_in: Some(tokens_in), id, kind, rules, failures, .. }) =
            &shrunk.report
        {
            let json = serde_json::json!({
                "text": String::from_utf8_lossy(&text),
                "id": id,
                "kind": kind,
                "rules": rules,
                "failures": failures,
                "tokens_in": tokens_in.tokens,
                "tokens_in_estimated": tokens_in.is_estimate,
                "tokens_out": count_tokens(&text),
            });
            shrunk.sent = Default::default();
            writeln!(shrunk.sent.on(&mut *out), "{json}")?;
        }
        out.flush()?;
        Ok(shrunk)
    }

    /// Records a result that has been printed, under the cap of the agent that runs this process.
    pub fn record(&self, shrunk: &Shrunk, source: Source, has_failed: bool) {
        if let Some(journal) = self.settings.journal() {
            let event = shrunk.event(source, &self.call, &self.rules);
            let event =
                event.capped(Agent::of_environment().and_then(Agent::shell_cap), has_failed);
            journal.record(&[event.in_project(env::current_dir().ok().as_deref())]);
        }
    }
}

/// The user's encoder, if there is a use for it.
///
/// One that a flag names is loaded even with no query, which fetches and checks it.
fn encoder(settings: &Settings, query: Option<&str>) -> Result<Option<Encoder>> {
    let (name, origin) = (&settings.encoder.value, &settings.encoder.origin);
    let has_query = query.is_some_and(|query| !query.trim().is_empty());
    if *name == EncoderName::None || !(has_query || matches!(origin, Origin::Flag(_))) {
        return Ok(None);
    }
    if !settings.redact.value {
        say("squeeze: the encoder is not asked while secrets are not masked");
        return Ok(None);
    }
    Encoder::open(name, |news| say(format_args!("squeeze: {news}")))
        .with_context(|| origin.to_string())
}
