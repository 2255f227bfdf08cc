//! Proving a game's result: a win, a draw or a loss.

mod attempt;
mod growth;
mod proof_numbers;
mod running;
mod saved;
mod search;
mod solver;
mod strategy;
mod team;
mod transpositions;

pub use attempt::Attempt;
pub use solver::{ResultSolution, ResultSolver};

#[cfg(test)]
mod tests;
