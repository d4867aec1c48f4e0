//! The type of the `encoder` setting.

use std::path::{Path, PathBuf};

use crate::{Named, Value};

/// The longest part of a name on the hub.
const MAX_PART: usize = 96;

/// Where an encoder comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EncoderName {
    /// There is none.
    None,
    /// A model on the hub. Its owner and name are safe as parts of an address or a path.
    Hub(String, String),
    /// A folder with a model's files.
    Folder(PathBuf),
}

impl EncoderName {
    /// Reads a flag, where a folder that exists wins over a name.
    ///
    /// A variable does not read so, or any project could stand in for the user's model.
    pub fn from_flag(text: &str) -> Result<Self, String> {
        Ok(match Self::from_text(text)? {
            Self::Hub(..) if Path::new(text).is_dir() => Self::Folder(text.into()),
            name => name,
        })
    }
}

fn is_part_of_name(part: &str) -> bool {
    let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    (part.len() <= MAX_PART && part.starts_with(is_word) && part.ends_with(is_word))
        && part.chars().all(|it| is_word(it) || matches!(it, '-' | '.'))
        && !part.contains("..")
}

impl Value for EncoderName {
    fn from_text(text: &str) -> Result<Self, String> {
        let Named(Some(text)) = Named::from_text(text)? else { return Ok(Self::None) };
        Ok(match text.split_once('/') {
            Some((owner, name)) if is_part_of_name(owner) && is_part_of_name(name) => {
                Self::Hub(owner.to_owned(), name.to_owned())
            }
            _ => Self::Folder(text.into()),
        })
    }

    fn from_toml(value: &toml::Value, folder: &Path) -> Result<Self, String> {
        let text = value.as_str().ok_or("give a name or a folder in quotes")?;
        Ok(match Self::from_text(text)? {
            Self::Folder(_) => Self::Folder(Vec::from_toml(value, folder)?.remove(0)),
            name => name,
        })
    }

    fn to_toml(&self) -> toml::Value {
        match self {
            Self::None => "none".into(),
            Self::Hub(owner, name) => format!("{owner}/{name}").into(),
            Self::Folder(path) => path.display().to_string().into(),
        }
    }
}
