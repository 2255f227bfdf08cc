//! What plays: networks and their SIMD inference, the searches, players, matches and ratings.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

pub mod arena;
mod error;
pub mod files;
pub mod net;
pub mod random;
pub mod search;
mod threads;

pub use error::{Error, Result};
pub use threads::thread_pool;
