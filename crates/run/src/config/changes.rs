//! How two configs differ.

use std::fmt;

use kboo_util::Result;

use crate::config::Config;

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
    let (old, new) = (earlier.values()?, later.values()?);
    let change = |&key: &&'static str| {
        let (old, new) = (old.get(key)?.clone(), new.get(key)?.clone());
        (old != new).then_some(Change { key, old, new })
    };
    Ok(Config::KEYS.iter().filter_map(change).collect())
}
