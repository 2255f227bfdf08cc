//! One search on several threads.

pub(crate) mod helper;
pub(crate) mod parallel;
pub(crate) mod parts;
pub(crate) mod split;
