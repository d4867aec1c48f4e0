//! Where squeeze keeps its state, and the user's own settings and rules.

use std::env;
use std::path::PathBuf;

use etcetera::BaseStrategy;

fn moved() -> Option<PathBuf> {
    env::var_os("SQUEEZE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// The folder of what the user writes; `None` if there is no home folder.
pub fn config() -> Option<PathBuf> {
    moved().or_else(|| Some(etcetera::choose_base_strategy().ok()?.config_dir().join("squeeze")))
}

/// The folder of what squeeze writes; `None` if there is no home folder.
pub fn state() -> Option<PathBuf> {
    moved().or_else(|| {
        let folders = etcetera::choose_base_strategy().ok()?;
        Some(folders.state_dir().unwrap_or_else(|| folders.cache_dir()).join("squeeze"))
    })
}

fn cache() -> Option<PathBuf> {
    moved().or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("squeeze")))
}

/// The folder of fetched corpora; `None` if there is no home folder.
pub fn corpora() -> Option<PathBuf> {
    cache().map(|cache| cache.join("corpora"))
}

/// The folder of fetched encoders; `None` if there is no home folder.
pub fn encoders() -> Option<PathBuf> {
    cache().map(|cache| cache.join("encoders"))
}

/// The user's settings file, whether or not it exists.
pub fn settings_file() -> Option<PathBuf> {
    config().map(|config| config.join("config.toml"))
}

/// The user's own rules folder, if it exists.
pub fn rules() -> Option<PathBuf> {
    rules_folder().filter(|folder| folder.exists())
}

pub(crate) fn rules_folder() -> Option<PathBuf> {
    config().map(|folder| folder.join("rules"))
}
