//! `squeeze train`.

mod cases;
mod models;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use squeeze_agents::state_folder;
use squeeze_evals::corpus::Suite;
use squeeze_evals::issues::{self, Trees};
use squeeze_evals::train::{Relevance, Training, Validation, cross_validate};
use squeeze_ruleset::{RuleSet, SourceFile};

use crate::load::RuleOptions;
use cases::{CaseOptions, NO_CASES, suite_name};
use models::ModelOptions;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  squeeze train logs.jsonl --cross-validate
  squeeze train logs.jsonl --out rules/ranker.toml
  squeeze train swe-issues.jsonl swe-files.jsonl --cross-validate
  squeeze train cases.jsonl --encoder cross-encoder/ms-marco-MiniLM-L6-v2 --out my-encoder
  squeeze train cases.jsonl --chat --out examples.jsonl")]
pub struct Train {
    #[command(flatten)]
    cases: CaseOptions,
    /// Write to this file, and not to standard output; with `--encoder`, to this folder
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Print scores from cross-validation by group, and no weights
    #[arg(long, conflicts_with = "out")]
    cross_validate: bool,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    models: ModelOptions,
}

impl Train {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        // Fitting takes a while, and its result must not then lack a place.
        if let Some(folder) = self.out.as_deref().and_then(Path::parent) {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
        }
        if let Some(path) = self.out.as_deref().and_then(|path| path.canonicalize().ok()) {
            let is_out = |file: &PathBuf| file.canonicalize().is_ok_and(|file| file == path);
            ensure!(!self.cases.files.iter().any(is_out), "`--out` names a file of cases");
        }
        if let Some(base) = &self.models.encoder {
            let folder = self.out.as_deref().context("an encoder needs `--out`")?;
            return self.models.fine_tune(base, &self.cases, &self.rules, folder);
        }
        if self.models.chat {
            return self.write(&models::chat_examples(&self.cases, &self.rules)?, out);
        }
        let (mut suites, mut issue_files) = (Vec::new(), Vec::new());
        for path in &self.cases.files {
            match suite_name(path).as_str() {
                name if issues::is_suite(name) => issue_files.push((name.to_owned(), &**path)),
                name => suites.push(Suite::read(name, path)?),
            }
        }
        for Suite { name, cases } in &mut suites {
            cases.retain(|case| self.cases.uses(name, &case.group));
        }
        let text = match issue_files.is_empty() {
            false => self.for_source(&issue_files, &suites)?,
            true => self.for_logs(&suites)?,
        };
        self.write(&text, out)
    }

    fn write(&self, text: &str, out: &mut dyn Write) -> Result<()> {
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
    fn for_source(&self, issue_files: &[(String, &Path)], suites: &[Suite]) -> Result<String> {
        let (state, rules) = (state_folder()?, self.rules.load()?);
        let mut relevance = Relevance::new(&rules, &state);
        for (name, path) in issue_files {
            let mut issues = issues::read(path)?;
            issues.retain(|issue| self.cases.uses(issues::NAME, &issue.repo));
            relevance.add(name, issues, &Trees::of(path))?;
        }
        ensure!(!relevance.is_empty(), NO_CASES);
        let with_weights = |text| self.with_weights(text);
        match self.cross_validate {
            true => Ok(table(relevance.cross_validate(suites, &with_weights)?)),
            false => relevance.fit(&|_| true, &with_weights),
        }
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
