//! A run as it is asked for and stored: its settings, its metrics and its folder. Nothing here trains.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod config;

pub use config::*;
