//! `squeeze apply`.

use std::io::Write;
use std::mem::ManuallyDrop;

use anyhow::Result;
use squeeze_state::Source;

use crate::input::Input;
use crate::options::Shrinking;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo test 2>&1 | squeeze apply
  squeeze apply ci.log --budget 1000
  squeeze apply ci.log --query 'why did the build fail'
  squeeze apply ci.log --against last-green.log
  squeeze apply app.log --query 'did it run out of space' --encoder cross-encoder/ms-marco-MiniLM-L6-v2")]
pub struct Apply {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    shrinking: Shrinking,
}

impl Apply {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        // Freeing the rules just before the process ends would only take time.
        let direct = ManuallyDrop::new(self.shrinking.prepare(None)?);
        let shrunk = direct.shrink(&mut self.input.open()?, out)?;
        // The agent sees how the pipeline's last command exits, and that is this one.
        direct.record(&shrunk, Source::Apply, false);
        Ok(())
    }
}
