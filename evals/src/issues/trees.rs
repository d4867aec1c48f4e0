//! The folders that hold issues' source trees. A tree is there whole or not at all.

use std::env;
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use squeeze_settings::home;

use super::{Tree, release};

/// Where trees stand in a folder of corpora, each under its hash. Another layout gets another name.
const FOLDER: &str = "trees/v1";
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
        let index = env::var("PIP_INDEX_URL").ok().filter(|it| !it.is_empty());
        Self {
            beside: file.parent().unwrap_or(file).to_owned(),
            cache: home::corpora(),
            index: index.unwrap_or_else(|| DEFAULT_INDEX.to_owned()),
        }
    }

    /// The folder of a tree that needs no download.
    pub fn find(&self, tree: &Tree) -> Option<PathBuf> {
        let folders = [&self.beside].into_iter().chain(&self.cache);
        folders.map(|folder| tree.path_in(folder)).find(|it| it.is_dir())
    }

    /// The folder of a tree. A release that is not there yet is downloaded.
    pub fn get(&self, tree: &Tree) -> Result<PathBuf> {
        if let Some(folder) = self.find(tree) {
            return Ok(folder);
        }
        let Tree::Release { package, sha256 } = tree else {
            let path = tree.path_in(&self.beside);
            bail!("there is no tree at {}: run `squeeze corpora import` again", path.display());
        };
        let cache = self.cache.as_ref().context("there is no home folder: set SQUEEZE_HOME")?;
        tree.make_in(cache, |draft| release::unpack(&self.index, package, sha256, draft))
            .with_context(|| format!("cannot fetch the source archive {sha256} of {package}"))
    }
}

impl Tree {
    /// Its place in a folder of corpora.
    pub fn path_in(&self, corpora: &Path) -> PathBuf {
        corpora.join(FOLDER).join(self.hash())
    }

    /// Has `fill` write the tree's files to an empty folder, which then takes the tree's place.
    pub(crate) fn make_in(
        &self,
        corpora: &Path,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let (trees, path) = (corpora.join(FOLDER), self.path_in(corpora));
        let unwritable = || format!("cannot write {}", path.display());
        fs::create_dir_all(&trees).with_context(unwritable)?;
        let draft = tempfile::tempdir_in(&trees).with_context(unwritable)?;
        fill(draft.path())?;
        match fs::rename(draft.path(), &path) {
            // Another run may have been quicker.
            Err(error) if !path.is_dir() => Err(error).with_context(unwritable),
            _ => Ok(path),
        }
    }
}

/// Whether a path stays under the folder that it is joined to, and out of git's own.
pub(crate) fn is_plain_path(path: &str) -> bool {
    let is_plain =
        |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    let has_drive = cfg!(windows) && path.contains(':');
    !path.is_empty() && !has_drive && Path::new(path).components().all(is_plain)
}

/// Creates a file and its folders. One of that name is unlinked first, since trees share files.
pub(crate) fn create_file(path: &Path) -> Result<File> {
    let _ = fs::remove_file(path);
    let folders = path.parent().map_or(Ok(()), fs::create_dir_all);
    let file = folders.and_then(|()| File::create_new(path));
    file.with_context(|| format!("cannot write {}", path.display()))
}
