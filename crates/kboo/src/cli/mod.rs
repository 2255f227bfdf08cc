//! The command lines of both programs, which the Python module shares. It is no interface for others.

pub mod commands;
mod openings;
mod progress;
mod terminal;
#[cfg(feature = "train")]
pub mod trainer;
