//! `squeeze train`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use squeeze_evals::corpus::Suite;
use squeeze_evals::train::{Training, cross_validate};
use squeeze_evals::upstream::is_unseen;
use squeeze_ruleset::SourceFile;

use crate::load::RuleOptions;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  squeeze train logs.jsonl --cross-validate
  squeeze train logs.jsonl --out rules/ranker.toml")]
pub struct Train {
    /// Files of labelled cases, as `.jsonl` or `.jsonl.zst`
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Write the weights to this rule file, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print scores from 5-fold cross-validation by group, and no weights
    #[arg(long, conflicts_with = "out")]
    cross_validate: bool,
    /// Also use the fifth of the groups that `squeeze eval` reports as held out
    #[arg(long)]
    all_groups: bool,
    #[command(flatten)]
    rules: RuleOptions,
}

impl Train {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let mut suites = Vec::new();
        for path in &self.files {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let mut suite = Suite::read(name.split('.').next().unwrap_or_default(), path)?;
            suite.cases.retain(|case| self.all_groups || !is_unseen(&suite.name, &case.group));
            suites.push(suite);
        }
        let cases: Vec<_> = suites.iter().flat_map(|suite| &suite.cases).collect();
        ensure!(!cases.is_empty(), "there is no case to fit on; `--all-groups` adds held-out ones");
        let training = Training::new(&self.rules.load()?, &cases)?;
        if self.cross_validate {
            return self.report(&training, &suites, out);
        }
        let names: Vec<&str> = suites.iter().map(|suite| suite.name.as_str()).collect();
        let weights = training.fit(|_| true, &names.join(", "))?;
        match &self.out {
            Some(path) => {
                fs::write(path, weights).with_context(|| format!("cannot write {}", path.display()))
            }
            None => Ok(out.write_all(weights.as_bytes())?),
        }
    }

    fn report(&self, training: &Training, suites: &[Suite], out: &mut dyn Write) -> Result<()> {
        let with_weights = |text: String| {
            let mut stack = self.rules.stack()?;
            stack.push(vec![SourceFile { path: "ranker.toml".into(), text: text.into() }])?;
            stack.finish()
        };
        for ((suite, metric), scores) in cross_validate(training, suites, with_weights)? {
            let mean = scores.iter().map(|it| it.1).sum::<f64>() / scores.len().max(1) as f64;
            writeln!(out, "{suite:12} {metric:26} {mean:.3}  ({} cases)", scores.len())?;
        }
        Ok(())
    }
}
