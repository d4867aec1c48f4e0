//! `squeeze apply`.

use std::env;
use std::io::{Read, Write};
use std::mem::ManuallyDrop;

use anyhow::Result;
use clap::ValueEnum;
use squeeze_encoder::Encoder;
use squeeze_engine::{Budget, DiskStore, Engine, Fidelity, Kind, Options, Report, count_tokens};
use squeeze_model::Model;
use squeeze_ruleset::RuleSet;
use squeeze_settings::{EncoderName, Named, Value, home};
use squeeze_stats::{Agent, Event, Journal, Meter, Source};

use crate::input::Input;
use crate::load::{self, RuleOptions};
use crate::say;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo test 2>&1 | squeeze apply
  squeeze apply ci.log --budget 1000
  squeeze apply ci.log --query 'why did the build fail'
  squeeze apply app.log --query 'did it run out of space' --encoder cross-encoder/ms-marco-MiniLM-L6-v2")]
pub struct Apply {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    shrinking: Shrinking,
}

// The options that `apply` and `run` share.
#[derive(clap::Args)]
pub struct Shrinking {
    #[command(flatten)]
    about: AboutOutput,
    /// The most o200k_base tokens to print, or `none` [default: 4000 for logs and JSON]
    #[arg(long, value_name = "N|none", value_parser = Budget::from_text)]
    budget: Option<Budget>,
    /// What you are looking for
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    query: Option<String>,
    /// How much may go without a budget forcing it [default: balanced]
    #[arg(long)]
    fidelity: Option<FidelityName>,
    #[command(flatten)]
    rules: RuleOptions,
    /// Rerank the answers to a query with this local model: OWNER/NAME on the hub, or a folder
    #[arg(long, value_name = "NAME|DIR|none", value_parser = EncoderName::from_flag)]
    encoder: Option<EncoderName>,
    /// Ask this model, at `model_url`, which lines matter: for a query, or where no rule applies
    #[arg(long, value_name = "NAME|none", value_parser = Named::from_text)]
    model: Option<Named>,
    /// Show and store secrets as they are
    #[arg(long)]
    no_redact: bool,
    /// Print {"text", "id", "rules", "tokens_in", "tokens_out"}
    #[arg(long)]
    json: bool,
}

// What the caller knows of an output.
#[derive(clap::Args)]
pub struct AboutOutput {
    /// The command that printed the output
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
    /// How that command exited
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    exit_code: Option<i32>,
    /// What the output is
    #[arg(long, default_value = "auto")]
    kind: KindName,
}

#[derive(Clone, Copy, ValueEnum)]
enum KindName {
    Auto,
    Log,
    Json,
    Code,
    Diff,
    Prose,
    Listing,
}

#[derive(Clone, Copy, ValueEnum)]
enum FidelityName {
    /// No line goes, and there is no default budget
    Lossless,
    /// Recognised noise and identical repeats go
    Balanced,
    /// So do mere information, comments, a diff's context and all but a sample of JSON
    Aggressive,
}

impl From<FidelityName> for Fidelity {
    fn from(name: FidelityName) -> Self {
        match name {
            FidelityName::Lossless => Self::Lossless,
            FidelityName::Balanced => Self::Balanced,
            FidelityName::Aggressive => Self::Aggressive,
        }
    }
}

impl AboutOutput {
    pub fn options(self) -> Options {
        let kind = match self.kind {
            KindName::Auto => None,
            KindName::Log => Some(Kind::Log),
            KindName::Json => Some(Kind::Json),
            KindName::Code => Some(Kind::Code),
            KindName::Diff => Some(Kind::Diff),
            KindName::Prose => Some(Kind::Prose),
            KindName::Listing => Some(Kind::Listing),
        };
        Options { command: self.command, exit_code: self.exit_code, kind, ..Options::default() }
    }
}

impl Apply {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        // Freeing the rules just before the process ends would only take time.
        let shrinker = ManuallyDrop::new(self.shrinking.prepare(None)?);
        let shrunk = shrinker.shrink(self.input.open()?, out)?;
        out.flush()?;
        // The agent sees how the pipeline's last command exits, and that is this one.
        shrinker.record(shrunk, Source::Apply, false);
        Ok(())
    }
}

/// Everything that shrinking needs, loaded and checked.
pub struct Shrinker {
    pub rules: RuleSet,
    pub store: DiskStore,
    pub model: Option<Model>,
    pub encoder: Option<Encoder>,
    pub options: Options,
    journal: Journal,
}

/// What became of one output.
pub struct Shrunk {
    pub report: Report,
    came: Meter,
    pub sent: Meter,
}

impl Shrinking {
    /// Loads the settings and the rules. `command` stands in where `--command` is not given.
    pub fn prepare(mut self, command: Option<String>) -> Result<Shrinker> {
        self.about.command = self.about.command.or(command);
        let mut config = self.rules.config()?;
        let settings = &mut config.settings;
        settings.budget.set_by_flag("--budget", self.budget);
        settings.fidelity.set_by_flag("--fidelity", self.fidelity.map(Fidelity::from));
        settings.redact.set_by_flag("--no-redact", self.no_redact.then_some(false));
        settings.model.set_by_flag("--model", self.model);
        settings.encoder.set_by_flag("--encoder", self.encoder);
        let model = Model::new(settings, home::state().as_deref())?;
        let about = Options { query: self.query, count_input: self.json, ..self.about.options() };
        let (options, store) = (settings.options(about), settings.store());
        let journal = Journal::new(settings);
        let encoder = load::encoder(settings, &options)?;
        Ok(Shrinker { rules: config.stack()?.finish()?, store, model, encoder, options, journal })
    }
}

impl Shrinker {
    /// The engine, with the encoder if there is one.
    pub fn engine(&self) -> Engine<'_> {
        Engine::new(&self.rules, &self.store).with_reranker(self.encoder.as_ref().map(|it| it as _))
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
        let Self { model, options, .. } = self;
        let mut text = Vec::new();
        let shrunk: &mut dyn Write = if options.count_input { &mut text } else { out };
        let (engine, picker) = (self.engine(), model.as_ref().map(|it| it.picker(None)));
        let engine = engine.with_picker(picker.as_ref().map(|it| it as _));
        let report = engine.apply(input, shrunk, options)?;
        if let Some(cause) = picker.as_ref().and_then(|it| it.failure()) {
            say(format_args!("squeeze: the rules alone chose the lines: {cause}"));
        } else if picker.is_some() && options.no_redact {
            say(format_args!("squeeze: the model is not asked while secrets are not masked"));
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
