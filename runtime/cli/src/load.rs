//! The settings and rules in force in the working folder.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use squeeze_ruleset::RuleSet;
use squeeze_settings::{Config, Stack, home};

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
        tell_of_ignored(&config);
        Ok(config)
    }

    pub fn stack(&self) -> Result<Stack> {
        self.config()?.stack()
    }

    pub fn load(&self) -> Result<RuleSet> {
        self.stack()?.finish()
    }
}

/// Says so if a project's files are ignored.
pub fn tell_of_ignored(config: &Config) {
    if let Some(notice) = config.notice() {
        say(format_args!("squeeze: {notice}"));
    }
}

/// The folder of what squeeze writes, for a command that cannot do without it.
pub fn state_folder() -> Result<PathBuf> {
    home::state().context("there is no home folder; set SQUEEZE_HOME")
}
