//! The two kinds of failure that the programs tell apart.

use std::path::Path;

/// A failure, with a message that names its cause and place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// What the user gave cannot be used.
    #[error("{0}")]
    Input(String),
    /// Anything else, such as a full disk.
    #[error("{0}")]
    Failed(String),
}

/// The result of anything that can fail in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Makes the error for a failed write to `path`.
    #[doc(hidden)]
    pub fn writing(path: &Path) -> impl Fn(std::io::Error) -> Self + '_ {
        move |cause| Self::Failed(format!("cannot write {}: {cause}", path.display()))
    }
}

impl From<kboo_input::InputError> for Error {
    fn from(error: kboo_input::InputError) -> Self {
        Self::Input(error.0)
    }
}

impl From<kboo_rules::Error> for Error {
    fn from(error: kboo_rules::Error) -> Self {
        Self::Input(error.to_string())
    }
}
