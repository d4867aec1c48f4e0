//! The failed tests of a job's JUnit reports.

mod case;
mod find;
mod parse;

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Error, Result, anyhow, ensure};
use squeeze_engine::decode;
use squeeze_ruleset::RuleSet;

use super::known::KnownSecrets;
use super::text::plain;
pub use case::Case;
use parse::{NotJunit, parse};

/// The most bytes of one report.
const MAX_SIZE: u64 = 256 << 20;
/// A file system's clock may be this much behind.
const TICK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Reports {
    /// The tests that failed at least once, masked.
    pub cases: Vec<Case>,
    /// Why some reports were not read.
    pub errors: Vec<Error>,
    /// The reports with failures that the job did not write.
    pub stale: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
}

impl Reports {
    /// Reads each file, folder and pattern that is `named`, for a job that `started` then.
    pub fn read(
        named: &[PathBuf],
        started: Option<SystemTime>,
        rules: &RuleSet,
        known: &KnownSecrets,
    ) -> Self {
        let mut reports = Self::default();
        for path in named {
            if let Err(error) = reports.add_all(path, started) {
                reports.errors.push(unreadable(path, error));
            }
        }
        for Case { name, class, file, message, details, .. } in &mut reports.cases {
            for text in [name, class, file, message, details] {
                // XML has no escape character, and pytest writes it so.
                let masked = known.mask(rules, &text.replace("#x1B[", "\x1b["));
                *text = known.mask(rules, &plain(&masked));
            }
        }
        reports.cases.iter_mut().for_each(Case::tidy);
        reports.drop_repeats();
        reports
    }

    fn add_all(&mut self, named: &Path, started: Option<SystemTime>) -> Result<()> {
        let Some(files) = find::files_in(named)? else { return self.add(named, started) };
        // Test runners write other XML beside their reports.
        let mut others = 0;
        for path in &files {
            match self.add(path, started) {
                Ok(()) => {}
                Err(error) if error.is::<NotJunit>() => others += 1,
                Err(error) => self.errors.push(unreadable(path, error)),
            }
        }
        ensure!(others < files.len(), "none of its files is a JUnit report");
        Ok(())
    }

    fn add(&mut self, path: &Path, started: Option<SystemTime>) -> Result<()> {
        let file = File::open(path)?;
        let (metadata, identity) = (file.metadata()?, path.canonicalize().unwrap_or(path.into()));
        if self.seen.contains(&identity) {
            return Ok(());
        }
        let too_large = || anyhow!("it is over {} MiB", MAX_SIZE >> 20);
        ensure!(metadata.len() <= MAX_SIZE, too_large());
        let mut bytes = Vec::new();
        decode(file).take(MAX_SIZE + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_SIZE, too_large());
        let cases = parse(&String::from_utf8_lossy(&bytes))?;
        let times = metadata.modified().ok().zip(started);
        if !cases.is_empty() && times.is_some_and(|(written, started)| written + TICK < started) {
            self.stale.push(path.to_owned());
        }
        self.cases.extend(cases);
        self.seen.insert(identity);
        Ok(())
    }

    /// Keeps one of a failure that is reported twice, and drops a test that says nothing but that
    /// one of its subtests failed, as Go's do.
    fn drop_repeats(&mut self) {
        let parents: HashSet<_> = (self.cases.iter())
            .filter_map(|case| Some((case.class.clone(), case.name.rsplit_once('/')?.0.to_owned())))
            .collect();
        let mut seen = HashSet::new();
        self.cases.retain(|case| {
            let key = (case.class.clone(), case.name.clone());
            let is_silent = case
                .details
                .lines()
                .all(|line| line.trim().is_empty() || line.contains(&case.name));
            !(is_silent && parents.contains(&key))
                && seen.insert((key, case.file.clone(), case.first_words().to_owned()))
        });
    }
}

fn unreadable(path: &Path, error: Error) -> Error {
    error.context(format!("cannot read the report {}", path.display()))
}
