//! A conversation's lines on disk: in `v2/PERIOD/XX`, a file that it shares with others.
//!
//! Files are only appended to, in one write each time, so nobody needs a lock and all readers see
//! the same order. They expire by whole periods.
//!
//! A period has 30 days, and `XX` is the first byte of the conversation's hash. Each line is that
//! hash, a tab and a JSON object: a hash of the result and its call, the reader, and the masked
//! text that is sent, if that differs from what came. A line takes about 190 bytes beside its text.
//! The first line for a result and reader stands. Each answered request adds a line with the
//! conversation's standing, of which the last counts. A conversation in use is copied into the current
//! period, and a period is removed after three more have passed. Lines are not flushed to the disk,
//! so a power cut can lose the latest.
//!
//! Version 1, in `ledger/v1/`, has a JSON file per result. Its entries are replayed, masked again
//! and copied into version 2 as they are needed, and removed 90 days after that.

use std::cell::OnceCell;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::SystemTime;

use squeeze_engine::folder::Folder;

use super::entry::LedgerEntry;
use super::{Ledger, News, Record, v1};
use crate::{Key, Scope};

/// The folder that names the format. A later format gets a folder of its own.
const FORMAT: &str = "v2";
const PERIOD_SECONDS: u64 = 30 * 24 * 3600;
/// How many periods before the current one are kept.
const KEPT: u64 = 3;

/// A conversation's ledger, under `ledger/` in a state folder.
pub struct DiskLedger {
    root: Folder,
    conversation: Key,
    /// Gives the number of the period that runs now.
    clock: Box<dyn Fn() -> u64 + Send>,
    /// The period whose file is being followed, and how far that has been read.
    period: Option<u64>,
    read_to: u64,
    /// Whether there is a ledger of version 1. It is asked once after each read, and not for each key.
    has_v1: OnceCell<bool>,
}

impl DiskLedger {
    /// The ledger of `scope` in the folder `state`.
    pub fn open(state: &Path, scope: Scope) -> Self {
        let now = || SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
        Self {
            root: Folder::new(scope.tenant.place(state, "ledger")),
            conversation: scope.conversation,
            clock: Box::new(move || now() / PERIOD_SECONDS),
            period: None,
            read_to: 0,
            has_v1: OnceCell::new(),
        }
    }

    #[cfg(test)]
    pub(super) fn in_period(self, period: u64) -> Self {
        Self { clock: Box::new(move || period), ..self }
    }

    /// Hands `take` each of the conversation's records from the offset `start` on, and gives the
    /// offset to go on from; `None` if the file no longer reaches `start`. A damaged line counts
    /// as none.
    fn read_file(
        &self,
        period: u64,
        start: u64,
        take: impl FnMut(Record),
    ) -> io::Result<Option<u64>> {
        let Some(mut file) = self.folder(period).open(&self.file_name())? else {
            return Ok((start == 0).then_some(0));
        };
        let len = file.metadata()?.len();
        if len <= start {
            return Ok((len == start).then_some(start));
        }
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        file.read_to_end(&mut bytes)?;
        // Another writer's last line may not be there in full yet.
        bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |at| at + 1));
        let label = self.label();
        let starts = memchr::memmem::find_iter(&bytes, &label).map(|at| &bytes[at + label.len()..]);
        let lines = starts.filter_map(|rest| Some(&rest[..memchr::memchr(b'\n', rest)?]));
        lines.filter_map(|line| serde_json::from_slice(line).ok()).for_each(take);
        Ok(Some(start + bytes.len() as u64))
    }

    /// How the conversation's lines start. JSON holds no tab, so no text can pass for it.
    fn label(&self) -> String {
        format!("{}\t", self.conversation)
    }

    fn folder(&self, period: u64) -> Folder {
        self.root.child(FORMAT).child(period.to_string())
    }

    fn file_name(&self) -> String {
        format!("{:02x}", self.conversation.0 >> 120)
    }
}

impl Ledger for DiskLedger {
    fn read(&mut self, take: &mut dyn FnMut(News)) -> io::Result<()> {
        self.has_v1.take();
        let period = (self.clock)();
        if self.period != Some(period) {
            for earlier in period.saturating_sub(KEPT)..period {
                self.read_file(earlier, 0, |record| take(News::Expiring(record)))?;
            }
            take(News::Lapsed);
            (self.period, self.read_to) = (Some(period), 0);
        }
        loop {
            let end = self.read_file(period, self.read_to, |record| take(News::Added(record)))?;
            self.read_to = end.unwrap_or(0);
            match end {
                Some(_) => return Ok(()),
                None => take(News::Lapsed),
            }
        }
    }

    fn append(&mut self, records: &[Record]) -> io::Result<()> {
        let period = self.period.ok_or_else(|| io::Error::other("it cannot be read"))?;
        // The first line break ends whatever a torn write has left.
        let mut lines = vec![b'\n'];
        for record in records {
            lines.extend(self.label().bytes());
            serde_json::to_writer(&mut lines, record)?;
            lines.push(b'\n');
        }
        let folder = self.folder(period);
        if !folder.path().is_dir() {
            folder.create()?;
            self.root.child(FORMAT).sweep_periods(period.saturating_sub(KEPT));
            v1::sweep(&self.root);
        }
        folder.append(&self.file_name())?.write_all(&lines)
    }

    fn inherited(&self, key: Key) -> Option<LedgerEntry> {
        self.has_v1.get_or_init(|| v1::exists(&self.root)).then(|| v1::read(&self.root, key))?
    }

    fn place(&self) -> String {
        self.root.path().display().to_string()
    }
}
