//! The settings, rules and store of one call.
//!
//! A change takes effect at the next call. Files are read again only once one of them or a variable
//! has changed, and rules are compiled again only once their text has.
//!
//! Nobody waits for a lock here, since a fork may have left it held for ever.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

use squeeze_engine::{Budget, Fidelity};
use squeeze_ruleset::{RuleSet, SourceFile};
use squeeze_settings::{Config, Settings, Sources, Stack, Value};
use squeeze_state::AnyStore;

use crate::arguments::Arguments;
use crate::fault::{Fault, FaultKind};

/// The most rule sets that are kept, for a program that moves between projects.
const MAX_COMPILED: usize = 8;

type Layers = Arc<[Vec<SourceFile>]>;

/// What was read last, and the state of its sources before that.
static LAST: RwLock<Option<(Sources, Written)>> = RwLock::new(None);
/// The newest comes first.
static COMPILED: RwLock<Vec<(Layers, Arc<RuleSet>)>> = RwLock::new(Vec::new());

/// The settings that a caller may override.
#[derive(Default)]
pub(crate) struct Overrides {
    budget: Option<Budget>,
    fidelity: Option<Fidelity>,
}

impl Overrides {
    pub fn take(options: &mut Arguments) -> Result<Self, Fault> {
        let budget = options.amount("budget", Budget::from_text)?;
        Ok(Self { budget, fidelity: options.word("fidelity", Fidelity::from_text)? })
    }
}

/// What the files and variables say for work in one folder.
#[derive(Clone)]
struct Written {
    folder: Option<PathBuf>,
    settings: Settings,
    notice: Option<String>,
    layers: Layers,
}

impl Written {
    fn latest(folder: Option<&Path>) -> anyhow::Result<Self> {
        if let Ok(last) = LAST.try_read()
            && let Some((sources, written)) = &*last
            && written.folder.as_deref() == folder
            && sources.are_unchanged()
        {
            return Ok(written.clone());
        }
        // The first reading only names the sources, so that no change falls between the two.
        let sources = Sources::of(&Config::read(folder)?, folder);
        let config = Config::read(folder)?;
        let (layers, notice) = (config.layers()?.into(), config.notice());
        let folder = folder.map(Path::to_owned);
        let written = Self { folder, settings: config.settings, notice, layers };
        if let Ok(mut last) = LAST.try_write() {
            *last = sources.map(|sources| (sources, written.clone()));
        }
        Ok(written)
    }
}

pub(crate) struct Surroundings {
    pub settings: Settings,
    pub store: AnyStore,
    /// The working folder.
    pub folder: Option<PathBuf>,
    /// Why a project's files are ignored, if they are.
    pub notice: Option<String>,
    layers: Layers,
}

impl Surroundings {
    pub fn read(overrides: Overrides) -> Result<Self, Fault> {
        let Written { folder, mut settings, notice, layers } =
            Written::latest(env::current_dir().ok().as_deref()).map_err(bad_settings)?;
        settings.budget.set_by_flag("budget", overrides.budget);
        settings.fidelity.set_by_flag("fidelity", overrides.fidelity);
        Ok(Self { store: settings.store(), settings, folder, notice, layers })
    }

    /// It may have to compile them, so it belongs in a job.
    pub fn rules(&self) -> Result<Arc<RuleSet>, Fault> {
        if let Ok(compiled) = COMPILED.try_read()
            && let Some((_, rules)) =
                compiled.iter().find(|(layers, _)| is_same(layers, &self.layers))
        {
            return Ok(Arc::clone(rules));
        }
        let mut stack = Stack::built_in();
        self.layers.iter().try_for_each(|layer| stack.push(layer.clone())).map_err(bad_settings)?;
        let rules = Arc::new(stack.finish().map_err(bad_settings)?);
        if let Ok(mut compiled) = COMPILED.try_write() {
            compiled.truncate(MAX_COMPILED - 1);
            compiled.insert(0, (self.layers.clone(), Arc::clone(&rules)));
        }
        Ok(rules)
    }
}

fn is_same(one: &Layers, other: &Layers) -> bool {
    fn written(layer: &[SourceFile]) -> Vec<[&str; 2]> {
        layer.iter().map(|file| [&*file.path, &*file.text]).collect()
    }
    one.iter().map(|layer| written(layer)).eq(other.iter().map(|layer| written(layer)))
}

fn bad_settings(error: anyhow::Error) -> Fault {
    FaultKind::Settings.because(error)
}
