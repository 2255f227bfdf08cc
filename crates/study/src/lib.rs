//! Studies of openings, rule changes, single games and style, and their reports.
//!
//! Each runs on the current thread pool, and gives findings that are plain data and can make a [`Report`].
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

pub mod game;
pub mod openings;
mod proofs;
pub mod report;
pub mod rules;
mod sample;
pub mod style;
pub mod sweep;
mod sweep_csv;

pub use report::{Report, is_edited, is_report, sealed};

/// Is told how a study is getting on.
pub trait Progress: Sync {
    /// A stage of this many steps begins.
    fn stage(&self, what: &str, steps: usize);
    /// One step is done.
    fn step(&self);
    /// Something happened that the user should know.
    fn notice(&self, text: &str);
}

/// What a study found.
pub trait Findings: serde::Serialize {
    /// The same for people to read.
    fn report(&self) -> Report;
}
