//! A gym-style environment for Kboo and its mancala family.
//!
//! [`Env`] plays one game, and [`VecEnv`] plays many side by side. The caller plays both seats, or one
//! seat against an [`Opponent`]. Both show the board from the caller's side, as the [`Encoder`] lays it out.
//!
//! ```
//! use kboo_env::{Env, Rules};
//!
//! let mut env = Env::new(&Rules::preset("kboo")?);
//! env.reset(Some(7));
//! while let Some(action) = env.sample_action() {
//!     let mover = env.mover();
//!     let step = env.step(action)?;
//!     if step.terminated {
//!         println!("{mover} made the last move and got {}", step.reward);
//!     }
//! }
//! # Ok::<(), kboo_env::Error>(())
//! ```

mod batch;
mod encoder;
mod env;
mod episode;
mod error;
mod features;
mod inputs;
mod opening;
mod opponent;
mod options;
mod pairs;
mod setup;
mod vec_env;

pub use batch::{Batch, Finished};
pub use encoder::{Encoder, Field};
pub use env::{Env, Step};
pub use episode::{Episode, Snapshot};
pub use error::Error;
pub use features::Features;
pub use inputs::Inputs;
pub use kboo_rules::{Reward, Rules};
pub use ndarray;
pub use opponent::{Opponent, RandomOpponent};
pub use options::{Autoreset, EnvOptions};
pub use vec_env::{Reset, VecEnv};
