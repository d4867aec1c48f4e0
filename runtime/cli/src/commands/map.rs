//! `squeeze map`.

use std::io::Write;
use std::mem::ManuallyDrop;

use anyhow::Result;
use squeeze_repo::check_budget;
use squeeze_repo::context::DEFAULT_BUDGET;
use squeeze_repo::graph::Graph;
use squeeze_repo::map::Request;

use crate::input::query_text;
use crate::root::Root;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  squeeze map --budget 1000
  squeeze map --path src/parser.rs
  squeeze map --query 'parse header'")]
pub struct ShowMap {
    /// Outline only this file or folder, given by its path from the root or the end of that
    #[arg(long, value_name = "PATH")]
    path: Option<String>,
    /// Show only definitions with such a name; `-` reads standard input
    #[arg(long, value_name = "TEXT|-", allow_hyphen_values = true)]
    query: Option<String>,
    /// The most o200k_base tokens to print, from 256 to 32000
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET)]
    budget: usize,
    #[command(flatten)]
    root: Root,
    /// Print {"text", "definitions", "total"}
    #[arg(long)]
    json: bool,
}

impl ShowMap {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        check_budget(self.budget)?;
        let (query, rules) = (self.query.map(query_text).transpose()?, self.root.rules()?);
        let request =
            Request { path: self.path.as_deref(), query: query.as_deref(), budget: self.budget };
        let repository = self.root.open(&rules)?;
        let map = ManuallyDrop::new(Graph::of(&repository)).map(request)?;
        let text = if self.json { serde_json::to_string(&map)? + "\n" } else { map.text };
        Ok(out.write_all(text.as_bytes())?)
    }
}
