//! How two configs differ.

use std::fmt;

use kboo_util::{Result, parse_override};

use crate::config::Config;
use crate::config::settings::OPPONENT;

/// A setting that differs between two configs. It prints as `key: old -> new`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The whole dotted key.
    pub key: &'static str,
    /// The earlier value as TOML, or `unset`.
    pub old: String,
    /// The later one.
    pub new: String,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} -> {}", self.key, self.old, self.new)
    }
}

/// Each setting outside the rules that differs. Where the folder lies is no change to the run in it.
pub fn changes(earlier: &Config, later: &Config) -> Result<Vec<Change>> {
    let tables = [earlier.tables()?, later.tables()?];
    let change = |&key: &&'static str| {
        let (table, name) = key.split_once('.')?;
        let [old, new] =
            tables.each_ref().map(|all| all[table].get(name).map_or("unset".to_owned(), ToString::to_string));
        (old != new && key != "run.dir").then_some(Change { key, old, new })
    };
    Ok(Config::KEYS.iter().filter_map(change).collect())
}

/// Whether a key was set for this start, as by `--set`, and not just by a file.
pub fn is_overridden(config: &Config, key: &str) -> bool {
    config.origins.overridden.iter().any(|overridden| overridden == key)
}

/// Whether a key was given at all, in a file or for this start.
pub fn is_given(config: &Config, key: &str) -> bool {
    config.origins.given.iter().any(|given| given == key)
}

/// Whether the user wants this very value. One that a file spells out, but that is the default, may be left open.
pub fn is_chosen(config: &Config, key: &str) -> Result<bool> {
    Ok(is_overridden(config, key)
        || changes(&Config::default(), config)?.iter().any(|change| change.key == key))
}

/// Takes back one of the [`changes`] that led to `config`. Its key must have been set before.
pub fn undo(config: &mut Config, Change { key, old, .. }: &Change) -> Result<()> {
    config.set(&parse_override(&format!("{key}={old}"), "the run")?)?;
    if *key == OPPONENT {
        let place = format!("the run in {}", config.run.dir.display());
        config.origins.opponent_of_file = Some((config.selfplay.opponent.clone(), place));
    }
    Ok(())
}

/// Where a file names `selfplay.opponent`, unless the user has named it too or has allowed programs.
pub fn unconfirmed_opponent(config: &Config) -> Option<&str> {
    let (name, place) = config.origins.opponent_of_file.as_ref()?;
    (*name == config.selfplay.opponent && !config.origins.allows_programs).then_some(place)
}
