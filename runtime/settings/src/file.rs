//! Reading a settings file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use squeeze_engine::decode;
use toml::Spanned;

use crate::keys::{Given, Key, Origin, Settings};

/// The version of the settings file that this squeeze reads.
const FORMAT: i64 = 1;
/// The largest settings file, in bytes.
const MAX_SETTINGS_SIZE: usize = 64 << 10;

/// Whose file it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    User,
    Project,
}

/// The text of a settings file with `\n` line ends, or `None` if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<String>> {
    let mut text = String::new();
    let read = File::open(path).and_then(|file| {
        let mut bytes = Vec::new();
        decode(file).take(MAX_SETTINGS_SIZE as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_SETTINGS_SIZE {
            return Err(io::Error::other(format!("it may hold {MAX_SETTINGS_SIZE} bytes at most")));
        }
        bytes.as_slice().read_to_string(&mut text)
    });
    match read {
        Ok(_) => Ok(Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Lays the settings in `text`, which was read from `path`, over `settings`.
pub(crate) fn apply(settings: &mut Settings, path: &Path, text: &str, by: Author) -> Result<()> {
    let at = |offset: usize| {
        let line_ends = text.bytes().take(offset).filter(|&byte| byte == b'\n');
        Origin::File(path.to_owned(), 1 + line_ends.count())
    };
    let mut table: BTreeMap<Spanned<String>, toml::Value> =
        toml::from_str(text).map_err(|error| {
            let place = at(error.span().map_or(0, |it| it.start));
            anyhow!("{place}: not valid TOML: {}", error.message())
        })?;
    if let Some((name, format)) = table.remove_entry("format") {
        ensure!(
            format.as_integer() == Some(FORMAT),
            "{}: this squeeze reads settings of `format = {FORMAT}`, not `format = {format}`",
            at(name.span().start)
        );
    }
    for (name, value) in &table {
        let (origin, name) = (at(name.span().start), name.get_ref());
        let key = Key::ALL.iter().find(|key| key.name == name).with_context(|| {
            format!("{origin}: unknown key `{}`; {}", name.escape_debug(), suggestion(name))
        })?;
        ensure!(
            by == Author::User || !key.is_user_only,
            "{origin}: a project cannot set `{name}`; only the user's own settings can"
        );
        key.set(settings, Given::Toml { value, folder: path.parent().unwrap_or(path) }, origin)?;
    }
    Ok(())
}

fn suggestion(wrong: &str) -> String {
    let wrong = wrong.chars().take(64).collect::<String>().to_lowercase();
    let names = || Key::ALL.iter().map(|key| key.name).chain(["format"]);
    match names().map(|name| (strsim::osa_distance(&wrong, name), name)).min() {
        Some((distance, name)) if distance <= wrong.len().div_ceil(3) => {
            format!("did you mean `{name}`?")
        }
        _ => format!("use one of `{}`", names().collect::<Vec<_>>().join("`, `")),
    }
}
