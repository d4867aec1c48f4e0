//! The options that say what an output is and how to shrink it.

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use squeeze_agents::Agent;
use squeeze_engine::{Budget, Fidelity, Kind, Options};
use squeeze_settings::{EncoderName, Named, Value};
use squeeze_shrinker::{Call, Reader};

use crate::against::Against;
use crate::direct::Direct;
use crate::load::RuleOptions;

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
    #[command(flatten)]
    against: Against,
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
    /// Print JSON: the text, its id, kind and rules, and the tokens in and out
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

impl Shrinking {
    /// Loads the settings and the rules. `command` stands in where `--command` is not given.
    pub fn prepare(mut self, command: Option<String>) -> Result<Direct> {
        self.about.command = self.about.command.or(command);
        let mut config = self.rules.config()?;
        let settings = &mut config.settings;
        settings.budget.set_by_flag("--budget", self.budget);
        settings.fidelity.set_by_flag("--fidelity", self.fidelity.map(Fidelity::from));
        settings.redact.set_by_flag("--no-redact", self.no_redact.then_some(false));
        settings.model.set_by_flag("--model", self.model);
        settings.encoder.set_by_flag("--encoder", self.encoder);
        let rules = config.stack()?.finish()?;
        let Options { command, exit_code, kind, .. } = self.about.options();
        let mut call = Call { exit_code, kind, ..Call::direct(&rules, command.as_deref()) };
        call.against = self.against.read(&config.settings, &rules, &call)?;
        let reader = Reader {
            query: self.query,
            counts_input: self.json,
            wants_failures: self.json,
            ..Reader::default()
        };
        Direct::new(config.settings, rules, call, reader)
    }
}

/// Reads the name of an agent or editor, and lists them all in the help.
pub fn agent_name() -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::all().map(Agent::name))
        .try_map(|name| Agent::named(&name).ok_or("there is no such agent"))
}
