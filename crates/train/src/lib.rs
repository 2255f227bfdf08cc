//! Training: self-play, the replay buffer, the learner, the Elo curve and the run folder.
//!
//! `algorithm.rs` is the loop, and the place to start reading.
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod activity;
mod algorithm;
pub mod bench;
mod deadline;
mod endgames;
mod folder;
mod health;
mod init_from;
mod kept_settings;
mod league;
mod learner;
mod meter;
mod metrics;
mod model;
mod network;
mod opponent;
mod rating;
mod records;
mod remote;
mod replay;
mod resume;
mod selfplay;
mod sources;
mod state;
mod trainer;
mod truth;
mod workers;

pub use activity::Activity;
pub use burn;
pub use folder::{StoredRun, hold_run, ladder_of_run, rated_lines, remove_run};
pub use kept_settings::keep_recipe;
pub use metrics::Metrics;
pub use model::{
    Heads, Model, ModelCheckpoint, ModelEvaluator, Observations, SparseLinear, evaluator_in_burn,
};
pub use remote::{RemoteWorkers, play_job};
pub use resume::{check_files, check_free};
pub use selfplay::{Sample, SelfPlay, SelfPlayData, searching};
pub use sources::{Source, sources};
pub use trainer::{Iteration, Outcome, Surroundings, Trainer, train_in};
