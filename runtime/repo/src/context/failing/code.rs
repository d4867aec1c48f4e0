//! The files that have been read so far.

use std::cell::OnceCell;
use std::rc::Rc;

use squeeze_engine::query::{Term, Terms};

use super::unit::{Unit, holds_tests, module_name};
use crate::graph::folded;
use crate::{Field, FileId, Repository};

/// A definition: its file, and its index there.
pub(super) type Spot = (FileId, usize);

/// What a file's path says of it.
pub(super) struct Label {
    /// The name by which it is imported, without case or `_`.
    pub module: String,
    pub holds_tests: bool,
}

/// Reads files as they are asked for.
pub(super) struct Code<'a, 'r> {
    pub repository: &'a Repository<'r>,
    texts: &'a [OnceCell<String>],
    labels: Vec<OnceCell<Label>>,
    units: Vec<Option<Rc<Unit<'a>>>>,
    /// Per file that has been read, how many definitions were read before it.
    first_numbers: Vec<usize>,
    definition_count: usize,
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
            labels: texts.iter().map(|_| OnceCell::new()).collect(),
            units: vec![None; texts.len()],
            first_numbers: vec![0; texts.len()],
            definition_count: 0,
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
            self.first_numbers[file] = self.definition_count;
            self.definition_count += unit.parts.len();
            self.units[file] = Some(Rc::new(unit));
        }
        self.units[file].clone()
    }

    pub fn has_read(&self, file: FileId) -> bool {
        self.units[file].is_some()
    }

    /// The file of a definition that has been found, and so read.
    pub fn unit(&self, file: FileId) -> Rc<Unit<'a>> {
        self.units[file].clone().expect("the file has been read")
    }

    /// How many definitions have been read.
    pub fn definition_count(&self) -> usize {
        self.definition_count
    }

    /// A definition's own number, which is below that count and never changes.
    pub fn number(&self, (file, part): Spot) -> usize {
        self.first_numbers[file] + part
    }

    pub fn label(&self, file: FileId) -> &Label {
        self.labels[file].get_or_init(|| Label {
            module: folded(module_name(self.path(file))),
            holds_tests: holds_tests(&self.repository.files()[file]),
        })
    }

    /// The files that have been read, in order.
    pub fn files(&self) -> Vec<FileId> {
        (0..self.units.len()).filter(|&file| self.has_read(file)).collect()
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
