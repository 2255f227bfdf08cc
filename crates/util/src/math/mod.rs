//! Arithmetic and random numbers that give the same bits on every processor.

mod exp;
pub mod random;
pub mod simd;

pub use exp::{exp, exps, tanh};
