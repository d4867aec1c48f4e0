//! Where a root's segments are kept: `index/v2/HASH.base` and `index/v2/HASH.recent`.
//!
//! A segment is written under a temporary name and renamed, and is true of its files whichever
//! other segment lies beside it. So callers need no lock, and any failure only costs time.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use memmap2::Mmap;
use squeeze_engine::folder::{Folder, Listed, evict};
use squeeze_ruleset::RuleSet;

use super::segment::{Recipe, Segment};
use crate::hash::hash;
use crate::tree::Tree;

/// The folder that names the format. A later format gets a folder of its own.
const FORMAT: &str = "v2";
const NAMES: [&str; 2] = ["base", "recent"];
/// A segment's time of last use is renewed this often, and a draft this old was abandoned.
const HOUR: Duration = Duration::from_secs(3600);
/// A segment goes when it has not been used for this long, or the newer ones have this many bytes.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_SIZE: u64 = 2 << 30;

pub struct Shelf {
    /// The folder of all formats; `None` if segments can be kept nowhere.
    index: Option<Folder>,
    /// The segments' name, less the extension.
    stem: String,
    pub recipe: Recipe,
}

impl Shelf {
    /// The shelf in the first state folder that is outside the tree and can be written.
    pub fn of(tree: &Tree, rules: &RuleSet) -> Self {
        let mut outside = tree
            .state_folders()
            .iter()
            .filter(|state| !state.join("index").starts_with(tree.root()));
        let recipe = recipe(rules);
        let index = recipe.and_then(|_| outside.find_map(|state| prepare(state).ok()));
        let stem = format!("{:032x}", hash(tree.root().as_os_str().as_encoded_bytes()));
        Self { index, stem, recipe: recipe.unwrap_or_default() }
    }

    /// The folder and the name of a segment's file.
    fn place(&self, slot: usize) -> Option<(Folder, String)> {
        self.place_of(NAMES[slot])
    }

    /// The same for any of the root's files.
    pub fn place_of(&self, extension: &str) -> Option<(Folder, String)> {
        Some((self.index.as_ref()?.child(FORMAT), format!("{}.{extension}", self.stem)))
    }

    /// A stored segment. One that is of no use is removed, since it may hold what is now masked.
    pub fn load(&self, slot: usize) -> Option<Segment> {
        let (folder, name) = self.place(slot)?;
        let file = folder.open(&name).ok()??;
        // SAFETY: the folder is private, and squeeze replaces segments but never writes into one.
        #[allow(unsafe_code)]
        let bytes = unsafe { Mmap::map(&file) };
        let segment = bytes.ok().and_then(|map| Segment::read(Box::new(map), self.recipe));
        let written = file.metadata().and_then(|metadata| metadata.modified());
        if segment.is_none() {
            self.remove(slot);
        } else if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > HOUR)) {
            let _ = folder.touch(&name);
        }
        segment
    }

    pub fn save(&self, slot: usize, segment: &Segment) {
        let Some((folder, name)) = self.place(slot) else { return };
        if let Ok(draft) = folder.draft(segment.bytes()) {
            // Renaming over a file makes some file systems wait for the disk.
            self.remove(slot);
            let _ = draft.persist(folder.path().join(name));
        }
        self.sweep();
    }

    pub fn remove(&self, slot: usize) {
        let _ = self.place(slot).map(|(folder, name)| fs::remove_file(folder.path().join(name)));
    }

    /// Removes abandoned drafts and other roots' segments past the limits, in every format.
    fn sweep(&self) {
        let Some(index) = &self.index else { return };
        let files =
            index.list().filter(is_format).flat_map(|format| index.child(format.name()).list());
        let (drafts, segments): (Vec<_>, Vec<_>) =
            files.filter(|file| !file.is_folder).partition(|file| file.path.extension().is_none());
        drafts.iter().filter(|draft| draft.age() > HOUR).for_each(Listed::remove);
        let own = index.path().join(FORMAT).join(&self.stem);
        evict(segments, MAX_SIZE, MAX_AGE, |segment| segment.path.with_extension("") == own);
    }
}

fn is_format(listed: &Listed) -> bool {
    let number = listed.name().strip_prefix('v');
    listed.is_folder && number.is_some_and(|number| number.parse::<u32>().is_ok())
}

/// The folder of all formats in `state`, if it can be written.
fn prepare(state: &Path) -> io::Result<Folder> {
    let index = Folder::new(state).child("index");
    // A sandbox may forbid what the permissions allow.
    index.child(FORMAT).draft(&[]).map(|_| index)
}

/// The rule files that may declare secrets, and the program, which stands for its grammars, its
/// patterns and its ways of masking and making terms.
fn recipe(rules: &RuleSet) -> Option<Recipe> {
    // The first stays right when an upgrade replaces the file of a running server.
    let program = fs::metadata("/proc/self/exe").or_else(|_| std::env::current_exe()?.metadata());
    let (len, built) = program.and_then(|file| Ok((file.len(), file.modified()?))).ok()?;
    let sources = rules.libraries().flat_map(|library| &library.sources);
    let masking = sources
        .filter(|source| source.text.contains("secret"))
        .map(|source| hash(source.text.as_bytes()));
    let parts = (
        env!("CARGO_PKG_VERSION"),
        crate::syntax::fingerprint(),
        len,
        built,
        Vec::from_iter(masking),
    );
    Some(hash(format!("{parts:?}").as_bytes()))
}
