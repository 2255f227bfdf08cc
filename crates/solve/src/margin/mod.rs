//! Solving for the exact margin, by alpha-beta.

pub(crate) mod prover;
pub(crate) mod solver;
pub(crate) mod transpositions;
