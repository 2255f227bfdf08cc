//! Training: self-play, the replay buffer, the learner and the Elo curve.
//!
//! `algorithm.rs` is the loop, and the place to start reading.
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod activity;
mod algorithm;
pub mod bench;
mod deadline;
mod endgames;
mod gpu;
mod health;
mod init_from;
mod iteration;
mod kernels;
mod league;
mod learner;
mod meter;
mod model;
mod network;
mod rating;
mod records;
mod remote;
mod replay;
mod resume;
mod selfplay;
mod state;
mod stored;
mod trainer;
mod truth;
mod workers;

pub use activity::Activity;
pub use burn;
pub use model::{
    Heads, Model, ModelCheckpoint, ModelEvaluator, Observations, SparseLinear, evaluator_in_burn,
};
pub use remote::{RemoteWorkers, play_job};
pub use resume::check_files;
pub use selfplay::{Sample, SelfPlay, SelfPlayData, searching};
pub use stored::{ladder_of_run, scale_for};
pub use trainer::{Hooks, Iteration, Outcome, Trainer, train_in};
