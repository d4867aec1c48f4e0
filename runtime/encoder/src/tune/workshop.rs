//! The folder that a run trains into: whose it is, its checkpoint and its result.
//!
//! Its first file says what the run started from, and is locked while the run lasts. Tensors get
//! their file's name only when they are whole, and the model's weights come last.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use candle_core::{Device, Tensor, safetensors};
use serde::{Deserialize, Serialize};
use squeeze_engine::folder::unless_missing;

use super::lesson::Lesson;
use super::recipe::Recipe;
use crate::{CONFIG, TOKENIZER, WEIGHTS};

const ORIGIN: &str = "squeeze-training.json";
const CHECKPOINT: &str = "checkpoint.safetensors";
const DRAFT: &str = "draft.safetensors";
/// It changes with the checkpoint's layout, and with the method of training.
const VERSION: u32 = 1;
const ADVICE: &str = "remove it, or name another folder";

/// All that decides the result of a run. The model and the cases are there as hashes.
#[derive(Serialize, Deserialize)]
pub(super) struct Origin {
    version: u32,
    model: String,
    cases: String,
    settings: String,
}

impl Origin {
    pub fn of(base: &Path, lessons: &[Lesson], recipe: Recipe) -> Result<Self> {
        let mut model = blake3::Hasher::new();
        for name in [CONFIG, TOKENIZER, WEIGHTS] {
            model.update_reader(File::open(base.join(name))?)?;
        }
        let Recipe { epochs, layers, rate } = recipe;
        Ok(Self {
            version: VERSION,
            model: model.finalize().to_string(),
            cases: blake3::hash(&serde_json::to_vec(lessons)?).to_string(),
            settings: format!("--epochs {epochs} --layers {layers} --learning-rate {rate}"),
        })
    }

    /// What sets an `earlier` run apart from this one.
    fn difference(&self, earlier: &Self) -> Option<String> {
        Some(match () {
            () if earlier.version != self.version => "by another version of squeeze".to_owned(),
            () if earlier.model != self.model => "from another model".to_owned(),
            () if earlier.cases != self.cases => "on other cases, or under other rules".to_owned(),
            () if earlier.settings != self.settings => format!("with {}", earlier.settings),
            () => return None,
        })
    }
}

pub(super) struct Workshop {
    folder: PathBuf,
    _lock: File,
}

impl Workshop {
    /// Takes `folder` for the run, if it is new, empty or that run's own.
    pub fn enter(folder: &Path, origin: &Origin) -> Result<Self> {
        let (shown, path) = (folder.display(), folder.join(ORIGIN));
        let unwritable = || format!("cannot write in the folder {shown}");
        fs::create_dir_all(folder).with_context(unwritable)?;
        let files = fs::read_dir(folder).with_context(unwritable)?.count();
        let foreign =
            || format!("{shown} holds files that are not from this training; name a new folder");
        ensure!(files == 0 || path.is_file(), foreign());
        let file = File::options().read(true).append(true).create(true).open(path);
        let mut file = file.with_context(unwritable)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another process is training into {shown}");
        }
        let mut earlier = Vec::new();
        file.read_to_end(&mut earlier).with_context(unwritable)?;
        if earlier.is_empty() && files <= 1 {
            let written = file.write_all(&serde_json::to_vec_pretty(origin)?);
            written.and_then(|()| file.sync_all()).with_context(unwritable)?;
        } else {
            let earlier = serde_json::from_slice(&earlier).ok().with_context(foreign)?;
            if let Some(difference) = origin.difference(&earlier) {
                bail!("{shown} was trained {difference}; {ADVICE}");
            }
        }
        Ok(Self { folder: folder.to_owned(), _lock: file })
    }

    pub fn is_finished(&self) -> bool {
        self.folder.join(WEIGHTS).exists()
    }

    /// Gives the checkpoint to `restore`, and says whether there was one.
    pub fn resume(
        &self,
        restore: impl FnOnce(&HashMap<String, Tensor>) -> Result<()>,
    ) -> Result<bool> {
        let path = self.folder.join(CHECKPOINT);
        if !path.exists() {
            return Ok(false);
        }
        let state = safetensors::load(&path, &Device::Cpu).map_err(anyhow::Error::from);
        state
            .and_then(|state| restore(&state))
            .with_context(|| format!("cannot resume from {}; {ADVICE}", path.display()))?;
        Ok(true)
    }

    pub fn save(&self, state: &HashMap<String, Tensor>) -> Result<()> {
        self.write(CHECKPOINT, state)
    }

    /// Writes the model, which has the other files of `base`.
    pub fn finish(&self, base: &Path, weights: &HashMap<String, Tensor>) -> Result<()> {
        for name in [CONFIG, TOKENIZER] {
            // A copy would be read-only if its source is, and could then not be written again.
            let path = self.folder.join(name);
            fs::write(&path, fs::read(base.join(name))?)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        self.write(WEIGHTS, weights)?;
        self.tidy()
    }

    /// Removes what a finished run no longer needs.
    pub fn tidy(&self) -> Result<()> {
        unless_missing(fs::remove_file(self.folder.join(CHECKPOINT)))?;
        Ok(())
    }

    fn write(&self, name: &str, tensors: &HashMap<String, Tensor>) -> Result<()> {
        let (draft, path) = (self.folder.join(DRAFT), self.folder.join(name));
        let write = || -> Result<()> {
            safetensors::save(tensors, &draft)?;
            File::options().append(true).open(&draft)?.sync_all()?;
            Ok(fs::rename(&draft, &path)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}
