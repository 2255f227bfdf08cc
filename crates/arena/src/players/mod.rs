//! Who plays: the description of a player, and the agents that it resolves to.

pub(crate) mod agent;
pub(crate) mod agents;
pub(crate) mod builtin;
pub(crate) mod champions;
pub(crate) mod evaluators;
pub(crate) mod linear;
pub(crate) mod outside;
pub(crate) mod player;
pub(crate) mod spec;
pub(crate) mod thinking;
