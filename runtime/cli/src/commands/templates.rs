//! `squeeze templates`.

use std::cmp::Reverse;
use std::io::{self, Write};

use anyhow::Result;
use squeeze_engine::templates::{Detail, mine};

use crate::input::Input;
use crate::load::RuleOptions;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  squeeze templates app.log
  journalctl -b | squeeze templates --json")]
pub struct Templates {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    rules: RuleOptions,
    /// Print {"lines": [each line's template id], "templates": [...]}
    #[arg(long)]
    json: bool,
}

impl Templates {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let detail = if self.json { Detail::Lines } else { Detail::Templates };
        let mut mined = mine(&self.rules.load()?, self.input.open()?, detail)?;
        if self.json {
            // As an `io::Error`, a closed pipe is recognised and ends quietly.
            serde_json::to_writer(&mut *out, &mined).map_err(io::Error::from)?;
            return Ok(writeln!(out)?);
        }
        mined.templates.sort_by_key(|it| Reverse(it.count));
        let width = mined.templates.first().map_or(0, |it| it.count.to_string().len());
        for it in &mined.templates {
            let template = if it.template.is_empty() { "(blank)" } else { &it.template };
            writeln!(out, "{:width$}  {template}", it.count)?;
            if it.sample != it.template {
                writeln!(out, "{:width$}    line {}: {}", "", it.first_line, it.sample)?;
            }
        }
        Ok(())
    }
}
