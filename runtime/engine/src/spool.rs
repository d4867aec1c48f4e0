//! The first pass: the masked input is hashed and held, in memory if small and in the store if not.

use std::io::{self, Read, Write};

use crate::expand::copy;
use crate::store::{Draft, Id, Store};
use crate::{Error, decode, parallel};

/// The most input that is held in memory.
pub(crate) const BLOCK: usize = 4 << 20;

/// The next block of `input`; shorter than [`BLOCK`] only at the end.
pub(crate) fn read_block(input: &mut dyn Read, block: &mut Vec<u8>) -> io::Result<()> {
    block.clear();
    input.take(BLOCK as u64).read_to_end(block).map(drop)
}

/// An input that can be read again.
///
/// Its [`Read`] is the first reading, which stores each block as it passes. That ends early if the
/// store fails.
pub(crate) struct Spool<'s> {
    store: &'s dyn Store,
    input: &'s mut (dyn Read + Send),
    hasher: blake3::Hasher,
    /// The blocks that are in the store.
    draft: Option<Box<dyn Draft + 's>>,
    /// What follows them: the block that is being read, the whole of a small input, or what the
    /// store refused.
    unstored: Vec<u8>,
    /// How much of that the first reading has had.
    at: usize,
    spare: Vec<u8>,
    /// Whether the input goes on after `unstored`.
    has_more: bool,
    failure: Option<io::Error>,
}

impl<'s> Spool<'s> {
    /// Spools `head`, which is a block, and the rest of `input`.
    pub fn new(store: &'s dyn Store, head: Vec<u8>, input: &'s mut (dyn Read + Send)) -> Self {
        let (hasher, draft, spare, failure) = Default::default();
        let has_more = head.len() == BLOCK;
        Self { store, input, hasher, draft, unstored: head, at: 0, spare, has_more, failure }
    }

    /// Whether the first reading has more than the block in hand to come.
    pub fn has_more(&self) -> bool {
        self.has_more
    }

    /// Stores the block in hand while it reads the next.
    fn advance(&mut self) -> io::Result<()> {
        let Self { input, hasher, unstored, spare, failure, .. } = self;
        self.has_more = false;
        if self.draft.is_none() {
            self.draft = self.store.draft().map_err(|error| *failure = Some(error)).ok();
        }
        let Some(draft) = &mut self.draft else { return Ok(()) };
        let mut store = || {
            hasher.update(unstored);
            *failure = draft.append(unstored).err();
        };
        let mut read = || read_block(input, spare);
        parallel::beside(&mut store, &mut read).unwrap_or_else(|| {
            store();
            read()
        })?;
        if failure.is_some() {
            unstored.append(spare);
            self.at = unstored.len();
        } else {
            std::mem::swap(unstored, spare);
            (self.at, self.has_more) = (0, !unstored.is_empty());
        }
        Ok(())
    }

    /// Takes what the first reading has left, and gives the input's id, or why the store failed.
    pub fn finish(&mut self) -> Result<io::Result<Id>, Error> {
        while self.has_more {
            self.advance().map_err(Error::Read)?;
        }
        self.spare = Vec::new();
        Ok(self.failure.take().map_or_else(|| Ok(Id::of(self.hasher.update(&self.unstored))), Err))
    }

    /// The whole input, if it is in memory.
    pub fn in_memory(&self) -> Option<&[u8]> {
        self.draft.is_none().then_some(&self.unstored)
    }

    /// The whole input again, once it is finished.
    pub fn replay(&mut self) -> Result<Box<dyn Read + Send + '_>, Error> {
        Ok(match &mut self.draft {
            Some(draft) => draft.replay().map_err(Error::Stored)?,
            None => Box::new(self.unstored.as_slice()),
        })
    }

    /// Writes the whole input, decoded, after the store has failed.
    pub fn pass_through(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        let stored = match &mut self.draft {
            Some(draft) => draft.replay().map_err(Error::Stored)?,
            None => Box::new(io::empty()),
        };
        let whole = stored.chain(self.unstored.as_slice()).chain(&mut self.input);
        copy(decode(whole), out, Error::Read).map(drop)
    }

    /// Makes the input expandable. No marker may be printed before this succeeds.
    pub fn commit(&mut self, id: &Id) -> io::Result<()> {
        if let Some(draft) = &mut self.draft {
            return draft.commit(id);
        }
        let mut draft = self.store.draft()?;
        draft.append(&self.unstored)?;
        draft.commit(id)
    }
}

impl Read for Spool<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.at == self.unstored.len() && self.has_more {
            self.advance()?;
        }
        let len = (&self.unstored[self.at..]).read(buffer)?;
        self.at += len;
        Ok(len)
    }
}
