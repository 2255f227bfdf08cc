//! What an environment can refuse.

/// A refused step or reset. It has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An illegal action, or other input that the rules refuse.
    #[error(transparent)]
    Rules(#[from] kboo_rules::Error),
    /// The episode was cut off by its limit of steps, and needs a reset.
    #[error("the episode was truncated: reset it before the next step")]
    Truncated,
    /// The episode has ended, by a forfeit or in a batch that does not reset by itself, and needs a reset.
    #[error("slot {slot}: the episode has ended: reset it before the next step")]
    Ended {
        /// Which game of the batch; 0 in a single environment.
        slot: usize,
    },
    /// A batch has no slot of this number.
    #[error("there is no slot {0}")]
    NoSuchSlot(usize),
    /// The opponent failed, or chose an illegal action.
    #[error("{0}")]
    Opponent(String),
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

impl From<Error> for kboo_util::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Rules(error) => error.into(),
            other => Self::Input(other.to_string()),
        }
    }
}
