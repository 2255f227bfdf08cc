//! The one place where the settings that a run trains with are worked out.
//!
//! A new run takes the defaults, then the file, then the overrides. A resumed run takes its stored values, then
//! what has changed in the file since the last start, then the overrides. What a program assigns counts as its file.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use kboo_util::{Error, Result};
use same_file::is_same_file;
use serde::{Deserialize, Serialize};

use crate::config::defaults::{BUDGET_KEYS, FITTED_KEYS, LEADING_KEYS, USUAL_CORES, fit};
use crate::config::{Values, run_around};
use crate::folder::Manifest;
use crate::folder::names::{CONFIG_FILE, latest_in};
use crate::sources::{Source, first_checkpoint};
use crate::{Change, Config, LIMIT_KEYS, NetworkSettings, OptimizerName, changes, migrate};

/// What a run remembers of how its settings were given.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Given {
    /// What the user's file said at the last start that used one.
    file: Values,
    /// The same for the run's own `config.toml`, once the user has edited it. Until then it says what is in force.
    pub(crate) own_file: Option<Values>,
    /// The `run.dir` that the trainer last wrote into that file.
    pub(crate) own_dir: Option<PathBuf>,
    /// The keys that were never given, and so follow the machine or other keys.
    open: Vec<String>,
}

impl Given {
    /// Whether a key was never given, and so has a default that was worked out.
    pub fn is_open(&self, key: &str) -> bool {
        self.open.iter().any(|open| open == key)
    }

    /// Whether a key is open, and its default follows the run's limit.
    pub(crate) fn follows_limit(&self, key: &str) -> bool {
        BUDGET_KEYS.contains(&key) && self.is_open(key)
    }
}

/// The settings that a start trains with.
pub struct Resolved {
    /// Every key has its value.
    pub config: Config,
    /// What the next start must know.
    pub given: Given,
}

