//! Stores of originals that can be asked about many at once, as one across a network must be.

use std::io::{self, Cursor, Read};

use squeeze_engine::{DiskStore, Draft, Id, MemoryStore, Store};

/// The largest original that goes across a network, in bytes before compression.
pub(crate) const MAX_REMOTE: usize = 64 << 20;

/// A [`Store`] with batches.
pub trait Originals: Store + Send {
    /// Those of `ids` that it lacks. The others count as used just now.
    fn missing(&self, ids: &[Id]) -> io::Result<Vec<Id>> {
        Ok(ids.iter().filter(|id| !self.has(id)).cloned().collect())
    }

    /// Stores all of `originals`, which are masked.
    fn keep_all(&self, originals: &[&[u8]]) -> io::Result<()> {
        originals.iter().try_for_each(|original| self.keep(original).map(drop))
    }
}

impl Originals for DiskStore {
    fn missing(&self, ids: &[Id]) -> io::Result<Vec<Id>> {
        Ok(DiskStore::missing(self, ids))
    }
}

/// A store of any backend.
pub struct AnyStore(Box<dyn Originals>);

impl AnyStore {
    /// Hides the type of `store`.
    pub fn new(store: impl Originals + 'static) -> Self {
        Self(Box::new(store))
    }

    /// As [`Originals::missing`].
    pub fn missing(&self, ids: &[Id]) -> io::Result<Vec<Id>> {
        if ids.is_empty() { Ok(Vec::new()) } else { self.0.missing(ids) }
    }

    /// Stores, in one batch, all that `staged` holds.
    pub fn take_over(&self, staged: &MemoryStore) -> io::Result<()> {
        let mut originals = Vec::new();
        for id in staged.ids() {
            let mut original = Vec::new();
            staged.open(&id)?.ok_or(io::ErrorKind::NotFound)?.read_to_end(&mut original)?;
            originals.push(original);
        }
        let originals: Vec<&[u8]> = originals.iter().map(Vec::as_slice).collect();
        if originals.is_empty() { Ok(()) } else { self.0.keep_all(&originals) }
    }
}

impl Store for AnyStore {
    fn draft(&self) -> io::Result<Box<dyn Draft + '_>> {
        self.0.draft()
    }

    fn open(&self, id: &Id) -> io::Result<Option<Box<dyn Read + Send + '_>>> {
        self.0.open(id)
    }

    fn has(&self, id: &Id) -> bool {
        self.0.has(id)
    }

    fn ids(&self) -> Vec<Id> {
        self.0.ids()
    }

    fn sure_size(&self) -> u64 {
        self.0.sure_size()
    }

    fn discard(&self, id: &Id) {
        self.0.discard(id);
    }

    fn keep(&self, original: &[u8]) -> io::Result<Id> {
        self.0.keep(original)
    }
}

/// The draft of a store across a network, which is held in memory and sent whole.
pub(crate) struct HeldDraft<'s> {
    store: &'s dyn Originals,
    bytes: Vec<u8>,
}

impl<'s> HeldDraft<'s> {
    pub fn boxed(store: &'s dyn Originals) -> Box<dyn Draft + 's> {
        Box::new(Self { store, bytes: Vec::new() })
    }
}

impl Draft for HeldDraft<'_> {
    fn append(&mut self, block: &[u8]) -> io::Result<()> {
        if self.bytes.len() + block.len() > MAX_REMOTE {
            let message =
                format!("a shared store takes originals of up to {} MiB", MAX_REMOTE >> 20);
            return Err(io::Error::new(io::ErrorKind::StorageFull, message));
        }
        self.bytes.extend(block);
        Ok(())
    }

    fn replay(&mut self) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(Box::new(Cursor::new(&self.bytes)))
    }

    fn commit(&mut self, _: &Id) -> io::Result<()> {
        self.store.keep_all(&[&self.bytes])
    }
}
