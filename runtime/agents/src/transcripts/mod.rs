//! What the proxy would have made of the tool results in agents' transcripts, and where their
//! bill went.
//!
//! Each result goes through a dry run of the proxy, alone with its call. Nothing is stored.

mod audit;
mod context;
mod loaded;
mod rehearsal;
mod session;
mod spending;

use std::collections::HashSet;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde::Serialize;
use squeeze_engine::decode;
use squeeze_state::Summary;
use walkdir::WalkDir;

use crate::agent::Agent;
use crate::terminal::{printable, say};
use audit::Audit;
use rehearsal::Rehearsal;
use session::{Exchange, Session};
pub use spending::{Part, Spending, Unused};

/// A longer line is skipped as damaged.
const MAX_LINE: u64 = 32 << 20;

/// Where agents keep their transcripts.
pub fn usual_folders() -> Vec<PathBuf> {
    let Ok(context) = crate::context::Context::of_user() else { return Vec::new() };
    let folder =
        |agent: Agent| Some(agent.folder(&context).join(&agent.transcripts.as_ref()?.folder));
    Agent::all().filter_map(folder).collect()
}

/// The outcome of replaying some transcripts.
#[derive(Default, Serialize)]
pub struct Replay {
    /// How many files were read.
    pub files: usize,
    /// How many lines could not be read.
    pub damaged_lines: usize,
    /// The results that hold a marker or were asked back. They are in no sum.
    pub already_shrunk: usize,
    /// What the requests cost; `None` if no usage is recorded.
    pub bill: Option<Spending>,
    /// What would have been saved.
    #[serde(flatten)]
    pub summary: Summary,
}

impl Replay {
    /// Replays the results from the time `start` on, in these files and under these folders.
    pub fn of<'a>(places: impl Iterator<Item = &'a PathBuf>, start: u64) -> Result<Self> {
        let no_state = tempfile::tempdir().context("cannot make a temporary folder")?;
        let mut reader = Reader {
            rehearsal: Rehearsal::new(no_state.path()),
            start,
            seen: HashSet::new(),
            audit: Audit::default(),
            replay: Self::default(),
        };
        for place in places {
            place.metadata().with_context(|| format!("cannot read {}", place.display()))?;
            for entry in WalkDir::new(place).sort_by_file_name() {
                let read =
                    entry.map_err(anyhow::Error::from).and_then(|entry| reader.visit(&entry));
                if let Err(error) = read {
                    say(format_args!("squeeze: {}", printable(&format!("{error:#}"))));
                }
            }
        }
        let (summary, already_shrunk) = reader.rehearsal.finish();
        Ok(Self { summary, already_shrunk, bill: reader.audit.finish(), ..reader.replay })
    }
}

struct Reader {
    rehearsal: Rehearsal,
    start: u64,
    /// The hashes of the results so far, since a resumed or forked session repeats its parent's.
    seen: HashSet<u64>,
    audit: Audit,
    replay: Replay,
}

impl Reader {
    fn visit(&mut self, entry: &walkdir::DirEntry) -> Result<()> {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        let is_named_so = name.ends_with(".jsonl") || name.ends_with(".jsonl.zst");
        let is_wanted =
            if entry.depth() == 0 { !path.is_dir() } else { is_named_so && path.is_file() };
        let start = SystemTime::UNIX_EPOCH + Duration::from_millis(self.start);
        let is_old = || {
            path.metadata()
                .and_then(|metadata| metadata.modified())
                .is_ok_and(|modified| modified < start)
        };
        if !is_wanted || is_old() {
            return Ok(());
        }
        let read = self.read(path);
        self.audit.end_session();
        read.with_context(|| format!("cannot read all of {}", path.display()))
    }

    fn read(&mut self, path: &Path) -> io::Result<()> {
        let file: Box<dyn Read> = match path.extension().is_some_and(|extension| extension == "zst")
        {
            true => Box::new(zstd::Decoder::new(File::open(path)?)?),
            false => Box::new(File::open(path)?),
        };
        self.replay.files += 1;
        let mut text = BufReader::with_capacity(64 << 10, decode(file));
        let (mut session, mut line) = (Session::default(), Vec::new());
        while text.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? > 0 {
            if line.len() as u64 == MAX_LINE && !line.ends_with(b"\n") {
                text.skip_until(b'\n')?;
            }
            match session.read(&line) {
                Ok(exchanges) => {
                    self.audit.read(&line, session.time, session.time >= self.start);
                    for exchange in exchanges {
                        self.audit.add_result(&exchange);
                        self.count(exchange, &session);
                    }
                }
                Err(_) => self.replay.damaged_lines += usize::from(!line.trim_ascii().is_empty()),
            }
            line.clear();
        }
        Ok(())
    }

    fn count(&mut self, exchange: Exchange, session: &Session) {
        let mut hasher = DefaultHasher::new();
        exchange.request.hash(&mut hasher);
        if session.time >= self.start && self.seen.insert(hasher.finish()) {
            self.rehearsal.add(exchange, session);
        }
    }
}