/// The settings of a start that `asked` for these, in a folder that holds the `stored` run or none.
///
/// # Errors
/// If they ask for other rules, another network or another beginning than the run has, or do not go together.
pub fn resolve(asked: &Config, stored: Option<&Manifest>) -> Result<Resolved> {
    let (assigned, of_file, values) = (asked.assigned()?, asked.of_file().values()?, asked.values()?);
    let is_named = |key: &str| asked.layers.names(key) || assigned.contains(&key);
    // A program that chooses SGD has the rate before it, and may have assigned the very value that was there.
    let has_own_rate =
        assigned.contains(&"learner.optimizer") && asked.learner.optimizer == OptimizerName::Sgd;
    let is_left_open = |key: &&str| {
        (!is_named(key) || values[*key] == "unset") && !(has_own_rate && *key == "learner.learning_rate")
    };
    let entry = |(key, value): (&String, &String)| match assigned.contains(&key.as_str()) {
        true if !asked.layers.overrides(key) => Some((key.clone(), value.clone())),
        _ => asked.layers.in_file(key).map(|_| (key.clone(), of_file[key].clone())),
    };
    let of_rules = asked.layers.file.iter().filter(|setting| is_rule(&setting.key));
    let of_rules = of_rules.map(|setting| (setting.key.clone(), setting.value.to_string()));
    let file: Values = values.iter().filter_map(entry).chain(of_rules).collect();
    let Some(stored) = stored else {
        let open = FITTED_KEYS.into_iter().filter(is_left_open).map(str::to_owned).collect();
        let mut run = Resolved { config: asked.clone(), given: Given { file, open, ..Given::default() } };
        asked.check()?;
        fit(&mut run.config, &run.given.open);
        adopt_architecture(&mut run.config)?;
        return Ok(run);
    };

    let (mut config, mut given) = (stored.config.clone(), stored.given()?);
    let (kept, defaults) = (config.values()?, migrate::earlier_defaults()?.values()?);
    let own_name = asked.layers.path.as_deref().filter(|path| {
        run_around(path).is_some_and(|folder| is_same_file(folder, &asked.run.dir).unwrap_or(false))
    });
    if let Some(path) = own_name {
        check_own_dir(asked, path, given.own_dir.get_or_insert_with(|| stored.config.run.dir.clone()))?;
    }
    let before = match own_name {
        Some(path) if path.ends_with(CONFIG_FILE) => given.own_file.as_mut(),
        Some(_) => None,
        None => Some(&mut given.file),
    };
    let before = before.map_or_else(|| kept.clone(), |before| std::mem::replace(before, file.clone()));
    let is_new = |key: &&str| match (file.get(*key), before.get(*key)) {
        _ if asked.layers.overrides(key) => kept.contains_key(*key),
        // What an earlier release's last file said is not known. One that writes out a default asks for nothing.
        (Some(now), None) if stored.given.is_none() && !LIMIT_KEYS.contains(key) => *now != defaults[*key],
        (Some(now), before) => Some(now) != before,
        // A line that the user has removed takes back what it had set.
        (None, before) => stored.given.is_some() && before.is_some() && before == kept.get(*key),
    };
    let new: Vec<&str> = Config::KEYS.iter().copied().filter(is_new).collect();
    // A run has one limit, so a new one replaces those that would come before it.
    let limit = LIMIT_KEYS.iter().position(|key| new.contains(key) && is_named(key)).unwrap_or_default();
    let is_asked = |key: &&&str| if own_name.is_some() { new.contains(key) } else { is_named(key) };
    new.iter().for_each(|key| config.copy(asked, key));
    LIMIT_KEYS[..limit]
        .iter()
        .filter(|key| !is_asked(key))
        .for_each(|key| config.copy(&Config::default(), key));

    given.open.retain(|key| !new.contains(&key.as_str()));
    let reopened = FITTED_KEYS.iter().filter(|key| new.contains(key) && is_left_open(key));
    given.open.extend(reopened.map(|key| key.to_string()));
    let is_led = changes(&stored.config, &config)?.iter().any(|change| LEADING_KEYS.contains(&change.key));
    let follows = |key: &&String| match key.as_str() {
        "run.threads" => true,
        "run.cores" => new.contains(&"run.cores"),
        key if BUDGET_KEYS.contains(&key) => new.contains(&key),
        key => is_led || new.contains(&key),
    };
    fit(&mut config, &given.open.iter().filter(follows).cloned().collect::<Vec<_>>());
    config.run.cores.get_or_insert(USUAL_CORES);

    config.run.dir.clone_from(&asked.run.dir);
    config.layers = asked.layers.clone();
    if config.selfplay.opponent != asked.selfplay.opponent {
        let place = format!("the run in {}", config.run.dir.display());
        config.layers.opponent_of_file = Some((config.selfplay.opponent.clone(), place));
    }
    let rules_in = |file: &Values| Vec::from_iter(file.clone().into_iter().filter(|(key, _)| is_rule(key)));
    let is_as_before = stored.given.is_some() && rules_in(&file) == rules_in(&before);
    if !is_as_before || asked.has_rules_beyond_file() {
        check_same_rules(&stored.config, asked)?;
    }
    keep_network(stored, asked, &mut config)?;
    // A run that gets more time goes on as if it had had that time from the start.
    if config.run.limit() != stored.config.run.limit() {
        fit(&mut config, &Vec::from_iter(given.open.iter().filter(|key| given.follows_limit(key)).cloned()));
    }
    keep_beginning(stored, &mut config)?;
    config.check()?;
    Ok(Resolved { config, given })
}

/// A run's own config means that run, wherever it lies. So a user who has edited its `run.dir` must mean something else.
fn check_own_dir(asked: &Config, file: &Path, written: &Path) -> Result<()> {
    let mut named = asked.layers.file.iter().filter(|setting| setting.key == "run.dir");
    // The last of them stands for the folder that the file lies in.
    named.next_back();
    let Some(setting) = named.next().filter(|_| file.ends_with(CONFIG_FILE)) else { return Ok(()) };
    let dir = setting.path()?;
    if dir == written || is_same_file(&dir, &asked.run.dir).unwrap_or(false) {
        return Ok(());
    }
    Err(Error::Input(format!(
        "{}: this file belongs to the run in {}, whatever its `run.dir` says. Remove that line to train this run on, \
         or add `--set run.dir={}` to start a new one with these settings",
        setting.place,
        asked.run.dir.display(),
        dir.display()
    )))
}

impl Manifest {
    /// A run that does not say how its settings were given has left open those that have their defaults.
    fn given(&self) -> Result<Given> {
        if let Some(given) = &self.given {
            return Ok(given.clone());
        }
        let mut fitted = self.config.clone();
        let mut open: Vec<String> = FITTED_KEYS
            .iter()
            .filter(|key| **key != "run.cores" && !BUDGET_KEYS.contains(key))
            .map(|key| key.to_string())
            .collect();
        fit(&mut fitted, &open);
        let others = changes(&self.config, &fitted)?;
        open.retain(|key| key == "run.threads" || others.iter().all(|change| change.key != key));
        Ok(Given { open, ..Given::default() })
    }
}

