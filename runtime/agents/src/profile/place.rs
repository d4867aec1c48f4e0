//! Paths that depend on the system, on variables and on which files exist.

use std::env::consts::OS;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::folders::folder_in;

/// A list of paths, of which the first that applies is taken. The last must always apply.
///
/// A path starts with `~`, or with `$NAME` and then applies only if that variable is set, or else
/// lies in the agent's folder. `{ existing = PATH }` applies if there is such a file, and
/// `{ on = "macos", path = PATH }` on that system.
#[derive(Deserialize)]
#[serde(try_from = "Vec<Choice>")]
pub struct Place(Vec<Choice>);

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Choice {
    Plain(String),
    Existing { existing: String },
    OnSystem { on: String, path: String },
}

impl TryFrom<Vec<Choice>> for Place {
    type Error = &'static str;

    fn try_from(choices: Vec<Choice>) -> Result<Self, Self::Error> {
        match choices.last() {
            Some(Choice::Plain(path)) if !path.starts_with('$') => Ok(Self(choices)),
            _ => Err("the last path must have no variable and no condition"),
        }
    }
}

impl Place {
    pub(crate) fn find(&self, home: &Path, folder: &Path) -> PathBuf {
        let expand = |path: &str| {
            let (first, rest) = path.split_once('/').unwrap_or((path, ""));
            let start = match first.strip_prefix('$') {
                Some(variable) => folder_in(variable)?,
                None if Path::new(path).has_root() => return Some(path.into()),
                None if first == "~" => home.to_owned(),
                None => folder.join(first),
            };
            Some(rest.split_terminator('/').fold(start, |path, name| path.join(name)))
        };
        let found = self.0.iter().find_map(|choice| match choice {
            Choice::Plain(path) => expand(path),
            Choice::Existing { existing } => expand(existing).filter(|path| path.exists()),
            Choice::OnSystem { on, path } => expand(path).filter(|_| on == OS),
        });
        found.expect("the last path always applies")
    }
}
