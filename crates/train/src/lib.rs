//! Training: self-play, the replay buffer, the learner, the rating ladder and the run folder.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

pub mod bench;
mod config;
mod endgames;
mod farm;
mod folder;
mod ladder;
mod learner;
mod metrics;
mod played;
mod replay;
mod run;
mod selfplay;
mod snapshot;
mod training;

pub use config::{Config, find_rules, read_settings};
pub use farm::{Farm, fill_order};
pub use metrics::Metrics;
pub use played::PlayedGame;
pub use run::{Outcome, Run};
pub use selfplay::SelfPlay;
