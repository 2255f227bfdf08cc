//! The settings of a training run, and reading them from files and command lines.

mod changes;
mod choices;
mod conflicts;
pub(crate) mod defaults;
mod idle;
mod layers;
mod load;
mod reference;
mod settings;

pub use changes::{Change, changes};
pub use choices::{DeviceName, FirstPlay, GumbelTarget, OptimizerName, ScheduleName, ValueHead};
pub use idle::{LIMIT_KEYS, idle_changes, idle_settings, why_idle};
pub(crate) use layers::Values;
pub(crate) use load::run_around;
pub use load::{find_rules, from_overrides, from_text, load_changed, read_settings, rules_of_records};
pub use reference::key_reference;
pub(crate) use settings::OPPONENT;
pub use settings::{
    Config, GameSettings, LearnerSettings, NetworkSettings, RatingSettings, ReplaySettings, RunSettings,
    SelfPlaySettings, keys,
};
