//! A store that fails loses nothing.

use std::io::{self, Read};

use squeeze_engine::{Budget, Draft, Id, MemoryStore, Store};

use crate::secrets::secrets;
use crate::support::{apply_in, passes, with_budget};

#[derive(Clone, Copy, Debug, PartialEq)]
enum FailsAt {
    Start,
    Block(usize),
    Commit,
}

struct FailingStore(MemoryStore, FailsAt);

struct FailingDraft<'s> {
    inner: Box<dyn Draft + 's>,
    fails: FailsAt,
    blocks: usize,
}

fn refuse_if(condition: bool) -> io::Result<()> {
    if condition { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
}

impl Store for FailingStore {
    fn draft(&self) -> io::Result<Box<dyn Draft + '_>> {
        refuse_if(self.1 == FailsAt::Start)?;
        Ok(Box::new(FailingDraft { inner: self.0.draft()?, fails: self.1, blocks: 0 }))
    }

    fn open(&self, id: &Id) -> io::Result<Option<Box<dyn Read + Send + '_>>> {
        self.0.open(id)
    }
}

impl Draft for FailingDraft<'_> {
    fn append(&mut self, block: &[u8]) -> io::Result<()> {
        self.blocks += 1;
        refuse_if(self.fails == FailsAt::Block(self.blocks))?;
        self.inner.append(block)
    }

    fn replay(&mut self) -> io::Result<Box<dyn Read + Send + '_>> {
        self.inner.replay()
    }

    fn commit(&mut self, id: &Id) -> io::Result<()> {
        refuse_if(self.fails == FailsAt::Commit)?;
        self.inner.commit(id)
    }
}

fn assert_passes_through_masked(lines: usize, failures: &[FailsAt]) {
    let (noise, secret) = (passes(lines), &secrets()[0]);
    let (input, masked) = (noise.clone() + &secret.line(), noise + &secret.masked());
    for &fails in failures {
        for budget in [Budget::Tokens(100), Budget::Unlimited] {
            let store = FailingStore(MemoryStore::default(), fails);
            let (result, report) = apply_in(&store, input.as_bytes(), &with_budget(budget));
            assert!(result == masked.as_bytes(), "{fails:?} with {budget:?}");
            assert!(report.id.is_none() && report.store_error.is_some());
        }
    }
}

#[test]
fn small_input_passes_through() {
    assert_passes_through_masked(200, &[FailsAt::Start, FailsAt::Block(1), FailsAt::Commit]);
}

#[test]
fn input_of_three_blocks_passes_through() {
    let failures = [FailsAt::Start, FailsAt::Block(1), FailsAt::Block(2), FailsAt::Commit];
    assert_passes_through_masked(215_000, &failures);
}
