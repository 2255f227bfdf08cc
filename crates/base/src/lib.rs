//! What every part that does work needs: one error type, files that survive a crash, and thread pools.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod error;
pub mod files;
mod lock;
mod queue;
mod threads;

pub use error::{Error, Result};
pub use lock::FileLock;
pub use queue::{Reserved, in_order, in_order_beside};
pub use threads::{MAX_THREADS, Stop, all_cores, thread_pool, with_threads};
