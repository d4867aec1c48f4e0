//! The first pass: the masked input is hashed and held, in memory if small and in the store if not.

use std::io::{self, Read};

use crate::Error;
use crate::store::{Draft, Id, Store};

/// The most input that is held in memory.
pub(crate) const BLOCK: usize = 4 << 20;

/// The next block of `input`; shorter than [`BLOCK`] only at the end.
pub(crate) fn read_block(input: &mut impl Read, block: &mut Vec<u8>) -> Result<(), Error> {
    block.clear();
    input.take(BLOCK as u64).read_to_end(block).map(drop).map_err(Error::Read)
}

/// An input that can be read again.
pub(crate) struct Spool<'s> {
    store: &'s dyn Store,
    /// The blocks that are in the store.
    draft: Option<Box<dyn Draft + 's>>,
    /// What follows them: the whole of a small input, or the block that the store refused.
    unstored: Vec<u8>,
    pub id: Id,
}

impl<'s> Spool<'s> {
    /// Takes `block` and the rest of `input`. If the store fails, it stops, and gives the cause.
    pub fn fill(
        store: &'s dyn Store,
        mut block: Vec<u8>,
        input: &mut impl Read,
    ) -> Result<(Self, io::Result<()>), Error> {
        let mut hasher = blake3::Hasher::new();
        let (mut draft, mut stored, mut next) = (None, Ok(()), Vec::new());
        if block.len() == BLOCK {
            stored = store.draft().map(|new| draft = Some(new));
        }
        while let Some(draft) = draft.as_mut().filter(|_| !block.is_empty()) {
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    hasher.update(&block);
                    stored = draft.append(&block);
                });
                read_block(input, &mut next)
            })?;
            if stored.is_err() {
                block.append(&mut next);
                break;
            }
            std::mem::swap(&mut block, &mut next);
        }
        hasher.update(&block);
        Ok((Self { store, draft, unstored: block, id: Id::of(&hasher) }, stored))
    }

    /// The whole input, if it is in memory.
    pub fn in_memory(&self) -> Option<&[u8]> {
        self.draft.is_none().then_some(&self.unstored)
    }

    /// Everything that the spool has taken.
    pub fn replay(&mut self) -> Result<Box<dyn Read + Send + '_>, Error> {
        let unstored = self.unstored.as_slice();
        Ok(match &mut self.draft {
            Some(draft) => Box::new(draft.replay().map_err(Error::Stored)?.chain(unstored)),
            None => Box::new(unstored),
        })
    }

    /// Makes the input expandable. No marker may be printed before this succeeds.
    pub fn commit(&mut self) -> io::Result<()> {
        if let Some(draft) = &mut self.draft {
            return draft.commit(&self.id);
        }
        let mut draft = self.store.draft()?;
        draft.append(&self.unstored)?;
        draft.commit(&self.id)
    }
}
