//! The files that `check` and `test` are about.

use std::path::PathBuf;

use anyhow::Result;
use squeeze_ruleset::SourceFile;

use crate::load::{Stack, own_folder, read_all};

#[derive(clap::Args)]
pub struct Subject {
    /// Files or folders [default: the rules in force]
    paths: Vec<PathBuf>,
}

impl Subject {
    /// The rules under the files, and the files.
    pub fn read(&self) -> Result<(Stack, Vec<SourceFile>)> {
        let paths = &self.paths;
        let own = own_folder().map(|it| squeeze_compiler::read_sources(&it)).transpose()?;
        let (mut stack, own) = (Stack::built_in(), own.unwrap_or_default());
        if paths.is_empty() {
            return Ok((
                stack,
                if own.is_empty() { squeeze_rules::library().sources } else { own },
            ));
        }
        let sources = read_all(paths)?;
        // The files may use the user's own rules, but must be checkable while those are broken.
        let _ = stack.push(own);
        Ok((stack, sources))
    }
}
