//! Stacking users' rules on the built-in ones.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use squeeze_compiler::{Checked, check, read_sources};
use squeeze_ruleset::{Library, RuleSet, SourceFile};

use crate::home;

/// The `--rules` option.
#[derive(clap::Args)]
pub struct RuleOptions {
    /// Also use the rule files in this folder; may be repeated
    #[arg(long = "rules", value_name = "DIR", env = "SQUEEZE_RULES")]
    folders: Vec<PathBuf>,
}

/// Libraries of rules, each over those before it.
pub struct Stack(Vec<Library>);

impl Stack {
    /// The built-in rules alone.
    pub fn built_in() -> Self {
        Self(vec![squeeze_rules::library()])
    }

    /// Checks files that may use the rules of the stack.
    pub fn check(&self, sources: Vec<SourceFile>) -> Result<Checked, squeeze_compiler::Errors> {
        let rules = self.0.iter().flat_map(|library| &library.tables.rules);
        check(sources, &rules.map(|rule| rule.id.as_str()).collect::<Vec<_>>())
    }

    pub fn push(&mut self, sources: Vec<SourceFile>) -> Result<()> {
        if !sources.is_empty() {
            self.0.push(self.check(sources)?.interpret()?);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<RuleSet> {
        RuleSet::new(self.0).map_err(|message| anyhow!(message))
    }
}

/// The user's own rules folder, if it exists.
pub fn own_folder() -> Option<PathBuf> {
    home::config().map(|it| it.join("rules")).filter(|it| it.exists())
}

/// The rule files at `paths`, of which there must be some.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<SourceFile>> {
    let mut sources = Vec::new();
    for path in paths {
        let found = read_sources(path)?;
        ensure!(!found.is_empty(), "there is no *.toml rule file in {}", path.display());
        sources.extend(found);
    }
    Ok(sources)
}

impl RuleOptions {
    /// The built-in rules, the user's own folder over them, and `--rules` over both.
    pub fn stack(&self) -> Result<Stack> {
        let mut stack = Stack::built_in();
        for folder in own_folder().iter().chain(&self.folders) {
            stack.push(read_sources(folder)?)?;
        }
        Ok(stack)
    }

    pub fn load(&self) -> Result<RuleSet> {
        self.stack()?.finish()
    }
}
