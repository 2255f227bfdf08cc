//! A config as the defaults, then a file, then overrides, and as text again.

use std::collections::BTreeMap;

use kboo_rules::Rules;
use kboo_util::{FromSettings, Result, Setting};
use toml::Table;

use super::conflicts::check_together;
use super::defaults::FITTED_KEYS;
use super::load::from_text;
use super::settings::{Config, GAME, Layers};

/// Whole dotted keys, each with its value as TOML, or `unset`.
pub(crate) type Values = BTreeMap<String, String>;

impl Layers {
    pub fn in_file(&self, key: &str) -> Option<&Setting> {
        self.file.iter().rfind(|setting| setting.key == key)
    }

    pub fn overrides(&self, key: &str) -> bool {
        self.overrides.iter().any(|setting| setting.key == key)
    }

    pub fn names(&self, key: &str) -> bool {
        self.overrides(key) || self.in_file(key).is_some()
    }
}

impl Config {
    /// The defaults, changed by these settings.
    pub(crate) fn layered(file: Vec<Setting>, overrides: Vec<Setting>) -> Result<Self> {
        Self::unchecked(file, overrides)?.checked()
    }

    /// The same, although some of them may not go together.
    pub(super) fn unchecked(file: Vec<Setting>, overrides: Vec<Setting>) -> Result<Self> {
        let all = [&file[..], &overrides].concat();
        Ok(Self { layers: Layers { file, overrides, ..Layers::default() }, ..Self::each_alone(&all)? })
    }

    pub(super) fn checked(self) -> Result<Self> {
        check_together(&self, &[&self.layers.file[..], &self.layers.overrides].concat()).map(|()| self)
    }

    /// The values that these settings give. Later ones win.
    pub(crate) fn each_alone(settings: &[Setting]) -> Result<Self> {
        let of_rules = Rules::keys(GAME);
        let (game, others): (Vec<Setting>, Vec<Setting>) =
            settings.iter().cloned().partition(|setting| of_rules.contains(&setting.key));
        let mut config = Self { rules: Rules::from_settings(GAME, &game)?, ..Self::default() };
        others.iter().try_for_each(|setting| config.set(setting))?;
        Ok(config)
    }

    /// What its file alone says of the keys outside the rules.
    pub(crate) fn of_file(&self) -> Self {
        let mut config = Self { rules: self.rules.clone(), ..Self::default() };
        self.layers.file.iter().for_each(|setting| drop(config.set(setting)));
        config
    }

    /// The keys that a program has assigned to since the config was made.
    pub(crate) fn assigned(&self) -> Result<Vec<&'static str>> {
        let mut made = self.of_file();
        self.layers.overrides.iter().for_each(|setting| drop(made.set(setting)));
        Ok(super::changes(&made, self)?.into_iter().map(|change| change.key).collect())
    }

    /// The value of every key outside the rules, but for `run.dir`.
    pub(crate) fn values(&self) -> Result<Values> {
        let tables = self.tables()?;
        let entry = |key: &&str| {
            let (table, name) = key.split_once('.').filter(|_| *key != "run.dir")?;
            Some((key.to_string(), tables[table].get(name).map_or("unset".to_owned(), ToString::to_string)))
        };
        Ok(Self::KEYS.iter().filter_map(entry).collect())
    }

    /// Reads the text of a config file.
    ///
    /// # Errors
    /// [`Error::Input`](kboo_util::Error::Input) for an unknown key or a value out of range, with its line.
    pub fn from_toml(text: &str) -> Result<Self> {
        from_text(text, Vec::new())
    }

    /// Its settings as the text of a config file. Those that the start of a run has yet to work out are left out.
    ///
    /// # Errors
    /// [`Error::Input`](kboo_util::Error::Input) if a path is not Unicode.
    pub fn to_toml(&self) -> Result<String> {
        let (mut tables, assigned) = (self.tables()?, self.assigned()?);
        let is_open =
            |key: &&str| self.run.cores.is_none() && !self.layers.names(key) && !assigned.contains(key);
        for (table, name) in FITTED_KEYS.into_iter().filter(is_open).filter_map(|key| key.split_once('.')) {
            tables[table].as_table_mut().and_then(|table| table.remove(name));
        }
        let game: Table = tables.remove("game").and_then(|game| game.try_into().ok()).unwrap_or_default();
        Ok(format!("[game]\n{}{game}\n{tables}", self.rules.to_toml()))
    }

    /// Lets a config file name another program as `selfplay.opponent`, which the trainer then runs.
    /// An opponent that an override or your own code names needs no such leave.
    pub fn allow_programs(mut self) -> Self {
        self.layers.allows_programs = true;
        self
    }

    /// Holds settings that were made in code to the ranges that a file's must keep.
    ///
    /// # Errors
    /// [`Error::Input`](kboo_util::Error::Input), which names the key and its range, or the two keys that do not go together.
    pub fn check(&self) -> Result<()> {
        let mut checked = Self::default();
        for (table, values) in self.tables()? {
            for (key, value) in values.as_table().into_iter().flatten() {
                checked.set(&Setting::new(&format!("{table}.{key}"), value.clone(), "the config"))?;
            }
        }
        check_together(self, &[])
    }

    /// Whether a file or an override names a key.
    #[doc(hidden)]
    pub fn names(&self, key: &str) -> bool {
        self.layers.names(key)
    }

    /// Whether a key is unset by default.
    #[doc(hidden)]
    pub fn is_optional(key: &str) -> Result<bool> {
        Ok(Self::default().values()?.get(key).is_some_and(|value| value == "unset"))
    }
}
