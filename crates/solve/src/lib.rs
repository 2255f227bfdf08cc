//! Exact results: endgame tables, the solvers that search down to them, and proofs that can be checked.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod bounds;
mod line;
mod margin;
mod memory;
mod moves;
mod proof;
mod result;
mod tables;

pub use bounds::{Bounds, GameResult};
pub use margin::solver::{Solution, Solver};
pub use moves::{MoveProofs, ProvenMove};
pub use proof::{Flaw, Proof};
pub use result::{Attempt, ResultSolution, ResultSolver};
pub use tables::effort::seeds_within;
pub use tables::file::TableFile;
pub use tables::moves::Watch;
pub use tables::ranking::boards_up_to;
pub use tables::room::{check_room, needs_bounds};
pub use tables::small::SmallTables;
pub use tables::{Choice, Tables};

#[cfg(test)]
mod tests;
