//! The store on disk: one owner-only file of zstd frames per original, at `v1/ID.zst`.
//!
//! A file is written under a temporary name and renamed, so writers need no lock and readers never
//! see half an original.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempPath;

use super::{Draft, Id, Store};
use crate::folder::{Folder, Listed, evict};
use crate::private;

/// The folder that names the format. A later format gets a folder of its own.
const FORMAT: &str = "v1";
/// A file whose length counts the KiB stored since the last sweep, and whose age is that sweep's.
const TALLY: &str = "tally";
/// A writer sweeps the store if this long has passed since the last sweep.
const SWEEP_INTERVAL: Duration = Duration::from_secs(3600);
/// A draft this old was left by a writer that died.
const ABANDONED: Duration = Duration::from_secs(24 * 3600);
/// An original that is stored again is compared with its file if it has fewer bytes than this.
const COMPARED: u64 = 1 << 20;
/// An original may take this many bytes, however small the store is.
const MIN_ROOM: u64 = 64 << 10;
const LEVEL: i32 = 1;

/// How much the store keeps. Of an output that is larger than all of it, it keeps the start.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Compressed bytes. Sweeps come after each sixteenth of this, so it can be passed by as much.
    pub size: u64,
    /// The time since an original was last stored.
    pub age: Duration,
}

impl Limits {
    /// The compressed bytes that one original may take.
    fn room(self) -> u64 {
        self.size.max(MIN_ROOM)
    }
}

impl Default for Limits {
    /// 1 GiB and 30 days.
    fn default() -> Self {
        Self { size: 1 << 30, age: Duration::from_secs(30 * 24 * 3600) }
    }
}

/// Originals in the first of some folders that can be written.
pub struct DiskStore {
    folders: Vec<Folder>,
    limits: Limits,
}

impl DiskStore {
    /// A store in `folder`, or where that is read-only or full, in a private temporary folder.
    pub fn new(folder: Option<PathBuf>, limits: Limits) -> Self {
        Self::in_folders(folder.into_iter().chain([private::temporary_folder()]).collect(), limits)
    }

    /// A store in these folders and no others.
    pub fn in_folders(folders: Vec<PathBuf>, limits: Limits) -> Self {
        Self { folders: folders.into_iter().map(Folder::new).collect(), limits }
    }

    /// Those of `ids` that it lacks. Whose its folders are is asked once for all of them.
    pub fn missing(&self, ids: &[Id]) -> Vec<Id> {
        let folders: Vec<Folder> = self.own_folders().collect();
        let is_there = |id| folders.iter().any(|folder| folder.path().join(file_name(id)).exists());
        ids.iter().filter(|id| !is_there(id)).cloned().collect()
    }

    fn find(&self, id: &Id) -> Option<PathBuf> {
        self.own_folders()
            .map(|folder| folder.path().join(file_name(id)))
            .find(|path| path.exists())
    }

    fn own_folders(&self) -> impl Iterator<Item = Folder> {
        self.folders.iter().filter(|root| root.is_ours()).map(|root| root.child(FORMAT))
    }
}

impl Store for DiskStore {
    fn draft(&self) -> io::Result<Box<dyn Draft + '_>> {
        Ok(Box::new(DiskDraft::in_first_of(&self.folders, self.limits)?))
    }

    fn open(&self, id: &Id) -> io::Result<Option<Box<dyn Read + Send + '_>>> {
        let Some(path) = self.find(id) else { return Ok(None) };
        Ok(Some(Box::new(zstd::Decoder::new(File::open(path)?)?)))
    }

    fn has(&self, id: &Id) -> bool {
        self.find(id).is_some()
    }

    fn ids(&self) -> Vec<Id> {
        let files = self.own_folders().flat_map(|folder| folder.list());
        files.filter_map(|file| file.name().strip_suffix(".zst")?.parse().ok()).collect()
    }

    fn sure_size(&self) -> u64 {
        // Compression adds far less than this to what it cannot shrink.
        self.limits.room() / 2
    }

    fn discard(&self, id: &Id) {
        let _ = self.find(id).map(fs::remove_file);
    }
}

struct DiskDraft<'s> {
    file: File,
    /// The temporary name, until the draft is committed.
    path: Option<TempPath>,
    /// The length of the whole frames in the file.
    len: u64,
    folder: Folder,
    /// The folders to try if this one has no room for the first block.
    others: &'s [Folder],
    limits: Limits,
}

