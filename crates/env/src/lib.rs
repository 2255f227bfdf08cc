//! A gym-style environment for Kboo and its mancala family.
//!
//! [`Env`] plays one game, both seats in turn; [`VecEnv`] plays many side by side. Both show the
//! board from the mover's side, as the [`Encoder`] lays it out.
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

mod encoder;
mod env;
mod episode;
mod error;
mod opening;
mod vec_env;

pub use encoder::{Encoder, Features, Field};
pub use env::{Env, Step};
pub use episode::EnvOptions;
pub use error::Error;
pub use kboo_rules::Rules;
pub use ndarray;
#[doc(hidden)]
pub use opening::random_opening;
pub use vec_env::{Batch, Finished, VecEnv};
