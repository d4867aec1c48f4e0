//! `squeeze graph`.

use std::fs;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::{Context, Result};
use squeeze_repo::check_budget;
use squeeze_repo::context::DEFAULT_BUDGET;
use squeeze_repo::graph::{Format, Graph, Question};

use crate::root::Root;

#[derive(clap::Args)]
#[command(after_help = "\
A file or folder is its path from the root, or the end of that. A symbol is NAME, TYPE.NAME,
PATH:NAME or PATH:LINE. A caller that matches by name alone is marked as uncertain.

Examples:
  squeeze graph
  squeeze graph --impact src/parser.rs
  squeeze graph --impact Parser.advance --mermaid
  squeeze graph --path main.rs store.rs
  squeeze graph --html graph.html")]
pub struct ShowGraph {
    /// Show what depends on a file, a folder or a symbol
    #[arg(long, value_name = "FILE|SYMBOL", conflicts_with = "path")]
    impact: Option<String>,
    /// Show the shortest chain of uses between two of them
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    path: Option<Vec<String>>,
    /// Print a Mermaid flowchart
    #[arg(long)]
    mermaid: bool,
    /// Also write the whole graph as an interactive page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// The most o200k_base tokens to print, from 256 to 32000
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET)]
    budget: usize,
    #[command(flatten)]
    root: Root,
    /// Print {"text"} and all that was found, whatever the budget
    #[arg(long)]
    json: bool,
}

impl ShowGraph {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        check_budget(self.budget)?;
        let question = match (&self.impact, self.path.as_deref()) {
            (Some(subject), _) => Question::Impact(subject),
            (_, Some([from, to])) => Question::Path(from, to),
            _ => Question::Overview,
        };
        let rules = self.root.rules()?;
        let repository = self.root.open(&rules)?;
        let graph = ManuallyDrop::new(Graph::of(&repository));
        let format = if self.mermaid { Format::Mermaid } else { Format::Text };
        let answer = graph.answer(question, format, self.budget)?;
        if let Some(file) = &self.html {
            fs::write(file, graph.page())
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        let text = if self.json { serde_json::to_string(&answer)? + "\n" } else { answer.text };
        Ok(out.write_all(text.as_bytes())?)
    }
}
