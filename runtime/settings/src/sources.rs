//! Telling that settings and rules are as they were, without opening a file.
//!
//! It is for a process that makes many calls, each of which must see the latest of them.

use std::env;
use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use walkdir::WalkDir;

use crate::{Config, Key, Project, Standing, home, trust};

/// A file's times come from a clock that ticks, so a second change within one tick does not show.
/// Where times have fractions of a second, a tick is shorter than this.
const FINE_TICK: Duration = Duration::from_millis(50);
/// FAT's tick, the longest.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// The state of all that [`Config::read`] and [`Config::layers`] depend on for one folder.
pub struct Sources {
    homes: [Option<PathBuf>; 3],
    variables: Vec<(String, Option<OsString>)>,
    /// Those that are missing too, since they may be made.
    files: Vec<(PathBuf, Option<Stamp>)>,
}

impl Sources {
    /// Notes the sources of `config`, which was read for `folder`. They vouch for what is read
    /// after this. It is `None` if they cannot, as when a file has only just changed.
    pub fn of(config: &Config, folder: Option<&Path>) -> Option<Self> {
        let stamped = |path: PathBuf| {
            let stamp = Stamp::of(&path);
            stamp.as_ref().is_none_or(Stamp::is_settled).then_some((path, stamp))
        };
        let files = paths(config, folder)?.into_iter().map(stamped).collect::<Option<_>>()?;
        let variables = Key::ALL.iter().map(|key| (key.variable(), env::var_os(key.variable())));
        Some(Self { homes: homes(), variables: variables.collect(), files })
    }

    /// Whether reading them again would give the same.
    pub fn are_unchanged(&self) -> bool {
        self.homes == homes()
            && self.variables.iter().all(|(name, value)| env::var_os(name) == *value)
            && self.files.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }
}

fn homes() -> [Option<PathBuf>; 3] {
    [home::config(), home::state(), env::home_dir()]
}

fn paths(config: &Config, folder: Option<&Path>) -> Option<Vec<PathBuf>> {
    let mut paths = Vec::from_iter(home::settings_file());
    let mut rule_folders = Vec::from_iter(home::rules_folder());
    rule_folders.extend_from_slice(&config.settings.rules.value);

    let nearest = config.project.as_ref().map(|(project, _)| project.root());
    for candidate in folder.into_iter().flat_map(Project::candidates) {
        paths.extend([candidate.settings_file(), candidate.rules_folder()]);
        if Some(candidate.root()) == nearest {
            break;
        }
    }
    if let Some((project, standing)) = &config.project {
        paths.extend(trust::path());
        match standing {
            Standing::Trusted(_) | Standing::Changed => rule_folders.push(project.rules_folder()),
            Standing::Untrusted => {}
            Standing::Unreadable(_) => return None,
        }
    }
    for rule_folder in rule_folders {
        paths.extend(rule_files_and_folders(&rule_folder));
        paths.push(rule_folder);
    }
    paths.sort();
    paths.dedup();
    Some(paths)
}

/// A folder's stamp shows that a file was added to it.
fn rule_files_and_folders(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_shown = |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes()[0] != b'.';
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let entries = walk.filter_entry(is_shown).flatten();
    let counts = |entry: &walkdir::DirEntry| {
        entry.file_type().is_dir() || entry.path().extension().is_some_and(|end| end == "toml")
    };
    entries.filter(counts).map(walkdir::DirEntry::into_path)
}

/// What differs once a file is written, replaced or given other permissions.
#[derive(PartialEq)]
struct Stamp {
    size: u64,
    inode: u64,
    /// Since the epoch.
    changed: Duration,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|file| Self::from_metadata(&file))
    }

    #[cfg(unix)]
    fn from_metadata(file: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let changed = Duration::new(file.ctime().unsigned_abs(), file.ctime_nsec() as u32);
        Self { size: file.len(), inode: file.ino(), changed }
    }

    #[cfg(not(unix))]
    fn from_metadata(file: &Metadata) -> Self {
        let changed = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self { size: file.len(), inode: 0, changed: changed.unwrap_or(Duration::MAX) }
    }

    /// Whether any further change would show.
    fn is_settled(&self) -> bool {
        let tick = if self.changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        now.saturating_sub(self.changed) > tick
    }
}