impl Draft for DiskDraft<'_> {
    fn append(&mut self, block: &[u8]) -> io::Result<()> {
        self.write(&zstd::bulk::compress(block, LEVEL)?)
    }

    fn append_within_limit(&mut self, mut block: &[u8]) -> io::Result<usize> {
        let room = self.limits.room().saturating_sub(self.len);
        while !block.is_empty() {
            let frame = zstd::bulk::compress(block, LEVEL)?;
            if frame.len() as u64 <= room {
                self.make_room(frame.len() as u64);
                self.write(&frame)?;
                break;
            }
            // A little less than its share, and whole lines if there are any.
            let share =
                &block[..(block.len() as u64 * room / frame.len() as u64 * 15 / 16) as usize];
            block = memchr::memrchr(b'\n', share).map_or(share, |last| &share[..=last]);
        }
        Ok(block.len())
    }

    fn replay(&mut self) -> io::Result<Box<dyn Read + Send + '_>> {
        if self.len == 0 {
            return Ok(Box::new(io::empty()));
        }
        self.file.rewind()?;
        Ok(Box::new(zstd::Decoder::new((&self.file).take(self.len))?))
    }

    fn commit(&mut self, id: &Id) -> io::Result<()> {
        let name = file_name(id);
        let target = self.folder.path().join(&name);
        if let Some(path) = self.path.take() {
            // Renaming over a file makes some file systems wait for the disk.
            let is_stored = self.len < COMPARED
                && fs::read(&target).is_ok_and(|old| fs::read(&path).is_ok_and(|new| old == new));
            if is_stored && self.folder.touch(&name).is_ok() {
                self.path = Some(path);
                return Ok(());
            }
            path.persist(&target)?;
            // The original is safe, and a sweep that fails is tried again by the next writer.
            let _ = self.sweep_if_due(&target);
        }
        Ok(())
    }
}

impl<'s> DiskDraft<'s> {
    fn in_first_of(mut roots: &'s [Folder], limits: Limits) -> io::Result<Self> {
        let mut causes = Vec::new();
        while let Some(root) = roots.split_off_first() {
            let folder = root.child(FORMAT);
            match folder.draft(&[]) {
                Ok(draft) => {
                    let (file, path) = draft.into_parts();
                    return Ok(Self {
                        file,
                        path: Some(path),
                        len: 0,
                        folder,
                        others: roots,
                        limits,
                    });
                }
                Err(error) => causes.push(format!("{}: {error}", root.path().display())),
            }
        }
        Err(io::Error::other(causes.join("; ")))
    }

    fn write(&mut self, frame: &[u8]) -> io::Result<()> {
        if let Err(error) = self.file.write_all(frame) {
            // What is past the limits may be what fills the disk, and no commit will now sweep it.
            sweep(&self.folder, self.limits, Spared::Youngest);
            let moved = (self.len == 0).then(|| Self::in_first_of(self.others, self.limits).ok());
            *self = moved.flatten().ok_or(error)?;
            return self.write(frame);
        }
        self.len += frame.len() as u64;
        Ok(())
    }

    /// Sweeps each time that a large draft grows by a sixteenth of the store, so that the size
    /// holds while a command runs.
    fn make_room(&self, more: u64) {
        let (step, len) = ((self.limits.size / 16).max(MIN_ROOM), self.len + more);
        if len / step > self.len / step {
            let left = Limits { size: self.limits.size.saturating_sub(len), ..self.limits };
            sweep(&self.folder, left, Spared::None);
        }
    }

    fn sweep_if_due(&self, newest: &Path) -> io::Result<()> {
        let mut tally = self.folder.append(TALLY)?;
        let before = tally.metadata()?;
        let kib = self.len.div_ceil(1024);
        let born = before.created().or_else(|_| before.modified())?;
        let age = born.elapsed().unwrap_or_default();
        if (before.len() + kib) * 1024 < self.limits.size / 16 && age < SWEEP_INTERVAL {
            return tally.write_all(&vec![b'.'; kib as usize]);
        }
        fs::remove_file(self.folder.path().join(TALLY))?;
        sweep(&self.folder, self.limits, Spared::Newest(newest));
        Ok(())
    }
}

fn file_name(id: &Id) -> String {
    format!("{id}.zst")
}

/// The original that a sweep leaves in any case.
enum Spared<'a> {
    Newest(&'a Path),
    Youngest,
    None,
}

/// Removes abandoned drafts, then the originals past the limits, oldest first.
fn sweep(folder: &Folder, limits: Limits, spared: Spared<'_>) {
    folder.sweep(|file| file.is_draft() && file.age() > ABANDONED);
    let originals: Vec<Listed> =
        folder.list().filter(|file| file.name().ends_with(".zst")).collect();
    let spared = match spared {
        Spared::Newest(path) => Some(path.to_owned()),
        Spared::Youngest => {
            originals.iter().max_by_key(|file| file.modified).map(|file| file.path.clone())
        }
        Spared::None => None,
    };
    evict(originals, limits.size, limits.age, |file| Some(&file.path) == spared.as_ref());
}
