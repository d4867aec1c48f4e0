//! The option `--against FILE|ID`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use squeeze_engine::{Earlier, Error, Id, Options, Store};
use squeeze_ruleset::RuleSet;
use squeeze_settings::Settings;
use squeeze_shrinker::Call;

// The run to compare with.
#[derive(clap::Args, Default)]
pub struct Against {
    /// A passing or earlier run of the same job, as a file or a stored id: what is new ranks first
    #[arg(long, value_name = "FILE|ID")]
    against: Option<PathBuf>,
}

impl Against {
    /// Reads the run, if one is named, as the output of `call` will be read. The result belongs in
    /// [`Call::against`].
    pub fn read(
        &self,
        settings: &Settings,
        rules: &RuleSet,
        call: &Call,
    ) -> Result<Option<Arc<Earlier>>> {
        let Some(name) = &self.against else { return Ok(None) };
        let (store, command) = (settings.store(), call.command_line().map(str::to_owned));
        let options = settings.options(Options { command, kind: call.kind, ..Options::default() });
        let earlier = open(name, &store).and_then(|text| Ok(Earlier::read(rules, text, &options)?));
        Ok(Some(Arc::new(earlier.with_context(|| format!("--against {}", name.display()))?)))
    }
}

/// The file of this name or, if there is none, the stored original whose id starts so.
fn open<'a>(name: &Path, store: &'a dyn Store) -> Result<Box<dyn Read + Send + 'a>> {
    ensure!(!name.is_dir(), "it is a folder");
    if name.try_exists().context("cannot read it")? {
        return Ok(Box::new(File::open(name).context("cannot read it")?));
    }
    let stored = match Id::find(store, &name.to_string_lossy()) {
        Err(Error::UnknownId(_)) => None,
        id => store.open(&id?).context("cannot read the stored original")?,
    };
    match stored {
        Some(text) => Ok(text),
        None => bail!("there is no such file, and no stored original has such an id"),
    }
}
