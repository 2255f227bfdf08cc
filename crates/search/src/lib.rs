//! AlphaZero's tree search, and the plain searches that it is measured against.
//!
//! The tree knows the world through three traits. An [`Evaluator`] or a [`BatchEvaluator`] judges
//! positions, a [`RootPolicy`] spends the simulations of a self-play move, and an [`Oracle`] knows exact results.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod analysis;
mod baselines;
mod context;
mod evaluator;
mod graph;
mod limit;
mod mcts;
mod options;
mod oracle;
mod policy;
mod root;
mod tree;

pub use analysis::{Analysis, MoveAnalysis};
pub use baselines::alphabeta::{AlphaBeta, MAX_DEPTH};
pub use baselines::rollouts::Rollouts;
pub use context::VALUE_BOUND;
pub use evaluator::{BatchEvaluator, Evaluator};
pub use limit::{Budget, Limit, MAX_NODES, NodeCounter, bounds, is_stopped};
pub use mcts::Search;
pub use options::SearchOptions;
pub use oracle::Oracle;
pub use policy::{MAX_ACTIONS, Policy, sample_action};
pub use root::Root;
pub use root::batch::{BatchItem, decide_batch};
pub use root::gumbel::Gumbel;
pub use root::policy::{RootPolicy, SearchTargets, Simulations};
pub use root::puct::Puct;

#[cfg(test)]
mod tests;
