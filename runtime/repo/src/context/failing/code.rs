//! The files that have been read so far.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use squeeze_engine::query::{Term, Terms};

use super::unit::Unit;
use crate::{Field, FileId, Repository};

/// A definition: its file, and its index there.
pub(super) type Spot = (FileId, usize);

/// Reads files as they are asked for.
pub(super) struct Code<'a, 'r> {
    pub repository: &'a Repository<'r>,
    texts: &'a [OnceCell<String>],
    units: FxHashMap<FileId, Rc<Unit<'a>>>,
    /// How many more terms of text may be read.
    allowance: usize,
    terms: Terms,
}

impl<'a, 'r> Code<'a, 'r> {
    /// `texts` has a cell for each file.
    pub fn new(repository: &'a Repository<'r>, texts: &'a [OnceCell<String>]) -> Self {
        Self {
            repository,
            texts,
            units: FxHashMap::default(),
            allowance: 0,
            terms: Terms::default(),
        }
    }

    /// From now on, files are read until they have so many terms.
    pub fn allow(&mut self, terms: usize) {
        self.allowance = terms;
    }

    /// A file, unless it cannot be read or the allowance is spent.
    pub fn read(&mut self, file: FileId) -> Option<Rc<Unit<'a>>> {
        if !self.has_read(file) && self.allowance > 0 {
            let length = self.repository.files()[file].length(Field::Body);
            self.allowance = self.allowance.saturating_sub(length as usize);
            let text = self.repository.read(file).ok()?.replace("\r\n", "\n");
            let unit = Unit::new(self.repository, file, self.texts[file].get_or_init(|| text));
            self.units.insert(file, Rc::new(unit));
        }
        self.units.get(&file).cloned()
    }

    pub fn has_read(&self, file: FileId) -> bool {
        self.units.contains_key(&file)
    }

    /// The file of a definition that has been found, and so read.
    pub fn unit(&self, file: FileId) -> Rc<Unit<'a>> {
        Rc::clone(&self.units[&file])
    }

    /// The files that have been read, in order.
    pub fn files(&self) -> Vec<FileId> {
        let mut files = Vec::from_iter(self.units.keys().copied());
        files.sort_unstable();
        files
    }

    pub fn path(&self, file: FileId) -> &'a str {
        &self.repository.files()[file].path
    }

    /// Whether a name of several words stands nowhere but in its definitions.
    pub fn is_named_once(&mut self, name: &str) -> bool {
        let [_, _, .., whole] = *self.terms.of(name) else { return false };
        let count = |field| {
            self.repository.postings(field, whole).iter().map(|&(_, count)| count).sum::<u32>()
        };
        count(Field::Body) <= count(Field::Names)
    }

    /// The terms of the single words of `text`.
    pub fn words(&mut self, text: &str) -> Vec<Term> {
        let mut words = Vec::new();
        for (_, identifier) in squeeze_engine::query::identifiers(text) {
            let terms = self.terms.of(identifier);
            words.extend(&terms[..terms.len() - usize::from(terms.len() > 1)]);
        }
        words
    }
}
