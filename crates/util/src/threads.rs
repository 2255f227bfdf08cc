//! The threads that a command works on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

/// The most threads that any command starts.
pub const MAX_THREADS: usize = 1024;

/// A thread for each core that this process may use.
pub fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
}

/// A pool of this many threads.
pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| Error::Failed(format!("cannot start {threads} threads: {cause}")))
}

/// Runs `work` so that the matches, table builds and self-play inside it use this many threads.
/// Outside such a call they use the current rayon pool, which by default has a thread for each core.
///
/// # Errors
/// If `threads` is not from 1 to 1,024, or the system cannot start that many.
pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> Result<T> {
    if !(1..=MAX_THREADS).contains(&threads) {
        return Err(Error::Input(format!("`threads` must be from 1 to {MAX_THREADS}, not {threads}")));
    }
    Ok(thread_pool(threads)?.install(work))
}

/// A request to stop long work. Clones share it, so another thread or a signal handler can make it.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// Asks the work to stop.
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Takes a request back, so that work can be started again.
    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Whether stopping has been asked for.
    #[inline]
    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// The flag behind it, as a search's limit takes one.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }
}

impl From<Arc<AtomicBool>> for Stop {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}
