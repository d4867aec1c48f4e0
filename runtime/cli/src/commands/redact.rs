//! `squeeze redact`.

use std::io::{self, Write};

use anyhow::Result;
use squeeze_engine::{Masked, decode};

use crate::input::Input;
use crate::load::RuleOptions;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  squeeze redact deploy.log
  env | squeeze redact")]
pub struct Redact {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    rules: RuleOptions,
}

impl Redact {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let rules = self.rules.load()?;
        io::copy(&mut Masked::new(&rules, decode(self.input.open()?)), out)?;
        Ok(())
    }
}
