//! The types of settings, as files, variables and flags spell them.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use squeeze_engine::{Budget, Fidelity, MAX_MIN_SIZE, MIN_BUDGET};

/// The type of a setting. An error is advice on what to write.
pub trait Value: Sized {
    /// Reads the text of a variable or a flag.
    fn from_text(text: &str) -> Result<Self, String>;

    /// Reads a value of a settings file in `_folder`. By default it reads as its text does.
    fn from_toml(value: &toml::Value, _folder: &Path) -> Result<Self, String> {
        match value {
            toml::Value::String(text) => Self::from_text(text),
            other => Self::from_text(&other.to_string()),
        }
    }

    /// The value as a settings file gives it.
    fn to_toml(&self) -> toml::Value;
}

impl Value for bool {
    fn from_text(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok(true),
            "false" | "0" | "no" | "off" => Ok(false),
            _ => Err("give `true` or `false`".to_owned()),
        }
    }

    fn to_toml(&self) -> toml::Value {
        (*self).into()
    }
}

impl Value for usize {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| "give a whole number".to_owned())
    }

    fn to_toml(&self) -> toml::Value {
        i64::try_from(*self).unwrap_or(i64::MAX).into()
    }
}

impl Value for Budget {
    fn from_text(text: &str) -> Result<Self, String> {
        match (text, text.parse()) {
            (_, Ok(tokens @ MIN_BUDGET..)) => Ok(Self::Tokens(tokens)),
            ("none", _) => Ok(Self::Unlimited),
            ("auto", _) => Ok(Self::ByKind),
            _ => Err(format!("give a number of tokens, {MIN_BUDGET} or more, or `none` or `auto`")),
        }
    }

    fn to_toml(&self) -> toml::Value {
        match *self {
            Self::ByKind => "auto".into(),
            Self::Unlimited => "none".into(),
            Self::Tokens(tokens) => tokens.to_toml(),
        }
    }
}

impl Value for Fidelity {
    fn from_text(text: &str) -> Result<Self, String> {
        let mut all = [Self::Lossless, Self::Balanced, Self::Aggressive].into_iter();
        all.find(|it| it.to_toml().as_str() == Some(text))
            .ok_or_else(|| "give `lossless`, `balanced` or `aggressive`".to_owned())
    }

    fn to_toml(&self) -> toml::Value {
        match self {
            Self::Lossless => "lossless".into(),
            Self::Balanced => "balanced".into(),
            Self::Aggressive => "aggressive".into(),
        }
    }
}

impl Value for ByteSize {
    fn from_text(text: &str) -> Result<Self, String> {
        let text: String = text.split_whitespace().collect();
        text.parse().map_err(|_| r#"give a size, such as 2000, "4 KiB" or "1 GB""#.to_owned())
    }

    fn to_toml(&self) -> toml::Value {
        let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
        match units.into_iter().find(|(bits, _)| self.0 > 0 && self.0.trailing_zeros() >= *bits) {
            Some((bits, unit)) => format!("{} {unit}", self.0 >> bits).into(),
            None => i64::try_from(self.0).unwrap_or(i64::MAX).into(),
        }
    }
}

/// A number of bytes that the engine can hold before it decides whether to shrink.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MinSize(pub usize);

impl Value for MinSize {
    fn from_text(text: &str) -> Result<Self, String> {
        match usize::try_from(ByteSize::from_text(text)?.0) {
            Ok(bytes @ ..=MAX_MIN_SIZE) => Ok(Self(bytes)),
            _ => Err(format!("give {} MiB at most, or set `disabled`", MAX_MIN_SIZE >> 20)),
        }
    }

    fn to_toml(&self) -> toml::Value {
        ByteSize(self.0 as u64).to_toml()
    }
}

impl Value for Duration {
    fn from_text(text: &str) -> Result<Self, String> {
        let time = humantime::parse_duration(text).ok().filter(|it| it.as_secs() > 0);
        time.ok_or_else(|| r#"give a time with its unit, such as "30 days" or "12h""#.to_owned())
    }

    fn to_toml(&self) -> toml::Value {
        humantime::format_duration(*self).to_string().into()
    }
}

/// Paths: in a variable joined as in `PATH`, and in a file relative to its folder or to `~`.
impl Value for Vec<PathBuf> {
    fn from_text(text: &str) -> Result<Self, String> {
        Ok(env::split_paths(text).filter(|it| !it.as_os_str().is_empty()).collect())
    }

    fn from_toml(value: &toml::Value, folder: &Path) -> Result<Self, String> {
        let resolve = |item: &toml::Value| {
            let text = item.as_str().filter(|it| !it.is_empty());
            let path = Path::new(text.ok_or("give a path in quotes, or a list of them")?);
            Ok(match (path.strip_prefix("~"), env::home_dir()) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => folder.join(path),
            })
        };
        value.as_array().map_or(std::slice::from_ref(value), |it| it).iter().map(resolve).collect()
    }

    fn to_toml(&self) -> toml::Value {
        self.iter().map(|it| it.display().to_string()).collect::<Vec<_>>().into()
    }
}
