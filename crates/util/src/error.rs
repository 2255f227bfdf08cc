//! What can go wrong.

use std::io;
use std::path::{Path, PathBuf};

/// A failure. It prints as a message that names the cause and the place.
///
/// The errors of the rules and of the environment convert into it, so `?` works on all three.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// What the user gave cannot be used: a setting, a move, or a file that cannot be read.
    #[error("{0}")]
    Input(String),
    /// A network, an evaluator, tables or a run folder were made for another game.
    #[error("{0}")]
    OtherRules(String),
    /// Another trainer holds this run folder.
    #[error("another trainer is running in {}", .0.display())]
    Busy(PathBuf),
    /// A file cannot be written. What it held before is unchanged.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What kind of failure it was, such as a full disk.
        kind: io::ErrorKind,
        /// The system's words for it.
        cause: String,
    },
    /// The loss or a weight turned NaN in this iteration. The run keeps the one before.
    #[error(
        "the loss turned NaN in iteration {0}; the run keeps iteration {kept}. Its weights may be ruined already, so start a new run with a lower `learner.learning_rate`",
        kept = .0.saturating_sub(1)
    )]
    Diverged(u64),
    /// Anything else, such as an outside engine that has died.
    #[error("{0}")]
    Failed(String),
}

/// The result of anything in kboo that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Whether the cause lies in what the user gave. The programs exit with status 2 then, and else with 1.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Input(_) | Self::OtherRules(_) | Self::Busy(_))
    }

    /// Turns the failure of a write to `path` into an [`Error::Write`], as in `.map_err(Error::writing(path))`.
    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |cause| Self::Write { path: path.to_owned(), kind: cause.kind(), cause: cause.to_string() }
    }
}

impl From<crate::input::InputError> for Error {
    fn from(error: crate::input::InputError) -> Self {
        Self::Input(error.0)
    }
}
