//! `squeeze context`.

use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use squeeze_engine::decode;
use squeeze_repo::check_budget;
use squeeze_repo::context::{DEFAULT_BUDGET, MAX_OUTPUT, context};

use crate::input::Input;
use crate::root::Root;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  squeeze context --query 'where are retries scheduled'
  squeeze context --query - --budget 8000 < issue.md
  pytest 2>&1 | squeeze context")]
pub struct ShowContext {
    /// A file that holds the query, such as a failing run's output; standard input if absent or `-`
    #[arg(conflicts_with = "query")]
    file: Option<PathBuf>,
    /// A question, an issue, a stack trace or a failing run's output; `-` reads standard input
    #[arg(long, value_name = "TEXT|-", allow_hyphen_values = true)]
    query: Option<String>,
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
        let (query, rules) = (self.query()?, self.root.rules()?);
        let repository = self.root.open(&rules)?;
        let context = context(&repository, &rules, &query, self.budget)?;
        let text = if self.json { serde_json::to_string(&context)? + "\n" } else { context.text };
        Ok(out.write_all(text.as_bytes())?)
    }

    fn query(&self) -> Result<String> {
        if let Some(text) = self.query.as_ref().filter(|text| *text != "-") {
            return Ok(text.clone());
        }
        let is_given = self.query.is_some() || self.file.is_some() || !io::stdin().is_terminal();
        ensure!(is_given, "there is no query: give --query or a file, or pipe a run's output in");
        let (input, mut text) = (Input { file: self.file.clone() }.open()?, Vec::new());
        let read = decode(input).take(MAX_OUTPUT as u64 + 1).read_to_end(&mut text);
        read.context("cannot read the query")?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}
