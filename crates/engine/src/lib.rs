//! What plays: networks and their SIMD inference, the searches, the solver, players, matches and ratings.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

pub mod arena;
mod error;
pub mod files;
pub mod net;
pub mod random;
pub mod run_files;
pub mod search;
pub mod solve;
pub mod telling;
mod threads;

pub use error::{Error, Result};
pub use threads::{MAX_THREADS, all_cores, thread_pool};
