//! What the rules can refuse.

use kboo_util::InputError;

/// Input that the rules refuse. Each message names the cause and the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A rule table with an unknown key, a bad value, or options that do not go together.
    #[error("{0}")]
    Rules(String),
    /// Text that is no position of these rules.
    #[error("{0}")]
    Position(String),
    /// A move that is not legal now.
    #[error("{0}")]
    Move(String),
    /// A game record that cannot be read or replayed.
    #[error("{0}")]
    Record(String),
    /// A network, an evaluator or tables that were made for another game.
    #[error("{0}")]
    OtherRules(String),
    /// An evaluator gave a search something that it cannot use.
    #[error("{0}")]
    Evaluator(String),
}

pub(crate) fn bad_rules(error: InputError) -> Error {
    Error::Rules(error.0)
}

impl From<Error> for kboo_util::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::OtherRules(message) => Self::OtherRules(message),
            other => Self::Input(other.to_string()),
        }
    }
}
