//! The settings and rules in force in the working folder.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use squeeze_encoder::Encoder;
use squeeze_engine::Options;
use squeeze_ruleset::RuleSet;
use squeeze_settings::{Config, EncoderName, Origin, Settings, Stack};

use crate::say;

// The `--rules` option.
#[derive(clap::Args, Default)]
pub struct RuleOptions {
    /// Also use the rule files in this folder; may be repeated
    #[arg(long = "rules", value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl RuleOptions {
    /// The settings with `--rules` over them. Says so if a project's files are ignored.
    pub fn config(&self) -> Result<Config> {
        let mut config = Config::read(env::current_dir().ok().as_deref())?;
        let folders = Some(self.folders.clone()).filter(|it| !it.is_empty());
        config.settings.rules.set_by_flag("--rules", folders);
        if let Some(notice) = config.notice() {
            say(format_args!("squeeze: {notice}"));
        }
        Ok(config)
    }

    pub fn stack(&self) -> Result<Stack> {
        self.config()?.stack()
    }

    pub fn load(&self) -> Result<RuleSet> {
        self.stack()?.finish()
    }
}

/// The user's encoder, if a call with `options` has a use for it.
///
/// One that a flag names is loaded even with no query, which fetches and checks it.
pub fn encoder(settings: &Settings, options: &Options) -> Result<Option<Encoder>> {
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
