//! AlphaZero's tree search, and the plain searches that it is measured against.
//!
//! The tree knows the world through three traits. An [`Evaluator`] or a [`BatchEvaluator`] judges
//! positions, a [`RootPolicy`] spends the simulations of a self-play move, and an [`Oracle`] knows exact results.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod alphabeta;
mod analysis;
mod batch;
mod decide;
mod edges;
mod evaluator;
mod gumbel;
mod helper;
mod index;
mod limit;
mod mcts;
mod options;
mod oracle;
mod parallel;
mod parts;
mod policy;
mod puct;
mod rollouts;
mod root;
mod root_policy;
mod simd;
mod simulation;
mod split;
mod tree;
mod twins;

pub use alphabeta::{AlphaBeta, MAX_DEPTH};
pub use analysis::{Analysis, MoveAnalysis};
pub use batch::{BatchItem, decide_batch};
pub use evaluator::{BatchEvaluator, Evaluator};
pub use gumbel::Gumbel;
pub use limit::{Budget, Limit, MAX_NODES, NodeCounter, bounds, is_stopped};
pub use mcts::{Search, VALUE_BOUND};
pub use options::SearchOptions;
pub use oracle::Oracle;
pub use policy::{MAX_ACTIONS, Policy, sample_action};
pub use puct::Puct;
pub use rollouts::Rollouts;
pub use root::Root;
pub use root_policy::{RootPolicy, SearchTargets, Simulations};
pub use simd::{has_wide_vectors, with_wide_vectors, with_widest_vectors};

#[cfg(test)]
mod tests;
