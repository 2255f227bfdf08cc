//! A run as it is asked for and stored: its settings, its metrics, its folder, and the statistics of sweeps.
//! Nothing here trains.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod config;
pub mod folder;
mod metrics;
mod migrate;
mod opponent;
mod resolve;
mod sources;
pub mod sweep;

pub use config::*;
pub use metrics::{METRICS_FORMAT, Metrics};
pub use opponent::{check_opponent, fixed_opponent};
pub use resolve::{Given, Resolved, resolve};
pub use sources::{first_checkpoint, is_champion, parent_name, teacher_checkpoint};