impl Config {
    /// Whether an override or a program has given it rules.
    fn has_rules_beyond_file(&self) -> bool {
        self.layers.overrides.iter().any(|setting| is_rule(&setting.key))
            || !Self::each_alone(&self.layers.file).is_ok_and(|of_file| of_file.rules == self.rules)
    }

    /// Whether the user wants this very value. A file that writes out a default, of any release, leaves the key open.
    fn insists_on(&self, key: &str) -> Result<bool> {
        let defaults = [Self::default().values()?, migrate::earlier_defaults()?.values()?];
        let value = &self.values()?[key];
        Ok(self.layers.overrides(key) || defaults.iter().all(|defaults| defaults[key] != *value))
    }
}

/// Gives a new run the architecture of `run.init_from`, unless the user insists on another.
fn adopt_architecture(config: &mut Config) -> Result<()> {
    // A file that is no checkpoint may hold a user's own model. Whoever loads it says what is wrong with it.
    let (Some(path), Ok(Some(checkpoint))) = (config.run.init_from.clone(), first_checkpoint(config)) else {
        return Ok(());
    };
    let (mut adopted, path) = (config.clone(), path.display());
    adopted.network = NetworkSettings::from(checkpoint.weights.architecture());
    let mut its = Vec::new();
    for Change { key, old, new } in changes(config, &adopted)? {
        if config.insists_on(key)? {
            return Err(Error::Input(format!(
                "`run.init_from = {path}` and `{key} = {old}` do not go together: that network has `{key} = {new}`"
            )));
        }
        its.push(format!("`{key} = {new}`"));
    }
    let its = its.join(" and ");
    adopted
        .check()
        .map_err(|error| Error::Input(format!("`run.init_from`: {path} has {its}, but {error}")))?;
    *config = adopted;
    Ok(())
}

fn is_rule(key: &str) -> bool {
    key.starts_with("game.") && !Config::KEYS.contains(&key)
}

fn refusal(asked: &Config, held: impl Display, wanted: impl Display) -> String {
    let folder = asked.run.dir.display();
    format!("{folder} holds a run of {held}, but the config asks for {wanted}; choose another `run.dir`")
}

/// Refuses other rules than those of the `stored` run.
pub(crate) fn check_same_rules(stored: &Config, asked: &Config) -> Result<()> {
    let refuse = || Err(Error::OtherRules(refusal(asked, &stored.rules, &asked.rules)));
    if stored.rules == asked.rules { Ok(()) } else { refuse() }
}

/// A run keeps its architecture.
fn keep_network(
    Manifest { config: stored, .. }: &Manifest,
    asked: &Config,
    config: &mut Config,
) -> Result<()> {
    for Change { key, old, new } in changes(stored, config)? {
        if key.starts_with("network.") && (stored.run.init_from.is_none() || asked.insists_on(key)?) {
            return Err(Error::Input(refusal(asked, format!("`{key} = {old}`"), new)));
        }
    }
    config.network = stored.network.clone();
    Ok(())
}

/// A run keeps the network and the ladder that it began with. Another name for the same file is no change.
fn keep_beginning(stored: &Manifest, config: &mut Config) -> Result<()> {
    let was = &stored.config;
    let is_same = |now: &PathBuf, was: &Option<PathBuf>| {
        was.as_ref()
            .is_some_and(|was| now == was || is_same_file(latest_in(now), latest_in(was)).unwrap_or(false))
    };
    let has_same_weights =
        || Source::first_network(config).is_some_and(|source| stored.has_read(&source, config) == Some(true));
    let network =
        config.run.init_from.as_ref().filter(|now| !is_same(now, &was.run.init_from) && !has_same_weights());
    let ladder = config.rating.ladder.as_ref().filter(|now| !is_same(now, &was.rating.ladder));
    if let Some((key, path)) = Some("run.init_from").zip(network).or(Some("rating.ladder").zip(ladder)) {
        return Err(Error::Input(format!(
            "{} holds a run that did not begin with `{key} = {}`; choose another `run.dir`, or leave that key out to go on",
            config.run.dir.display(),
            path.display()
        )));
    }
    config.run.init_from.clone_from(&was.run.init_from);
    config.rating.ladder.clone_from(&was.rating.ladder);
    if config.replay.records.as_ref().is_some_and(|now| is_same(now, &was.replay.records)) {
        config.replay.records.clone_from(&was.replay.records);
    }
    Ok(())
}
