//! What every part of kboo needs: one error type, text and settings as people write them, files that survive a
//! crash, thread pools, and arithmetic that gives the same bits on every processor.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod error;
pub mod files;
mod input;
mod lock;
mod math;
mod queue;
mod table;
mod threads;

pub use error::{Error, Result};
pub use input::*;
pub use lock::FileLock;
pub use math::*;
pub use queue::{Reserved, in_order, in_order_beside};
pub use table::Table;
pub use threads::{MAX_THREADS, Stop, all_cores, thread_pool, with_threads};
