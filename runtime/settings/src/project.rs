//! A project's own settings and rules.

use std::iter::successors;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use squeeze_compiler::read_sources;
use squeeze_ruleset::SourceFile;
use walkdir::WalkDir;

use crate::file::{self, Author};
use crate::{Settings, home};

/// The most files and folders under a project's rules folder.
const MAX_ENTRIES: usize = 1000;
/// The most bytes in its `*.toml` files.
const MAX_RULES_SIZE: u64 = 16 << 20;

/// A folder with a `.squeeze.toml` or a `.squeeze/rules`.
#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
}

/// A project's files, read once, so that what is hashed is what is loaded.
#[derive(Clone, Debug)]
pub struct Contents {
    /// The text of `.squeeze.toml`.
    pub settings: Option<String>,
    /// The rule files.
    pub rules: Vec<SourceFile>,
    pub(crate) project: Project,
}

impl Project {
    /// The nearest project at or above `folder`.
    pub fn find(folder: &Path) -> Option<Self> {
        Self::candidates(folder).find(|it| it.settings_file().exists() || it.has_rules())
    }

    /// `folder` and those above it, nearest first.
    pub(crate) fn candidates(folder: &Path) -> impl Iterator<Item = Self> {
        successors(folder.canonicalize().ok(), |root| root.parent().map(Path::to_owned))
            .map(|root| Self { root })
    }

    /// Its folder, with links resolved.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Its settings file, whether or not it exists.
    pub fn settings_file(&self) -> PathBuf {
        self.root.join(".squeeze.toml")
    }

    /// Its rules folder, whether or not it exists.
    pub fn rules_folder(&self) -> PathBuf {
        self.root.join(".squeeze").join("rules")
    }

    /// With `SQUEEZE_HOME=~/.squeeze`, the rules there are the user's and not a project's.
    fn has_rules(&self) -> bool {
        let folder = self.rules_folder();
        folder.is_dir() && home::rules().and_then(|it| it.canonicalize().ok()) != Some(folder)
    }

    /// Reads its files. Links are refused, so that nothing outside the project is read.
    pub fn read(&self) -> Result<Contents> {
        refuse_special(&self.settings_file())?;
        let settings = file::read(&self.settings_file())?;
        let rules = if self.has_rules() { self.read_rules()? } else { Vec::new() };
        Ok(Contents { settings, rules, project: self.clone() })
    }

    fn read_rules(&self) -> Result<Vec<SourceFile>> {
        let folder = self.rules_folder();
        refuse_special(&self.root.join(".squeeze"))?;
        let is_hidden = |it: &walkdir::DirEntry| it.file_name().as_encoded_bytes()[0] == b'.';
        let mut size = 0;
        for (count, entry) in
            WalkDir::new(&folder).into_iter().filter_entry(|it| !is_hidden(it)).enumerate()
        {
            let entry = entry.with_context(|| format!("cannot read {}", folder.display()))?;
            refuse_special(entry.path())?;
            if entry.path().extension().is_some_and(|it| it == "toml") {
                size += entry.metadata()?.len();
            }
            ensure!(
                count <= MAX_ENTRIES && size <= MAX_RULES_SIZE,
                "{} may hold {MAX_ENTRIES} files and {} MiB of rules at most",
                folder.display(),
                MAX_RULES_SIZE >> 20
            );
        }
        Ok(read_sources(&folder)?)
    }
}

fn refuse_special(path: &Path) -> Result<()> {
    let is_special = path.symlink_metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
    ensure!(!is_special, "{path:?} is a link or a device; a project's files must be plain");
    Ok(())
}

impl Contents {
    /// The BLAKE3 hash of every file's path and text, in hexadecimal.
    pub fn hash(&self) -> String {
        let settings = self.settings.iter().flat_map(|text| [".squeeze.toml", text]);
        let rules = self.rules.iter().flat_map(|file| [&*file.path, &*file.text]);
        let mut hasher = blake3::Hasher::new();
        for part in settings.chain(rules) {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
        }
        hasher.finalize().to_hex().to_string()
    }

    /// Lays the project's settings over `settings`. A key that only the user may set is an error.
    pub fn apply_to(&self, settings: &mut Settings) -> Result<()> {
        let Some(text) = &self.settings else { return Ok(()) };
        file::apply(settings, &self.project.settings_file(), text, Author::Project)
    }
}
