//! Positions, and what a move does to them.

pub(crate) mod actions;
pub(crate) mod board;
pub(crate) mod catch_filter;
pub(crate) mod catches;
pub(crate) mod game;
pub(crate) mod history;
pub(crate) mod position;
pub mod retrograde;
pub(crate) mod round;
pub(crate) mod sowing;
pub(crate) mod state;
pub(crate) mod transfer;
pub(crate) mod turn;
pub(crate) mod work;
