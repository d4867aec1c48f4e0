//! Running the engine on a large text, without the GIL.
//!
//! A forked child has none of its parent's threads, and would wait for rayon's global pool for
//! ever. So each process gets a pool of its own.

use std::process;
use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The pool, and the process that made it. It is locked only under the GIL, so never across a fork.
static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);

pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let pool = of_this_process()?;
    Ok(py.detach(|| pool.install(work)))
}

fn of_this_process() -> PyResult<&'static ThreadPool> {
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((owner, pool)) = *known
        && owner == process::id()
    {
        return Ok(pool);
    }
    // The stack that the command's main thread has.
    let pool = ThreadPoolBuilder::new().stack_size(8 << 20).build();
    let pool =
        pool.map_err(|error| PyOSError::new_err(format!("cannot start threads: {error}")))?;
    Ok(known.insert((process::id(), Box::leak(Box::new(pool)))).1)
}
