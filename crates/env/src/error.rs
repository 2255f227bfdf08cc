//! What an environment can refuse.

/// A refused step. It has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An illegal action, or other input that the rules refuse.
    #[error(transparent)]
    Rules(#[from] kboo_rules::Error),
    /// The episode was cut off by its limit of steps, and needs a reset.
    #[error("the episode was truncated: reset it before the next step")]
    Truncated,
    /// A batch's action for one slot was refused.
    #[error("slot {slot}: {cause}")]
    Slot {
        /// Which game of the batch.
        slot: usize,
        /// Why its action was refused.
        cause: kboo_rules::Error,
    },
    /// A batch needs exactly one action for each slot.
    #[error("got {actions} actions for {slots} slots")]
    BatchSize {
        /// How many actions were given.
        actions: usize,
        /// How many games the batch has.
        slots: usize,
    },
}
