//! The run folder. Renaming a state file into `state/` commits an iteration; all else follows from it.

pub mod columns;
mod curves;
mod files;
mod journal;
mod lock;
mod manifest;
pub mod names;
mod ownership;
mod sample;
mod saver;
mod settings_file;
mod snapshot;
mod status;

pub use files::Folder;
pub use journal::{MetricsLog, rated_lines, recent_lines};
pub use lock::{check_free, hold_run, is_locked};
pub use manifest::Manifest;
pub use ownership::remove_run;
pub use saver::Saver;
pub use snapshot::{GAMES_VERSION, Snapshot, State, StoredRun, read_newest};
pub use status::{Condition, Phase, Status};
