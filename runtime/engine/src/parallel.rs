//! Sharing work among cores. Where no thread can be started, as at a container's limit of
//! processes, the calling thread does it all.

use std::error::Error;
use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::thread::{self, ScopedJoinHandle};

use rayon::prelude::*;

/// Work on fewer lines than this does not pay for starting threads.
const MIN_LINES: usize = 4096;
/// The same for one further thread that takes half of it.
const MIN_LINES_FOR_TWO: usize = 600;
/// The lines that one thread takes at a time.
const BATCH: usize = 1024;

/// What `work` makes of each of `parts`, in order. The work as a whole is about `lines` lines.
pub(crate) fn map<T: Sync, U: Send>(
    lines: usize,
    parts: &[T],
    work: impl Fn(&T) -> U + Send + Sync,
) -> Vec<U> {
    match lines >= MIN_LINES && has_pool() {
        true => parts.par_iter().map(work).collect(),
        false => parts.iter().map(work).collect(),
    }
}

/// What `work` makes of `lines` lines, which it is given a batch of indices at a time.
pub(crate) fn map_batches<U: Send>(
    lines: usize,
    work: impl Fn(Range<usize>) -> Vec<U> + Send + Sync,
) -> Vec<U> {
    let starts: Vec<usize> = (0..lines).step_by(BATCH).collect();
    let batches = map(lines, &starts, |&start| work(start..lines.min(start + BATCH)));
    let mut all = Vec::with_capacity(lines);
    batches.into_iter().for_each(|batch| all.extend(batch));
    all
}

/// rayon would panic if its global pool could not start.
fn has_pool() -> bool {
    // An error without a source says that the pool is there already.
    static HAS_GLOBAL: LazyLock<bool> = LazyLock::new(|| {
        rayon::ThreadPoolBuilder::new().build_global().err().is_none_or(|it| it.source().is_none())
    });
    rayon::current_thread_index().is_some() || *HAS_GLOBAL
}

/// What two jobs on about `lines` lines give. They run at once if that pays.
pub(crate) fn both<A: Send, B>(
    lines: usize,
    other: impl Fn() -> A + Sync,
    own: impl FnOnce() -> B,
) -> (A, B) {
    thread::scope(|scope| {
        let start = || thread::Builder::new().spawn_scoped(scope, &other).ok();
        let started = (lines >= MIN_LINES_FOR_TWO).then(start).flatten();
        let own = own();
        let join = |thread: ScopedJoinHandle<'_, A>| {
            thread.join().unwrap_or_else(|panic| resume_unwind(panic))
        };
        (started.map_or_else(&other, join), own)
    })
}

/// Runs `other` on a thread of its own beside `own`. If that cannot start, it runs neither.
pub(crate) fn beside<T>(other: impl FnOnce() + Send, own: impl FnOnce() -> T) -> Option<T> {
    thread::scope(|scope| thread::Builder::new().spawn_scoped(scope, other).ok().map(|_| own()))
}
