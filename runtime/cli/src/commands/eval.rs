//! `squeeze eval`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use squeeze_agents::terminal::say;
use squeeze_evals::corpus::files_in;
use squeeze_evals::regression::compare;
use squeeze_evals::report;
use squeeze_evals::saved::Saved;
use squeeze_evals::suites::{RuleLoader, Settings, select};
use squeeze_settings::home;

use super::Verdict;
use crate::load::RuleOptions;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  squeeze eval
  squeeze eval ci-travis --corpora DIR --html report.html")]
pub struct Eval {
    /// `captures`, `questions`, `questions-untuned`, `questions-blind`, `redaction`, `coverage`, `coverage-workdays`, or a corpus file's bare name [default: all but `questions-blind`]
    #[arg(value_name = "SUITE")]
    suites: Vec<String>,
    /// A folder of *.jsonl or *.jsonl.zst files [default: what `squeeze corpora fetch` got]
    #[arg(long, value_name = "DIR", env = "SQUEEZE_CORPORA")]
    corpora: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleOptions,
    /// Compare with saved scores, and exit 1 if a suite got worse
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Save the scores, for --baseline
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Also score this shell command, which filters its standard input
    #[arg(long, value_name = "COMMAND")]
    system: Option<String>,
    /// Write a page with curves and the worst cases
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print {"suites", "comparison"}
    #[arg(long)]
    json: bool,
}

impl Eval {
    pub fn run(self, out: &mut dyn Write) -> Result<Verdict> {
        let baseline = self.baseline.as_deref().map(Saved::read).transpose()?;
        let fetched = || home::corpora().filter(|it| files_in(it).is_ok_and(|it| !it.is_empty()));
        let selection = select(&self.suites, self.corpora.or_else(fetched).as_deref())?;
        for suite in &selection.left_out {
            say(format_args!("squeeze: left out {suite}"));
        }
        let config = self.rules.config()?;
        let load_rules: RuleLoader = Arc::new(move || config.stack()?.finish());
        let rules = load_rules()?;
        let (system, for_page) = (self.system.as_deref(), self.html.is_some());
        let settings = Settings { rules: &rules, load_rules: &load_rules, system, for_page };
        let results = selection.sources.iter().map(|source| source.score(settings));
        let results = results.collect::<Result<Vec<_>>>()?;
        let comparison = baseline.map(|it| compare(&it, &results)).transpose()?;

        if let Some(path) = &self.save {
            Saved::of(&results).write(path)?;
        }
        if let Some(path) = &self.html {
            fs::write(path, report::page(&results, comparison.as_ref()))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        if self.json {
            writeln!(out, "{}", report::json(&results, comparison.as_ref()))?;
        } else {
            results.iter().try_for_each(|suite| write!(out, "{}", report::text(suite)))?;
            comparison.iter().try_for_each(|comparison| write!(out, "{comparison}"))?;
        }
        Ok(if comparison.is_some_and(|it| it.is_worse()) {
            Verdict::Failed
        } else {
            Verdict::Passed
        })
    }
}
