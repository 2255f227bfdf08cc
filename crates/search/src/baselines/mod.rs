//! The plain searches that the tree search is measured against.

pub(crate) mod alphabeta;
pub(crate) mod rollouts;
