//! Exact results: endgame tables, and the solver that searches down to them.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod build;
mod file;
mod level;
mod moves;
mod prover;
mod ranking;
mod room;
mod sides;
mod small;
mod solver;
mod tables;
mod transpositions;

pub use build::Watch;
pub use file::TableFile;
pub use ranking::boards_up_to;
pub use room::check_room;
pub use small::SmallTables;
pub use solver::{Solution, Solver};
pub use tables::{Choice, Tables};

#[cfg(test)]
mod tests;
