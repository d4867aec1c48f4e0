//! Which cases `squeeze train` learns from.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use squeeze_evals::corpus::{Case, QuestionSet, Suite};
use squeeze_evals::upstream::is_unseen;

pub const NO_CASES: &str = "there is no case to fit on; `--all-groups` adds held-out ones";

#[derive(clap::Args)]
pub struct CaseOptions {
    /// Files of labelled cases, as `.jsonl` or `.jsonl.zst`; with `swe-issues` or `issues-*`, fits queries on source
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// Also use the groups that `squeeze eval` reports as held out
    #[arg(long)]
    all_groups: bool,
}

impl CaseOptions {
    pub fn uses(&self, suite: &str, group: &str) -> bool {
        self.all_groups || !is_unseen(suite, group)
    }

    /// The cases to train a model on. The name of the built-in questions stands for them, unless a file
    /// has it.
    pub fn for_model(&self, check: fn(&Case) -> Result<()>) -> Result<Vec<Case>> {
        let mut all = Vec::new();
        for path in &self.files {
            let Suite { name, cases } =
                match path == Path::new(QuestionSet::Tuned.name()) && !path.is_file() {
                    true => Suite::questions(QuestionSet::Tuned),
                    false => Suite::read_checked(&suite_name(path), path, check)?,
                };
            all.extend(cases.into_iter().filter(|case| self.uses(&name, &case.group)));
        }
        ensure!(!all.is_empty(), NO_CASES);
        Ok(all)
    }
}

pub fn suite_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').next().unwrap_or_default().to_owned()
}
