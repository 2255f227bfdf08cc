//! Exact results: endgame tables, the solvers that search down to them, and proofs that can be checked.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod bounds;
mod build;
mod components;
mod cycles;
mod effort;
mod file;
mod first_repeated;
mod graph;
mod level;
mod line;
mod memory;
mod moves;
mod narrowing;
mod proof;
mod prover;
mod ranking;
mod result;
mod room;
mod sides;
mod small;
mod solver;
mod tables;
mod transpositions;

pub use bounds::{Bounds, GameResult};
pub use build::Watch;
pub use effort::seeds_within;
pub use file::TableFile;
pub use proof::{Flaw, Proof};
pub use ranking::boards_up_to;
pub use result::{Attempt, ResultSolution, ResultSolver};
pub use room::{check_room, needs_bounds};
pub use small::SmallTables;
pub use solver::{Solution, Solver};
pub use tables::{Choice, Tables};

#[cfg(test)]
mod tests;
