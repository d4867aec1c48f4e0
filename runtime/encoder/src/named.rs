//! Finding the encoder that a setting names.

use std::path::PathBuf;

use anyhow::{Context, Result};
use squeeze_settings::EncoderName;

use crate::{Encoder, hub};

impl Encoder {
    /// Loads the encoder that a setting names, if any. One from the hub is fetched on first use,
    /// which `announce` is told of.
    pub fn open(name: &EncoderName, announce: impl Fn(&str)) -> Result<Option<Self>> {
        Ok(Self::find(name, &announce)?.map(|(encoder, _)| encoder))
    }

    /// The same, with the folder of its files.
    pub(crate) fn find(
        name: &EncoderName,
        announce: &dyn Fn(&str),
    ) -> Result<Option<(Self, PathBuf)>> {
        match name {
            EncoderName::None => Ok(None),
            EncoderName::Hub(owner, name) => hub::open(owner, name, announce).map(Some),
            EncoderName::Folder(folder) => Self::load(folder)
                .with_context(|| format!("cannot load the encoder in {}", folder.display()))
                .map(|encoder| Some((encoder, folder.clone()))),
        }
    }
}
