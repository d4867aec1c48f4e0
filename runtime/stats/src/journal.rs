//! The files of events: a line of JSON for each, appended without a lock.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use squeeze_engine::private;
use squeeze_settings::{Settings, home};

use crate::Event;

/// The format's version. A later format gets a folder of its own.
const VERSION: &str = "v1";
const CURRENT: &str = "events.jsonl";
const PREVIOUS: &str = "events.old.jsonl";
/// At this size the current file replaces the previous one.
const MAX_FILE: u64 = 16 << 20;
/// A longer event is not recorded.
const MAX_EVENT: usize = 8 << 10;

/// Where events go. Any number of threads and processes may share it.
#[derive(Clone, Debug)]
pub struct Journal {
    /// The first that can be written takes an event. All are read.
    folders: Vec<PathBuf>,
    max_file: u64,
}

/// What a journal holds.
#[derive(Debug, Default)]
pub struct Contents {
    /// The events, oldest first.
    pub events: Vec<Event>,
    /// How many lines were torn or damaged.
    pub damaged: usize,
}

impl Journal {
    /// The user's journal, or if the `stats` setting is off, one that records nothing.
    pub fn new(settings: &Settings) -> Self {
        if settings.stats.value { Self::of_user() } else { Self::in_folders([]) }
    }

    /// The user's journal, whatever the settings. Where an agent's sandbox makes the state folder
    /// read-only, the store's private temporary folder serves.
    pub fn of_user() -> Self {
        Self::in_folders(home::state().into_iter().chain([private::temporary_folder()]))
    }

    /// A journal under `stats/` in these folders.
    pub fn in_folders(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { folders: folders.into_iter().collect(), max_file: MAX_FILE }
    }

    /// The same with smaller or larger files.
    pub fn with_max_file(self, bytes: u64) -> Self {
        Self { max_file: bytes.max(1), ..self }
    }

    /// Whether it records anything, so that a caller can spare itself the measuring.
    pub fn is_on(&self) -> bool {
        !self.folders.is_empty()
    }

    /// Appends `events` in one write. If that fails they are lost, and the caller is not told.
    pub fn record(&self, events: &[Event]) {
        let lines = events.iter().filter_map(|it| serde_json::to_vec(it).ok());
        let mut bytes = Vec::new();
        for line in lines.filter(|it| it.len() <= MAX_EVENT) {
            // The line break comes first, so that it ends whatever a torn write has left.
            bytes.push(b'\n');
            bytes.extend(line);
        }
        if !bytes.is_empty() {
            let _ = self.folders.iter().any(|it| self.append(it, &bytes).is_ok());
        }
    }

    fn append(&self, base: &Path, bytes: &[u8]) -> io::Result<()> {
        if is_temporary(base) {
            private::create(base)?;
        }
        let folder = folder(base);
        let open = || private::options().append(true).create(true).open(folder.join(CURRENT));
        let mut file = open().or_else(|_| private::create(&folder).and_then(|()| open()))?;
        let written = file.write(bytes)? as u64;
        // Only the one write that crosses the limit moves the file, so that writers need no lock.
        let end = file.stream_position().unwrap_or(0);
        if end / self.max_file > end.saturating_sub(written) / self.max_file {
            let is_full = fs::metadata(folder.join(CURRENT)).is_ok_and(|it| it.len() >= end);
            let _ = is_full.then(|| fs::rename(folder.join(CURRENT), folder.join(PREVIOUS)));
        }
        Ok(())
    }

    /// Reads every event. A line that is not one is counted and skipped.
    pub fn read(&self) -> io::Result<Contents> {
        let mut contents = Contents::default();
        for path in self.files() {
            let Some(file) = unless_missing(File::open(&path), &path)? else { continue };
            for line in BufReader::new(file).split(b'\n') {
                let line = line.map_err(|error| naming(&path, &error))?;
                match serde_json::from_slice(&line) {
                    Ok(event) => contents.events.push(event),
                    Err(_) => contents.damaged += usize::from(!line.trim_ascii().is_empty()),
                }
            }
        }
        contents.events.sort_by_key(|it| it.time);
        Ok(contents)
    }

    /// Forgets every event.
    pub fn reset(&self) -> io::Result<()> {
        self.files().try_for_each(|path| unless_missing(fs::remove_file(&path), &path).map(drop))
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let own = self.folders.iter().filter(|it| !is_temporary(it) || private::is_ours(it));
        own.flat_map(|base| [PREVIOUS, CURRENT].map(|name| folder(base).join(name)))
    }
}

/// Whether `base` is the folder among the temporary files, which anyone may have made.
fn is_temporary(base: &Path) -> bool {
    base == private::temporary_folder()
}

fn folder(base: &Path) -> PathBuf {
    base.join("stats").join(VERSION)
}

fn unless_missing<T>(result: io::Result<T>, path: &Path) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(naming(path, &error)),
    }
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
