//! The ledger on disk: one owner-only JSON file per entry, at `v1/K/KEY`.
//!
//! A file is written under a temporary name and renamed only if its own is free. So the first of
//! two writers wins, nobody needs a lock, and a killed process leaves no half entry.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use memchr::memmem;
use squeeze_engine::{PLACEHOLDER, private};

use super::cache::{Cache, Cached};
use super::entry::Entry;
use super::key::Key;

/// The folder that names the format. A later format gets a folder of its own.
const FORMAT: &str = "v1";
/// How often a replay renews a file's time, and a folder is swept.
const DAY: Duration = Duration::from_secs(24 * 3600);
/// 90 days past the last replay, which may have come a day after the file's time.
const LIFETIME: Duration = DAY.saturating_mul(91);
/// A file whose time is that of its folder's last sweep.
const SWEPT: &str = "swept";
const DRAFT_PREFIX: &str = "draft-";

pub(super) struct Ledger {
    root: PathBuf,
    cache: Mutex<Cache>,
}

impl Ledger {
    pub fn new(root: PathBuf) -> Self {
        Self { root, cache: Mutex::default() }
    }

    /// The entry for `key`, which then lives on. A damaged file counts as none.
    pub fn replay(&self, key: Key) -> io::Result<Option<Arc<Entry>>> {
        let cached = self.cache().get(key);
        let mut cached = match cached {
            Some(cached) if cached.touched.is_some_and(|it| age(it) < DAY) => {
                return Ok(Some(cached.entry));
            }
            Some(cached) => cached,
            None => match self.read(key)? {
                Some(read) => read,
                None => return Ok(None),
            },
        };
        if cached.touched.is_none_or(|it| age(it) >= DAY) {
            // What has been sent is replayed even if this fails; the next replay tries again.
            let renewed = touch(&self.path(key)).or_else(|_| self.write(key, &cached.entry));
            cached.touched = renewed.ok().map(|()| SystemTime::now());
        }
        self.cache().put(key, cached.clone());
        Ok(Some(cached.entry))
    }

    /// Whether `key` has a file, be it damaged.
    pub fn has_file(&self, key: Key) -> bool {
        self.path(key).exists()
    }

    /// Records `entry` unless another writer was first, and gives the one that stands.
    pub fn record(&self, key: Key, entry: Arc<Entry>) -> io::Result<Arc<Entry>> {
        let mut written = self.write(key, &entry);
        if written.as_ref().is_err_and(|it| it.kind() == ErrorKind::AlreadyExists) {
            if let Some(first) = self.read(key)? {
                self.cache().put(key, first.clone());
                return Ok(first.entry);
            }
            // The file is damaged, as a power cut may leave it.
            written = fs::remove_file(self.path(key)).and_then(|()| self.write(key, &entry));
        }
        written?;
        self.cache().put(key, Cached { entry: entry.clone(), touched: Some(SystemTime::now()) });
        Ok(entry)
    }

    /// Holds an entry that could not be recorded, so that a later replay can record it.
    pub fn remember(&self, key: Key, entry: Arc<Entry>) {
        self.cache().put(key, Cached { entry, touched: None });
    }

    /// A problem with the ledger, for the user.
    pub fn problem(&self, error: &io::Error) -> String {
        format!("results go whole: cannot use the ledger in {}: {error}", self.root.display())
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sixteen folders share the entries, so that a sweep is short.
    fn folder(&self, key: Key) -> PathBuf {
        self.root.join(FORMAT).join(format!("{:x}", key.0 >> 124))
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder(key).join(key.to_string())
    }

    fn read(&self, key: Key) -> io::Result<Option<Cached>> {
        let mut file = match File::open(self.path(key)) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            Ok(_) if !private::is_ours(&self.root) => {
                return Err(io::Error::other("it belongs to another user"));
            }
            opened => opened?,
        };
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let touched = file.metadata()?.modified().ok();
        let entry = serde_json::from_slice(&bytes).ok();
        Ok(entry.map(|entry| Cached { entry: Arc::new(entry), touched }))
    }

    fn write(&self, key: Key, entry: &Entry) -> io::Result<()> {
        let folder = self.folder(key);
        // Their `AlreadyExists` means that a file is in the way, and not that a writer was first.
        let folders = private::create(&self.root).and_then(|()| private::create(&folder));
        folders.map_err(|error| io::Error::other(error.to_string()))?;
        let mut draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(&folder)?;
        draft.write_all(&serde_json::to_vec(entry)?)?;
        draft.persist_noclobber(self.path(key))?;
        // The entry is safe, and a sweep that fails is made up for by the next.
        let _ = sweep_if_due(&folder);
        Ok(())
    }
}

