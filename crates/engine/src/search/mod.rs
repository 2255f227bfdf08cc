//! The searches: AlphaZero's over any evaluator, and the plain ones that it is measured against.

mod alphabeta;
mod analysis;
mod edges;
mod evaluator;
mod gumbel;
mod limit;
mod mcts;
mod parallel;
mod rollouts;
mod tree;
mod value;

pub use alphabeta::{AlphaBeta, MAX_DEPTH};
pub use analysis::{Analysis, MoveAnalysis};
pub(crate) use edges::exp;
pub use edges::{MAX_ACTIONS, Policy};
pub use evaluator::Evaluator;
pub use gumbel::Lesson;
pub(crate) use limit::Budget;
pub use limit::{Limit, MAX_NODES};
pub use mcts::{Search, SearchOptions, sample_action};
pub use rollouts::Rollouts;
pub(crate) use value::{WON, held_lead};
pub use value::{caught_lead, margin_value, result_value, score_value};
