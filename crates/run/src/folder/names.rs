//! The names in a run folder.

use std::path::Path;

use kboo_net::TensorFile;
pub use kboo_net::history::{HISTORY_FOLDER, LATEST_FILE, history_file, latest_in, numbered, numbered_name};

/// What resuming needs.
pub const STATE_FOLDER: &str = "state";
/// The settings in force, until the user edits it.
pub const CONFIG_FILE: &str = "config.toml";
/// The settings in force, once the user has edited [`CONFIG_FILE`].
pub const IN_FORCE_FILE: &str = "in-force.toml";
/// A line for each iteration.
pub const METRICS_FILE: &str = "metrics.jsonl";
/// A sample of its games.
pub const GAMES_FILE: &str = "games.ogn";
/// The file that a trainer locks while it holds the run.
pub const LOCK_FILE: &str = "state/lock";
/// The file of the run's [`Status`](super::Status).
pub const STATUS_FILE: &str = "state/status.json";

/// The `format` of a state file, and of a file of games.
pub(super) const STATE_FORMAT: &str = "kboo training state";
pub(super) const GAMES_FORMAT: &str = "kboo file of games";

/// The first and last iteration whose games a file holds.
pub type Span = (u64, u64);

pub(super) fn games_name((first, last): Span) -> String {
    format!("games-{first:06}-{last:06}.safetensors")
}

/// Whether a trainer has committed a state in this folder.
pub fn is_run(folder: &Path) -> bool {
    numbered(&folder.join(STATE_FOLDER))
        .iter()
        .any(|(_, file)| TensorFile::header(file).is_some_and(|header| header.is(STATE_FORMAT)))
}