fn age(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_default()
}

fn touch(path: &Path) -> io::Result<()> {
    File::options().write(true).open(path)?.set_modified(SystemTime::now())
}

/// Removes expired entries, and the drafts of writers that died.
fn sweep_if_due(folder: &Path) -> io::Result<()> {
    let swept = folder.join(SWEPT);
    if swept.metadata().and_then(|it| it.modified()).is_ok_and(|it| age(it) < DAY) {
        return Ok(());
    }
    private::options().create(true).write(true).open(swept)?.set_modified(SystemTime::now())?;
    for file in fs::read_dir(folder)?.flatten() {
        let is_draft = file.file_name().to_string_lossy().starts_with(DRAFT_PREFIX);
        let lifetime = if is_draft { DAY } else { LIFETIME };
        if file.metadata().and_then(|it| it.modified()).is_ok_and(|it| age(it) > lifetime) {
            let _ = if is_draft { fs::remove_file(file.path()) } else { expire(&file.path()) };
        }
    }
    Ok(())
}

/// A result without a file goes as it came. So the file of one whose secret the provider has not
/// seen is only emptied, which has the result decided again if its conversation comes back.
fn expire(path: &Path) -> io::Result<()> {
    let entry = fs::read(path)?;
    if entry.is_empty() || memmem::find(&entry, PLACEHOLDER.as_bytes()).is_some() {
        return fs::write(path, "");
    }
    fs::remove_file(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(text: &str) -> Arc<Entry> {
        Arc::new(Entry { text: Some(text.to_owned()), ..Entry::default() })
    }

    fn backdate(path: &Path, days: u32) {
        let file = File::options().write(true).open(path).unwrap();
        file.set_modified(SystemTime::now() - DAY * days).unwrap();
    }

    #[test]
    fn the_first_writer_wins() {
        let home = tempfile::tempdir().unwrap();
        let [first, second] = [(); 2].map(|()| Ledger::new(home.path().to_owned()));
        assert_eq!(first.record(Key(1), entry("first")).unwrap(), entry("first"));
        assert_eq!(second.record(Key(1), entry("second")).unwrap(), entry("first"));
        assert_eq!(second.replay(Key(1)).unwrap(), Some(entry("first")));
    }

    #[test]
    fn an_entry_lives_90_days_past_its_last_replay() {
        let home = tempfile::tempdir().unwrap();
        let restarted = || Ledger::new(home.path().to_owned());
        let ledger = restarted();
        for (key, days) in [(Key(1), 90), (Key(2), 92), (Key(3), 92)] {
            ledger.record(key, entry("text")).unwrap();
            backdate(&ledger.path(key), days);
        }
        let draft = ledger.folder(Key(1)).join("draft-of-a-killed-writer");
        fs::write(&draft, "{\"te").unwrap();
        backdate(&draft, 2);
        backdate(&ledger.folder(Key(1)).join(SWEPT), 2);

        restarted().replay(Key(3)).unwrap();
        restarted().record(Key(4), entry("text")).unwrap();
        let lives = [1, 2, 3].map(|it| restarted().replay(Key(it)).unwrap().is_some());
        assert_eq!(lives, [true, false, true]);
        assert!(!draft.exists());
    }

    #[test]
    fn an_expired_entry_that_masked_a_secret_leaves_an_empty_file() {
        let home = tempfile::tempdir().unwrap();
        let ledger = Ledger::new(home.path().to_owned());
        ledger.record(Key(1), entry("key=[REDACTED:github-token]")).unwrap();
        for next in [Key(2), Key(3)] {
            backdate(&ledger.path(Key(1)), 92);
            backdate(&ledger.folder(Key(1)).join(SWEPT), 2);
            ledger.record(next, entry("text")).unwrap();
            assert_eq!(fs::read(ledger.path(Key(1))).unwrap(), b"");
        }
    }

    #[test]
    fn a_damaged_entry_is_replaced() {
        let home = tempfile::tempdir().unwrap();
        let restarted = || Ledger::new(home.path().to_owned());
        restarted().record(Key(1), entry("first")).unwrap();
        fs::write(restarted().path(Key(1)), "{\"text\":\"fi").unwrap();
        assert_eq!(restarted().replay(Key(1)).unwrap(), None);
        restarted().record(Key(1), entry("second")).unwrap();
        assert_eq!(restarted().replay(Key(1)).unwrap(), Some(entry("second")));
    }
}
