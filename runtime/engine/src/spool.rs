//! The first pass: the masked input is hashed and held, in memory if small and in the store if not.

use std::io::{self, Read, Write};

use crate::expand::copy;
use crate::marker::Marker;
use crate::options::BLOCK;
use crate::store::{Draft, Id, Store};
use crate::{Error, decode, parallel};

/// How much is stored at a time after the first block.
const LATER_BLOCK: usize = 1 << 20;

/// The first block of `input`; shorter than [`BLOCK`] only if that is all of it.
pub(crate) fn read_block(input: &mut dyn Read, block: &mut Vec<u8>) -> io::Result<()> {
    input.take(BLOCK as u64).read_to_end(block).map(drop)
}

/// An input that can be read again, unless it outgrows the store.
///
/// Its [`Read`] is the first reading, which stores each block as it passes. That ends early if the
/// store fails. If the store is only too small, it goes on, and the original ends in a notice.
pub(crate) struct Spool<'s> {
    input: &'s mut (dyn Read + Send),
    stored: Stored<'s>,
    /// The block that is being read, the whole of a small input, or what the store refused.
    unstored: Vec<u8>,
    /// How much of that the first reading has had.
    at: usize,
    spare: Vec<u8>,
    /// Whether the input goes on after `unstored`.
    has_more: bool,
    /// Whether `unstored` is the whole input.
    is_in_memory: bool,
    failure: Option<io::Error>,
}

/// The start of the input that is in the store.
struct Stored<'s> {
    store: &'s dyn Store,
    draft: Option<Box<dyn Draft + 's>>,
    hasher: blake3::Hasher,
    /// The bytes of the input that the draft holds, and the newlines among them.
    len: u64,
    newlines: u64,
    is_within_line: bool,
    /// Whether the end of the input may stay out. If not, a store that is too small has failed.
    may_cut: bool,
    is_cut: bool,
}

impl Stored<'_> {
    /// Stores `block`, or what fits of it. After an error, `len` still says how much is stored.
    fn add(&mut self, block: &[u8]) -> io::Result<()> {
        if self.is_cut {
            return Ok(());
        }
        let draft = match &mut self.draft {
            Some(draft) => draft,
            None => self.draft.insert(self.store.draft()?),
        };
        let taken = &block[..draft.append_within_limit(block)?];
        self.hasher.update(taken);
        self.len += taken.len() as u64;
        self.newlines += memchr::memchr_iter(b'\n', taken).count() as u64;
        self.is_within_line = taken.last().map_or(self.is_within_line, |&last| last != b'\n');
        if taken.len() == block.len() {
            return Ok(());
        }
        if !self.may_cut {
            return Err(io::Error::new(io::ErrorKind::StorageFull, "it is larger than store_size"));
        }
        let newline = if self.is_within_line { "\n" } else { "" };
        let notice = format!("{newline}{}\n", Marker::Unstored { first: self.newlines + 1 });
        draft.append(notice.as_bytes())?;
        self.hasher.update(notice.as_bytes());
        self.is_cut = true;
        Ok(())
    }

    fn replay(&mut self) -> Result<Box<dyn Read + Send + '_>, Error> {
        Ok(match &mut self.draft {
            Some(draft) => Box::new(draft.replay().map_err(Error::Stored)?.take(self.len)),
            None => Box::new(io::empty()),
        })
    }
}

impl<'s> Spool<'s> {
    /// Spools `head`, which is a block, and the rest of `input`. With `may_cut`, the first reading
    /// must be the only one of an input that is not in memory.
    pub fn new(
        store: &'s dyn Store,
        head: Vec<u8>,
        input: &'s mut (dyn Read + Send),
        may_cut: bool,
    ) -> Self {
        // Lines are counted, and the notice is written, as UTF-8.
        let may_cut = may_cut && !head.starts_with(b"\xff\xfe") && !head.starts_with(b"\xfe\xff");
        let (draft, hasher, len, newlines, is_within_line, is_cut) = Default::default();
        let stored =
            Stored { store, draft, hasher, len, newlines, is_within_line, may_cut, is_cut };
        let has_more = head.len() == BLOCK;
        let (at, spare, failure) = Default::default();
        Self {
            input,
            stored,
            unstored: head,
            at,
            spare,
            has_more,
            is_in_memory: !has_more,
            failure,
        }
    }

    /// Before the first reading: holds the input in memory if it has up to `limit` bytes.
    pub fn hold(&mut self, limit: usize) -> Result<(), Error> {
        if self.has_more {
            let missing = (limit + 1).saturating_sub(self.unstored.len()) as u64;
            (&mut self.input).take(missing).read_to_end(&mut self.unstored).map_err(Error::Read)?;
            self.has_more = self.unstored.len() > limit;
            self.is_in_memory = !self.has_more;
        }
        Ok(())
    }

    /// Whether the first reading has more than the block in hand to come.
    pub fn has_more(&self) -> bool {
        self.has_more
    }

    /// Stores the block in hand while it reads the next.
    fn advance(&mut self) -> io::Result<()> {
        let Self { input, stored, unstored, spare, failure, .. } = self;
        self.has_more = false;
        let before = stored.len;
        let mut store = || *failure = stored.add(unstored).err();
        spare.clear();
        spare.shrink_to(LATER_BLOCK);
        spare.reserve_exact(LATER_BLOCK);
        let mut read = || input.take(LATER_BLOCK as u64).read_to_end(spare).map(drop);
        parallel::beside(&mut store, &mut read).unwrap_or_else(|| {
            store();
            read()
        })?;
        if failure.is_some() {
            unstored.drain(..(stored.len - before) as usize);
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
        if self.is_in_memory && self.unstored.len() as u64 > self.stored.store.sure_size() {
            // The markers must know how much of it fits.
            self.failure = self.stored.add(&self.unstored).err();
        } else if self.is_in_memory {
            self.stored.hasher.update(&self.unstored);
        }
        Ok(self.failure.take().map_or_else(|| Ok(Id::of(&self.stored.hasher)), Err))
    }

    /// The first line that the store had no room for, once the input is finished.
    pub fn first_unstored(&self) -> Option<u64> {
        self.stored.is_cut.then_some(self.stored.newlines + 1)
    }

    /// The whole input, if it is in memory.
    pub fn in_memory(&self) -> Option<&[u8]> {
        self.is_in_memory.then_some(&self.unstored)
    }

    /// Whether the whole input can still be read.
    pub fn is_whole(&self) -> bool {
        self.is_in_memory || !self.stored.is_cut
    }

    /// The whole input again, once it is finished.
    pub fn replay(&mut self) -> Result<Box<dyn Read + Send + '_>, Error> {
        match self.is_in_memory {
            true => Ok(Box::new(self.unstored.as_slice())),
            false => self.stored.replay(),
        }
    }

    /// Writes the whole input, decoded, after the store has failed.
    pub fn pass_through(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        let stored =
            if self.is_in_memory { Box::new(io::empty()) } else { self.stored.replay()? };
        let whole = stored.chain(self.unstored.as_slice()).chain(&mut self.input);
        copy(decode(whole), out, Error::Read).map(drop)
    }

    /// Makes the input expandable. No marker may be printed before this succeeds.
    pub fn commit(&mut self, id: &Id) -> io::Result<()> {
        if let Some(draft) = &mut self.stored.draft {
            return draft.commit(id);
        }
        let mut draft = self.stored.store.draft()?;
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
