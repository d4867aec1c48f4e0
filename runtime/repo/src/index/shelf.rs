//! Where a root's segments are kept: `index/v1/HASH.base` and `index/v1/HASH.recent`.
//!
//! A segment is written under a temporary name and renamed, and is true of its files whichever
//! other segment lies beside it. So callers need no lock, and any failure only costs time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use memmap2::Mmap;
use squeeze_engine::private;
use squeeze_ruleset::RuleSet;
use tempfile::NamedTempFile;

use super::hash;
use super::segment::{Recipe, Segment};
use crate::tree::Tree;

/// The folder that names the format. A later format gets a folder of its own.
const FORMAT: &str = "v1";
const NAMES: [&str; 2] = ["base", "recent"];
/// A segment's time of last use is renewed this often, and a draft this old was abandoned.
const HOUR: Duration = Duration::from_secs(3600);
/// A segment goes when it has not been used for this long, or the newer ones have this many bytes.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_SIZE: u64 = 2 << 30;

pub struct Shelf {
    /// The segments' path, less the extension; `None` if they can be kept nowhere.
    stem: Option<PathBuf>,
    pub recipe: Recipe,
}

impl Shelf {
    /// The shelf in the first state folder that is outside the tree and can be written.
    pub fn of(tree: &Tree, rules: &RuleSet) -> Self {
        let mut outside =
            tree.state_folders().iter().filter(|it| !it.join("index").starts_with(tree.root()));
        let recipe = recipe(rules);
        let folder = recipe.and_then(|_| outside.find_map(|it| prepare(it).ok()));
        let name = format!("{:032x}", hash(tree.root().as_os_str().as_encoded_bytes()));
        Self { stem: folder.map(|it| it.join(name)), recipe: recipe.unwrap_or_default() }
    }

    fn path(&self, slot: usize) -> Option<PathBuf> {
        Some(self.stem.as_ref()?.with_extension(NAMES[slot]))
    }

    /// A stored segment. One that is of no use is removed, since it may hold what is now masked.
    pub fn load(&self, slot: usize) -> Option<Segment> {
        let path = self.path(slot)?;
        let file = File::open(&path).ok()?;
        // SAFETY: the folder is private, and squeeze replaces segments but never writes into one.
        #[allow(unsafe_code)]
        let bytes = unsafe { Mmap::map(&file) };
        let segment = bytes.ok().and_then(|it| Segment::read(Box::new(it), self.recipe));
        if segment.is_none() {
            self.remove(slot);
        } else if file.metadata().is_ok_and(|it| age(&it) > HOUR) {
            let file = File::options().append(true).open(path);
            let _ = file.and_then(|it| it.set_modified(SystemTime::now()));
        }
        segment
    }

    pub fn save(&self, slot: usize, segment: &Segment) {
        let Some(path) = self.path(slot) else { return };
        let Some(folder) = path.parent() else { return };
        let _ = NamedTempFile::new_in(folder).and_then(|mut draft| {
            draft.write_all(segment.bytes())?;
            // Renaming over a file makes some file systems wait for the disk.
            self.remove(slot);
            Ok(draft.persist(&path)?)
        });
        self.sweep(folder);
    }

    pub fn remove(&self, slot: usize) {
        let _ = self.path(slot).map(fs::remove_file);
    }

    /// Removes abandoned drafts and other roots' segments past the limits, in every format.
    fn sweep(&self, folder: &Path) {
        let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
        let formats = folder.parent().into_iter().flat_map(list);
        let files = formats.filter(is_format).flat_map(|it| list(&it.path()));
        let mut files = Vec::from_iter(files.filter_map(|it| {
            let metadata = it.metadata().ok()?;
            Some((age(&metadata), metadata.len(), it.path()))
        }));
        files.sort();
        let mut size = 0;
        for (age, len, path) in files {
            size += len;
            let is_draft = path.extension().is_none();
            let is_due = if is_draft { age > HOUR } else { age > MAX_AGE || size > MAX_SIZE };
            if is_due && Some(path.with_extension("")) != self.stem {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn is_format(entry: &fs::DirEntry) -> bool {
    let name = entry.file_name();
    let number = name.to_str().and_then(|it| it.strip_prefix('v')?.parse::<u32>().ok());
    number.is_some() && entry.file_type().is_ok_and(|it| it.is_dir())
}

fn age(metadata: &fs::Metadata) -> Duration {
    metadata.modified().ok().and_then(|it| it.elapsed().ok()).unwrap_or_default()
}

fn prepare(state: &Path) -> io::Result<PathBuf> {
    let (index, folder) = (state.join("index"), state.join("index").join(FORMAT));
    [state, &index, &folder].into_iter().try_for_each(private::create)?;
    // A sandbox may forbid what the permissions allow.
    tempfile::tempfile_in(&folder)?;
    Ok(folder)
}

/// The rule files that may declare secrets, and the program, which stands for its grammars, its
/// patterns and its ways of masking and making terms.
fn recipe(rules: &RuleSet) -> Option<Recipe> {
    // The first stays right when an upgrade replaces the file of a running server.
    let program = fs::metadata("/proc/self/exe").or_else(|_| std::env::current_exe()?.metadata());
    let (len, built) = program.and_then(|it| Ok((it.len(), it.modified()?))).ok()?;
    let sources = rules.libraries().flat_map(|library| &library.sources);
    let masking =
        sources.filter(|it| it.text.contains("secret")).map(|it| hash(it.text.as_bytes()));
    let parts = (
        env!("CARGO_PKG_VERSION"),
        crate::syntax::fingerprint(),
        len,
        built,
        Vec::from_iter(masking),
    );
    Some(hash(format!("{parts:?}").as_bytes()))
}
