//! `squeeze context`.

use std::io::Write;

use anyhow::Result;
use squeeze_repo::check_budget;
use squeeze_repo::context::{DEFAULT_BUDGET, context};

use crate::input::query_text;
use crate::root::Root;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  squeeze context --query 'where are retries scheduled'
  squeeze context --query - --budget 8000 < issue.md")]
pub struct ShowContext {
    /// A question, an issue or a stack trace; `-` reads standard input
    #[arg(long, value_name = "TEXT|-", allow_hyphen_values = true)]
    query: String,
    /// The most o200k_base tokens to print, from 256 to 32000
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET)]
    budget: usize,
    #[command(flatten)]
    root: Root,
    /// Print {"text", "excerpts", "pointers", "tokens"}
    #[arg(long)]
    json: bool,
}

impl ShowContext {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        check_budget(self.budget)?;
        let (query, rules) = (query_text(self.query)?, self.root.rules()?);
        let context = context(&self.root.open(&rules)?, &rules, &query, self.budget)?;
        let text = if self.json { serde_json::to_string(&context)? + "\n" } else { context.text };
        Ok(out.write_all(text.as_bytes())?)
    }
}
