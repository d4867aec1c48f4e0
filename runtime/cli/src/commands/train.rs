//! `squeeze train`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use squeeze_agents::state_folder;
use squeeze_evals::corpus::Suite;
use squeeze_evals::issues::{self, Trees};
use squeeze_evals::train::{Relevance, Training, Validation, cross_validate};
use squeeze_evals::upstream::is_unseen;
use squeeze_ruleset::{RuleSet, SourceFile};

use crate::load::RuleOptions;

const NO_CASES: &str = "there is no case to fit on; `--all-groups` adds held-out ones";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  squeeze train logs.jsonl --cross-validate
  squeeze train logs.jsonl --out rules/ranker.toml
  squeeze train swe-issues.jsonl swe-files.jsonl --cross-validate")]
pub struct Train {
    /// Files of labelled cases, as `.jsonl` or `.jsonl.zst`; with `swe-issues`, fits queries on source
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Write the weights to this rule file, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print scores from cross-validation by group, and no weights
    #[arg(long, conflicts_with = "out")]
    cross_validate: bool,
    /// Also use the groups that `squeeze eval` reports as held out
    #[arg(long)]
    all_groups: bool,
    #[command(flatten)]
    rules: RuleOptions,
}

impl Train {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        // Fitting takes a while, and its result must not then lack a place.
        if let Some(folder) = self.out.as_deref().and_then(Path::parent) {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
        }
        let (mut suites, mut issue_file) = (Vec::new(), None);
        for path in &self.files {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            match name.split('.').next().unwrap_or_default() {
                issues::NAME => issue_file = Some(path),
                name => suites.push(Suite::read(name, path)?),
            }
        }
        for Suite { name, cases } in &mut suites {
            cases.retain(|case| self.uses(name, &case.group));
        }
        let text = match issue_file {
            Some(path) => self.for_source(path, &suites)?,
            None => self.for_logs(&suites)?,
        };
        match &self.out {
            Some(path) => {
                fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
            }
            None => Ok(out.write_all(text.as_bytes())?),
        }
    }

    fn for_logs(&self, suites: &[Suite]) -> Result<String> {
        let cases: Vec<_> = suites.iter().flat_map(|suite| &suite.cases).collect();
        ensure!(!cases.is_empty(), NO_CASES);
        let training = Training::new(&self.rules.load()?, &cases)?;
        let with_weights = |text| self.with_weights(text);
        if self.cross_validate {
            return Ok(table(cross_validate(&training, suites, &with_weights)?));
        }
        let names: Vec<&str> = suites.iter().map(|suite| suite.name.as_str()).collect();
        training.fit(&|_| true, &names.join(", "), &with_weights)
    }

    /// The cases of `suites` are only scored.
    fn for_source(&self, issue_file: &Path, suites: &[Suite]) -> Result<String> {
        let mut issues = issues::read(issue_file)?;
        issues.retain(|issue| self.uses(issues::NAME, &issue.repo));
        ensure!(!issues.is_empty(), NO_CASES);
        let (state, rules) = (state_folder()?, self.rules.load()?);
        let relevance = Relevance::new(&rules, issues, &Trees::of(issue_file), &state)?;
        let with_weights = |text| self.with_weights(text);
        match self.cross_validate {
            true => Ok(table(relevance.cross_validate(suites, &with_weights)?)),
            false => relevance.fit(&|_| true, &with_weights),
        }
    }

    fn uses(&self, suite: &str, group: &str) -> bool {
        self.all_groups || !is_unseen(suite, group)
    }

    fn with_weights(&self, text: String) -> Result<RuleSet> {
        let mut stack = self.rules.stack()?;
        stack.push(vec![SourceFile { path: "weights.toml".into(), text: text.into() }])?;
        stack.finish()
    }
}

fn table(validation: Validation) -> String {
    let rows = validation.into_iter().map(|((suite, metric), scores)| {
        let mean = scores.iter().map(|it| it.1).sum::<f64>() / scores.len().max(1) as f64;
        format!("{suite:12} {metric:26} {mean:.3}  ({} cases)\n", scores.len())
    });
    rows.collect()
}
