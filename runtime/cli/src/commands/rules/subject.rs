//! The files that `check` and `test` are about.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use squeeze_compiler::read_sources;
use squeeze_ruleset::SourceFile;
use squeeze_settings::{Config, Stack};

use crate::load::RuleOptions;

#[derive(clap::Args)]
pub struct Subject {
    /// Files or folders [default: your rules in force, or else the built-in ones]
    paths: Vec<PathBuf>,
}

impl Subject {
    /// The rules under the files, and the files in their layers, lowest first.
    pub fn read(&self) -> Result<(Stack, Vec<Vec<SourceFile>>)> {
        let mut stack = Stack::built_in();
        if self.paths.is_empty() {
            let mut layers = RuleOptions::default().config()?.layers()?;
            if layers.is_empty() {
                layers.push(squeeze_rules::library().sources);
            }
            return Ok((stack, layers));
        }
        let mut sources = Vec::new();
        for path in &self.paths {
            let found = read_sources(path)?;
            ensure!(!found.is_empty(), "there is no *.toml rule file in {}", path.display());
            sources.extend(found);
        }
        // The files may use the rules in force, but must be checkable while those are broken.
        for layer in Config::read(Some(".".as_ref()))?.layers().unwrap_or_default() {
            let _ = stack.push(layer);
        }
        Ok((stack, vec![sources]))
    }
}
