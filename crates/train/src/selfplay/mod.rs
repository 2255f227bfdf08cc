//! Self-play: games of one evaluator against itself or an opponent, and the targets that they give.

mod data;
mod opposition;
mod parameters;
mod plan;
mod played;
pub mod searching;
mod together;
mod worker;

pub use data::{Sample, SelfPlayData};
pub use plan::SelfPlay;
pub(crate) use played::PlayedGame;
pub(crate) use searching::{MakePolicy, policy_maker};
pub(crate) use together::InFlight;
