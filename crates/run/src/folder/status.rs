//! How a run stands, by the trainer's own word and by whether that trainer still lives.

use std::path::Path;

use serde::{Deserialize, Serialize};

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

/// How a run stands for someone who watches its folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Condition {
    /// A trainer is at work on it.
    Going,
    /// It was asked to stop.
    Stopped,
    /// Its trainer ended without a last word.
    Killed,
    /// It ended with an error.
    Failed,
    /// It has reached its limit.
    Finished,
    /// It is short of its limit, and has no status that says why.
    Unfinished,
}

impl Condition {
    /// The condition of a run, and its status. `is_held` tells whether it is locked, if that can be known.
    pub fn of(
        read: impl Fn() -> Option<Status>,
        is_held: impl Fn() -> Option<bool>,
        has_reached_limit: bool,
    ) -> (Self, Option<Status>) {
        let phase = |status: &Option<Status>| status.as_ref().map(|status| status.phase);
        let status = read();
        match phase(&status) {
            Some(Phase::Going) if is_held() != Some(false) => return (Self::Going, status),
            None if !has_reached_limit && is_held() == Some(true) => return (Self::Going, status),
            _ => {}
        }
        // A trainer writes its last word and then lets go of the lock, which it may have done since the first reading.
        let status = if phase(&status) == Some(Phase::Going) { read() } else { status };
        let condition = match phase(&status) {
            Some(Phase::Failed) => Self::Failed,
            Some(Phase::Finished) => Self::Finished,
            _ if has_reached_limit => Self::Finished,
            Some(Phase::Stopped) => Self::Stopped,
            Some(Phase::Going) => Self::Killed,
            None => Self::Unfinished,
        };
        (condition, status)
    }
}
