//! Config files, and the overrides of a command line.

use std::path::Path;

use kboo_net::{Checkpoint, TensorFile};
use kboo_rules::{Record, Rules};
use kboo_util::{Error, Result, Setting, parse_override, parse_settings, read_text};

use super::settings::{Config, OPPONENT};
use crate::folder::names::{CONFIG_FILE, IN_FORCE_FILE, is_run, latest_in};
use crate::migrate;

const MAX_FILE_MEGABYTES: u64 = 1;
const MAX_RECORDS_MEGABYTES: u64 = 32;

/// Rules as they print, or those of a config file, a checkpoint, a run folder or the first game of a file of records.
/// `place` says where the name was given.
pub fn find_rules(name: &str, place: &str) -> Result<Rules> {
    let (path, network) = (Path::new(name), latest_in(Path::new(name)));
    match Rules::parse(name) {
        Ok(rules) => Ok(rules),
        Err(_) if !path.exists() && name.contains(",iteration=") => {
            Ok(kboo_arena::PlayerSpec::load_checkpoint(path)?.weights.rules().clone())
        }
        Err(_)
            if path.is_dir()
                || path.extension().is_some_and(|end| end == "safetensors")
                || TensorFile::header(path).is_some() =>
        {
            let named = TensorFile::header(&network).and_then(|header| header.rules().ok());
            // Loading it says what is wrong.
            named.map_or_else(|| Ok(Checkpoint::load(network)?.weights.rules().clone()), Ok)
        }
        Err(_)
            if path
                .extension()
                .is_some_and(|end| ["ogn", "pgn"].iter().any(|own| end.eq_ignore_ascii_case(own))) =>
        {
            rules_of_records(path)?
                .ok_or_else(|| Error::Input(format!("{place}: {name} holds no game that can be read")))
        }
        Err(_) if path.is_file() || name.contains(['.', '/', '\\']) => {
            Ok(Config::each_alone(&read_settings(path)?)?.rules)
        }
        Err(error) => Err(Error::Input(format!("{place}: {error}"))),
    }
}

/// The rules of the first game in a file of records that can be read.
pub fn rules_of_records(path: &Path) -> Result<Option<Rules>> {
    let entries = Record::parse_each(&read_text(path, MAX_RECORDS_MEGABYTES)?, &Rules::default())?;
    Ok(entries.into_iter().find_map(|entry| Some(entry.record.ok()?.rules().clone())))
}

/// Reads the settings of a config file.
pub fn read_settings(path: &Path) -> Result<Vec<Setting>> {
    // With a last line break, even a file of one line has its line named in messages.
    let text = read_text(path, MAX_FILE_MEGABYTES)? + "\n";
    migrate::config(parse_settings(&text, &path.display().to_string())?)
}

/// The run folder whose own config this file is, if it is one.
pub(crate) fn run_around(file: &Path) -> Option<&Path> {
    let is_own = file.ends_with(CONFIG_FILE) || file.ends_with(IN_FORCE_FILE);
    let folder = file.parent().filter(|folder| is_own && is_run(folder))?;
    Some(if folder.as_os_str().is_empty() { Path::new(".") } else { folder })
}

impl Config {
    /// Reads a config file.
    ///
    /// # Errors
    /// [`Error::Input`] if it cannot be read, or has an unknown key or a value out of range.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, [""; 0])
    }

    /// Reads a config file, and then overrides of the form `KEY=VALUE`, as `trainer --set` takes them.
    ///
    /// # Errors
    /// Those of [`Config::load`].
    pub fn load_with(path: impl AsRef<Path>, overrides: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let changes = overrides.into_iter().map(|text| parse_override(text.as_ref(), "--set"));
        load_changed(path.as_ref(), changes.collect::<Result<_, _>>()?)
    }
}

/// The config of some overrides alone.
pub fn from_overrides(overrides: Vec<Setting>) -> Result<Config> {
    Config::layered(Vec::new(), overrides)
}

/// The config of a file's text, whose settings the `overrides` then change.
pub fn from_text(text: &str, overrides: Vec<Setting>) -> Result<Config> {
    Config::layered(migrate::config(parse_settings(text, "the config")?)?, overrides)
}

/// Reads a config file, or that of a run folder, whose settings the `overrides` then change.
pub fn load_changed(path: &Path, overrides: Vec<Setting>) -> Result<Config> {
    let path = &if is_run(path) { path.join(CONFIG_FILE) } else { path.to_owned() };
    let mut file = read_settings(path)?;
    // A run's own config means that run, wherever its folder has been moved or copied.
    if let Some(folder) = run_around(path) {
        file.push(Setting::new("run.dir", folder.display().to_string(), &path.display().to_string()));
    }
    let mut config = Config::unchecked(file, overrides)?;
    let layers = &mut config.layers;
    let named = layers.in_file(OPPONENT).filter(|_| !layers.overrides(OPPONENT));
    layers.opponent_of_file = named.map(|named| (config.selfplay.opponent.clone(), named.place.clone()));
    layers.path = Some(path.to_owned());
    if !layers.names("run.dir") {
        config.run.dir.set_file_name(path.file_stem().unwrap_or_default());
    }
    if config.run.dir.to_str().is_none() {
        return Err(Error::Input(format!("{} is not named in Unicode: set `run.dir`", path.display())));
    }
    // For a run that is resumed, what counts is how they go with its stored values.
    if is_run(&config.run.dir) { Ok(config) } else { config.checked() }
}
