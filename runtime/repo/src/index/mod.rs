//! The index of a repository. `docs/repository.md` says what it holds and how it is kept.
//!
//! This is how the index is kept.
//!
//! - A file's size, inode, modification time or change time differs: it is hashed, and parsed again
//!   if its content differs.
//! - A file changed within 2 seconds of a call: the next call hashes it again, since a second edit
//!   could leave the same times. On Windows every call hashes every file.
//! - A few files have changed: only `HASH.recent` is rewritten. When it reaches a sixteenth of the
//!   files, it is merged into `HASH.base`.
//! - Two calls run at once: each renames its own result into place. Neither waits.
//! - The index fails its checksum, or comes from other masking rules or another build of squeeze:
//!   it is removed and rebuilt.
//! - An index is written: those of other roots go if they are past the limits of age and size.

mod derived;
mod document;
mod segment;
mod shelf;
mod update;

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use squeeze_engine::query::Term;
use squeeze_ruleset::RuleSet;

use crate::hash::{Hash, hash};
use crate::syntax::Syntax;
use crate::tree::{MAX_FILE_SIZE, Reason, Role, Skipped, Tree, text};
use document::{DEFINED, MAX_COUNT, name_key, term_keys};
use segment::{Content, Segment};
use shelf::Shelf;
use update::{Current, Slot};

/// A file's position in [`Repository::files`].
pub type FileId = usize;

/// A part of a file whose terms are counted apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    /// All of its text.
    Body,
    /// The names of its definitions.
    Names,
    /// Its path.
    Path,
}

/// A file of text in the index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its path from the root, with `/` between folders.
    pub path: String,
    /// What it is for.
    pub role: Role,
    /// The hash of its bytes, which identical copies share.
    pub hash: Hash,
    lengths: [u32; 3],
}

impl File {
    /// How many terms a field has, with repeats.
    pub fn length(&self, field: Field) -> u32 {
        self.lengths[field as usize]
    }
}

/// A repository as it was when it was opened.
pub struct Repository<'r> {
    tree: Tree,
    rules: &'r RuleSet,
    segments: [Segment; 2],
    files: Vec<File>,
    /// Per file, its record.
    places: Vec<Slot>,
    /// Per segment and record, its file, unless it is out of date.
    ids: [Vec<Option<FileId>>; 2],
    skipped: Skipped,
    shelf: Shelf,
}

impl<'r> Repository<'r> {
    /// Opens `root` and brings its index up to date, under `state_folder` or else in memory.
    pub fn open(root: &Path, rules: &'r RuleSet, state_folder: Option<&Path>) -> Result<Self> {
        Self::of(Tree::new(root, state_folder.map(Path::to_owned).as_slice())?, rules)
    }

    /// The same for a tree, whose index is kept in the first state folder that can take it.
    pub fn of(tree: Tree, rules: &'r RuleSet) -> Result<Self> {
        let Current { segments, places, mut skipped, shelf } = update::update(&tree, rules)?;
        let mut files = Vec::with_capacity(places.len());
        for (segment, number) in places {
            let record = &segments[segment].records()[number];
            let (path, hash) = (record.path.clone(), record.hash);
            match record.content {
                Content::Document { role, lengths, is_parsed, .. } => {
                    skipped.extend((!is_parsed).then(|| (path.clone(), Reason::Unparsed)));
                    files.push((File { path, role, hash, lengths }, (segment, number)));
                }
                Content::Skipped(reason) => skipped.push((path, reason)),
                Content::Elsewhere => unreachable!("a file's place is where its content is"),
            }
        }
        files.sort_by(|a, b| a.0.path.cmp(&b.0.path));
        skipped.sort();
        let (files, places): (_, Vec<Slot>) = files.into_iter().unzip();
        let mut ids = segments.each_ref().map(|segment| vec![None; segment.records().len()]);
        for (id, &(segment, number)) in places.iter().enumerate() {
            ids[segment][number] = Some(id);
        }
        Ok(Self { tree, rules, segments, files, places, ids, skipped: Skipped(skipped), shelf })
    }

    /// Its folder, with links resolved.
    pub fn root(&self) -> &Path {
        self.tree.root()
    }

    /// The rules that mask it.
    pub fn rules(&self) -> &'r RuleSet {
        self.rules
    }

    /// Its files of text, in order of path.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// The file whose [`File::path`] is `path`.
    pub fn find(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    /// The file that a user means by `path`. The error says why the index does not have it.
    pub fn locate(&self, path: &Path) -> Result<FileId> {
        let name = self.tree.name_of(path)?;
        self.find(&name).with_context(|| {
            match self.skipped.0.iter().find(|skipped| skipped.0 == name) {
                Some((_, reason)) => format!("{name} is not indexed: {reason}"),
                None => format!("{} is not a file in the index", path.display()),
            }
        })
    }

    /// The files that have `term` in `field`, in order, each with how often.
    pub fn postings(&self, field: Field, term: Term) -> Vec<(FileId, u32)> {
        let found = self.look_up(field as usize, term_keys(term));
        let mut found = Vec::from_iter(found.map(|(id, key)| (id, key as u32 & MAX_COUNT)));
        found.sort_unstable();
        found
    }

    /// Whether any file has `term` in `field`.
    pub(crate) fn has(&self, field: Field, term: Term) -> bool {
        self.look_up(field as usize, term_keys(term)).next().is_some()
    }

    /// The files with a definition of exactly this name, in order.
    pub fn defining(&self, name: &str) -> Vec<FileId> {
        let key = name_key(name);
        let mut found = Vec::from_iter(self.look_up(DEFINED, key..=key).map(|(file, _)| file));
        found.sort_unstable();
        found
    }

    fn look_up(
        &self,
        list: usize,
        keys: RangeInclusive<u64>,
    ) -> impl Iterator<Item = (FileId, u64)> {
        self.segments.iter().zip(&self.ids).flat_map(move |(segment, ids)| {
            let postings = segment.postings(list, keys.clone());
            postings.filter_map(|(key, record)| Some((ids[record]?, key)))
        })
    }

    /// A file's definitions, references and imports, which are deserialised on each call.
    pub fn syntax(&self, file: FileId) -> Syntax {
        self.decoded(file)
    }

    /// The same with [`Syntax::usage`].
    pub(crate) fn syntax_with_usage(&self, file: FileId) -> Syntax {
        let (syntax, usage) = self.decoded(file);
        Syntax { usage, ..syntax }
    }

    /// Only a file's language, definitions and their owners, which are its syntax's first fields.
    pub(crate) fn outline(&self, file: FileId) -> Syntax {
        let (language, definitions, owners) = self.decoded(file);
        Syntax { language, definitions, owners, ..Syntax::default() }
    }

    fn decoded<T: serde::de::DeserializeOwned>(&self, file: FileId) -> T {
        let (segment, record) = self.places[file];
        postcard::from_bytes(self.segments[segment].syntax(record)).expect("the checksum held")
    }

    /// A file's decoded, masked text, with the line numbers of the file.
    ///
    /// Fails if the file has changed since the repository was opened.
    pub fn read(&self, file: FileId) -> Result<String> {
        let File { path, hash: indexed, .. } = &self.files[file];
        let bytes = text::bytes(&self.root().join(path), MAX_FILE_SIZE);
        let bytes = bytes.with_context(|| format!("cannot read {path}"))?;
        ensure!(hash(&bytes) == *indexed, "{path} has just changed; try again");
        Ok(squeeze_engine::mask(self.rules, &text::decoded(&bytes)?))
    }

    /// What is left out, other than by ignore files.
    pub fn skipped(&self) -> &Skipped {
        &self.skipped
    }
}
