//! The settings of a training run, and reading them from files and command lines.

mod changes;
mod choices;
mod conflicts;
mod cores;
mod edit;
mod idle;
mod load;
mod recipes;
mod settings;

pub use changes::{Change, changes, is_chosen, is_given, is_overridden, unconfirmed_opponent, undo};
pub use choices::{DeviceName, FirstPlay, GumbelTarget, OptimizerName, ScheduleName, ValueHead};
pub use cores::fit_to_cores;
pub use edit::{unapplied_edits, with_settings};
pub use idle::{LIMIT_KEYS, idle_changes, idle_settings, why_idle};
pub use load::{find_rules, load_changed, overridden, read_settings};
pub use settings::{
    Config, GameSettings, LearnerSettings, NetworkSettings, RatingSettings, ReplaySettings, RunSettings,
    SelfPlaySettings, from_settings, keys,
};
