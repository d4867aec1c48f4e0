//! The record of the projects that the user has admitted, each by its folder and hash.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use squeeze_engine::folder::{Folder, unless_missing};
use squeeze_engine::private;

use crate::{Contents, Project, home};

/// The version of the trust file.
const FORMAT: u32 = 1;

/// Hashes by folder.
type Projects = BTreeMap<PathBuf, String>;

#[derive(Serialize, Deserialize)]
struct TrustFile {
    format: u32,
    #[serde(default)]
    projects: Projects,
}

/// Admits a project for as long as its files are exactly `contents`.
pub fn admit(contents: &Contents) -> Result<()> {
    update(|projects| projects.insert(contents.project.root().to_owned(), contents.hash()))?;
    Ok(())
}

/// Forgets the project whose folder is `root`, and says whether it was known.
pub fn revoke(root: &Path) -> Result<bool> {
    Ok(update(|projects| projects.remove(root))?.is_some())
}

/// The hash under which `project` was admitted.
pub(crate) fn admitted_hash(project: &Project) -> Result<Option<String>> {
    let Some(path) = path() else { return Ok(None) };
    Ok(read(&path)?.remove(project.root()))
}

pub(crate) fn path() -> Option<PathBuf> {
    home::state().map(|state| state.join("trust.toml"))
}

fn read(path: &Path) -> Result<Projects> {
    let parse = || {
        let Some(text) = unless_missing(fs::read_to_string(path))? else {
            return Ok(Projects::new());
        };
        ensure!(is_private(path), "others can write to it; delete it and trust the project again");
        let file: TrustFile = toml::from_str(&text)
            .ok()
            .context("it is damaged; delete it and trust the project again")?;
        ensure!(file.format == FORMAT, "it is not of format {FORMAT}; upgrade squeeze");
        Ok(file.projects)
    };
    parse().with_context(|| format!("cannot use {}", path.display()))
}

fn is_private(path: &Path) -> bool {
    #[cfg(unix)]
    if path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o022 != 0) {
        return false;
    }
    private::is_ours(path)
}

/// Changes the file under a lock, and renames it into place so that readers need none.
fn update<T>(change: impl FnOnce(&mut Projects) -> T) -> Result<T> {
    let path = path().context("there is no home folder: set SQUEEZE_HOME")?;
    let folder = Folder::new(path.parent().unwrap_or(&path));
    let cannot_write = || format!("cannot write {}", path.display());
    let lock = folder.append("trust.lock");
    let _lock = lock.and_then(|file| file.lock().map(|()| file)).with_context(cannot_write)?;

    let mut file = TrustFile { format: FORMAT, projects: read(&path)? };
    let result = change(&mut file.projects);
    let write = || -> Result<()> {
        let draft = folder.draft(toml::to_string(&file)?.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        Ok(())
    };
    write().with_context(cannot_write)?;
    Ok(result)
}
