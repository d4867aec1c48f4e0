//! A gateway's file of tokens. Each line has a tenant's name and the hash of one of its tokens.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use squeeze_engine::decode;
use squeeze_settings::Upstreams;

/// The name whose tokens open the metrics, and nothing else.
pub const OPERATOR: &str = "metrics";
/// What a hash is written with, which is the format's version.
const SCHEME: &str = "blake3:";
/// How long a change to the file may go unnoticed.
const FRESH: Duration = Duration::from_secs(2);

/// Names by the hashes of their tokens. The time of a lookup tells nothing of a token.
type Names = HashMap<blake3::Hash, String>;

/// The tokens that a gateway takes.
pub struct Tokens {
    path: PathBuf,
    read: Mutex<(Instant, Names)>,
}

impl Tokens {
    /// Reads the file, which must have a token.
    pub fn open(path: &Path) -> Result<Self> {
        let names = read(path)?;
        ensure!(
            !names.is_empty(),
            "{} has no token; `squeeze proxy token` adds one",
            path.display()
        );
        Ok(Self { path: path.to_owned(), read: Mutex::new((Instant::now(), names)) })
    }

    /// Makes a token for `tenant`, adds its hash to the file, and gives it.
    pub fn add(path: &Path, tenant: &str) -> Result<String> {
        ensure!(Upstreams::is_name(tenant), "a tenant's name has letters, digits, `-` and `_`");
        let mut random = [0; blake3::OUT_LEN];
        getrandom::fill(&mut random)?;
        let token = format!("sqz_{}", blake3::Hash::from(random));
        let append = || {
            let mut options = OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let mut file = options.create(true).append(true).open(path)?;
            let lacks_newline = fs::read(path)?.last().is_some_and(|&last| last != b'\n');
            let lead = if lacks_newline { "\n" } else { "" };
            file.write_all(
                format!("{lead}{tenant} {SCHEME}{}\n", blake3::hash(token.as_bytes())).as_bytes(),
            )
        };
        append().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(token)
    }

    /// Whose `token` is. While the file is broken it is nobody's, since it may have been withdrawn.
    pub(super) fn owner(&self, token: &str, report: &dyn Fn(&str)) -> Option<String> {
        let mut held = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        if held.0.elapsed() > FRESH {
            let names = read(&self.path)
                .inspect_err(|error| report(&format!("no token is taken: {error:#}")));
            *held = (Instant::now(), names.unwrap_or_default());
        }
        held.1.get(&blake3::hash(token.as_bytes())).cloned()
    }
}

fn read(path: &Path) -> Result<Names> {
    let text = fs::File::open(path).and_then(|file| std::io::read_to_string(decode(file)));
    let text = text.with_context(|| format!("cannot read {}", path.display()))?;
    let lines = (1..).zip(text.lines().map(str::trim));
    let entry = |(number, line): (usize, &str)| {
        let parsed =
            line.split_once(char::is_whitespace).filter(|(name, _)| Upstreams::is_name(name));
        let parsed = parsed.and_then(|(name, hash)| {
            Some((blake3::Hash::from_hex(hash.trim().strip_prefix(SCHEME)?).ok()?, name.to_owned()))
        });
        parsed.with_context(|| format!("{}:{number}: it is not `TENANT {SCHEME}HASH`; `squeeze proxy token` writes such lines", path.display()))
    };
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(entry).collect()
}
