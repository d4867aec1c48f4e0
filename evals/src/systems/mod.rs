//! The filters that are scored: squeeze, the baselines, and any other command.

mod baselines;
mod bm25;
mod external;
mod windows;

use std::sync::Arc;

use anyhow::Result;
use squeeze_engine::{Budget, Earlier, Engine, MemoryStore, Options};
use squeeze_ruleset::RuleSet;

pub use baselines::Baselines;
pub use external::run_external;
pub use windows::Windows;

use crate::corpus::Case;

/// What a filter is asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// The limit on its result.
    pub budget: Budget,
    /// What the reader is looking for.
    pub query: Option<&'a str>,
}

impl Request<'_> {
    /// The limit, if it is a number.
    pub fn tokens(&self) -> Option<usize> {
        match self.budget {
            Budget::Tokens(tokens) => Some(tokens),
            Budget::ByKind | Budget::Unlimited => None,
        }
    }

    /// The engine's options for this request about `case`.
    pub fn options(&self, case: &Case) -> Options {
        Options {
            command: case.command.clone(),
            budget: self.budget,
            query: self.query.map(str::to_owned),
            ..Options::default()
        }
    }
}

/// What `squeeze apply` prints for a case.
pub fn run_squeeze(rules: &RuleSet, case: &Case, request: Request<'_>) -> Result<String> {
    apply(rules, case, &request.options(case))
}

/// What it prints with `--against` the case's passing run; `None` if the case has none.
pub fn run_against(rules: &RuleSet, case: &Case, request: Request<'_>) -> Result<Option<String>> {
    let Some(passing) = &case.passing else { return Ok(None) };
    let mut options = request.options(case);
    options.against = Some(Arc::new(Earlier::read(rules, passing.as_bytes(), &options)?));
    apply(rules, case, &options).map(Some)
}

fn apply(rules: &RuleSet, case: &Case, options: &Options) -> Result<String> {
    let (store, mut output) = (MemoryStore::new(usize::MAX), Vec::new());
    Engine::new(rules, &store).apply(case.text.as_bytes(), &mut output, options)?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}
