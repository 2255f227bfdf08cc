//! How a run stands: the trainer's own word, and the lock that shows whether that trainer still lives.

use std::fs::{File, TryLockError};
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The file that a trainer locks while it holds the run.
pub const LOCK_FILE: &str = "state/lock";
/// The file of the run's [`Status`].
pub const STATUS_FILE: &str = "state/status.json";

const FORMAT: u32 = 1;

/// What the trainer last said that it was doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// It had begun to train. If the folder is not locked, it was killed.
    Going,
    /// It was asked to stop, and saved the run.
    Stopped,
    /// It ended with an error.
    Failed,
    /// The run reached its limit.
    Finished,
}

/// What the trainer writes when it begins to train, and when it ends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    format: u32,
    /// What it was doing.
    pub phase: Phase,
    /// Why it failed.
    pub error: Option<String>,
    /// What was wrong with the last iteration, when it ended.
    pub warnings: Vec<String>,
    /// What it told the user about the settings and the folder.
    pub notices: Vec<String>,
}

impl Status {
    /// A status of the present format.
    pub fn new(phase: Phase, error: Option<String>, warnings: Vec<String>, notices: Vec<String>) -> Self {
        Self { format: FORMAT, phase, error, warnings, notices }
    }

    /// The status in a file, if it holds one.
    pub fn read(file: &Path) -> Option<Self> {
        serde_json::from_str(&kboo_util::read_text(file, 1).ok()?).ok()
    }
}

/// Whether a trainer holds this lock file, or `None` on a file system that has no locks.
///
/// The question takes the lock for an instant, which is why a trainer tries more than once.
pub fn is_locked(file: &Path) -> Option<bool> {
    match File::open(file).ok()?.try_lock_shared() {
        Ok(()) => Some(false),
        Err(TryLockError::WouldBlock) => Some(true),
        Err(TryLockError::Error(_)) => None,
    }
}
