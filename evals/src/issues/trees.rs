//! The folders that hold issues' source trees. A tree is there whole or not at all.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use squeeze_settings::home;

use super::release;
use super::tree::Tree;

const DEFAULT_INDEX: &str = "https://pypi.org/simple";

/// Finds trees, and downloads those of releases.
#[derive(Clone, Debug)]
pub struct Trees {
    /// The folder of the issues' file, where imported trees are.
    pub beside: PathBuf,
    /// The folder of corpora that downloads go to.
    pub cache: Option<PathBuf>,
    /// The address of a Python package index's simple API.
    pub index: String,
}

impl Trees {
    /// For the issues in `file`, with the user's cache and package index.
    pub fn of(file: &Path) -> Self {
        let index = env::var("PIP_INDEX_URL").ok().filter(|url| !url.is_empty());
        Self {
            beside: file.parent().unwrap_or(file).to_owned(),
            cache: home::corpora(),
            index: index.unwrap_or_else(|| DEFAULT_INDEX.to_owned()),
        }
    }

    /// The folder of a tree that needs no download.
    pub fn find(&self, tree: &Tree) -> Option<PathBuf> {
        let folders = [&self.beside].into_iter().chain(&self.cache);
        folders.map(|folder| tree.path_in(folder)).find(|path| path.is_dir())
    }

    /// The folder of a tree. A release that is not there yet is downloaded.
    pub fn get(&self, tree: &Tree) -> Result<PathBuf> {
        if let Some(folder) = self.find(tree) {
            return Ok(folder);
        }
        let Tree::Release { package, sha256 } = tree else {
            let path = tree.path_in(&self.beside);
            bail!("there is no tree at {}: `squeeze corpora import` exports it", path.display());
        };
        let cache = self.cache.as_ref().context("there is no home folder: set SQUEEZE_HOME")?;
        tree.make_in(cache, |draft| release::unpack(&self.index, package, sha256, draft))
            .with_context(|| format!("cannot fetch the source archive {sha256} of {package}"))
    }
}
