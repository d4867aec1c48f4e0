//! Sharing work among cores, where there is enough of it to pay for starting their threads.

use rayon::prelude::*;

/// Work on fewer lines than this stays on the calling thread.
const MIN_LINES: usize = 4096;

/// What `work` makes of each of `parts`, in order. The work as a whole is about `lines` lines.
pub(crate) fn map<T: Sync, U: Send>(
    lines: usize,
    parts: &[T],
    work: impl Fn(&T) -> U + Send + Sync,
) -> Vec<U> {
    match lines < MIN_LINES {
        true => parts.iter().map(work).collect(),
        false => parts.par_iter().map(work).collect(),
    }
}
