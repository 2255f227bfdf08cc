//! Config files, and the overrides of a command line.

use std::path::Path;

use kboo_net::run_files::{CONFIG_FILE, IN_FORCE_FILE, is_run};
use kboo_rules::Rules;
use kboo_util::{Error, Result, Setting, parse_override, parse_settings, read_text};

use crate::config::idle::why_idle;
use crate::config::settings::{OPPONENT, each_alone};
use crate::config::{Config, from_settings, is_overridden};

const MAX_FILE_MEGABYTES: u64 = 1;

/// The rules of a preset, or of the `[game]` table of a config file. `place` says where the name was given.
pub fn find_rules(name: &str, place: &str) -> Result<Rules> {
    match Rules::preset(name) {
        Ok(rules) => Ok(rules),
        Err(_) if Path::new(name).is_file() || name.contains(['.', '/', '\\']) => {
            Ok(each_alone(&read_settings(Path::new(name))?)?.rules)
        }
        Err(error) => Err(Error::Input(format!("{place}: {error}"))),
    }
}

/// Reads the settings of a config file.
pub fn read_settings(path: &Path) -> Result<Vec<Setting>> {
    // With a last line break, even a file of one line has its line named in messages.
    let text = read_text(path, MAX_FILE_MEGABYTES)? + "\n";
    Ok(parse_settings(&text, &path.display().to_string())?)
}

/// The run folder whose own config this file is, if it is one.
fn run_around(file: &Path) -> Option<&Path> {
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

/// The config of some `settings` and the `changes` that override them.
pub fn overridden(settings: &[Setting], changes: &[Setting]) -> Result<Config> {
    let mut config = from_settings(&[settings, changes].concat())?;
    config.origins.overridden = changes.iter().map(|change| change.key.clone()).collect();
    let Ok(of_file) = each_alone(settings) else { return Ok(config) };
    let kept = || settings.iter().filter(|setting| changes.iter().all(|change| change.key != setting.key));
    let useful = kept().filter(|setting| why_idle(&of_file, &setting.key).is_none());
    config.origins.useful_in_file = useful.map(|setting| setting.key.clone()).collect();
    Ok(config)
}

/// Reads a config file, whose settings `changes` then override.
pub fn load_changed(path: &Path, changes: Vec<Setting>) -> Result<Config> {
    let mut settings = read_settings(path)?;
    // A run's own config means that run, wherever its folder has been moved or copied.
    if let Some(folder) = run_around(path) {
        let (key, value) = ("run.dir".to_owned(), folder.display().to_string().into());
        settings.push(Setting { key, value, place: path.display().to_string(), typed: String::new() });
    }
    let mut config = overridden(&settings, &changes)?;
    if let Some(named) =
        settings.iter().find(|setting| setting.key == OPPONENT && !is_overridden(&config, OPPONENT))
    {
        config.origins.opponent_of_file = Some((config.selfplay.opponent.clone(), named.place.clone()));
    }
    settings.extend(changes);
    if settings.iter().all(|setting| setting.key != "run.dir") {
        config.run.dir.set_file_name(path.file_stem().unwrap_or_default());
    }
    if config.run.dir.to_str().is_none() {
        return Err(Error::Input(format!("{} is not named in Unicode: set `run.dir`", path.display())));
    }
    Ok(config)
}
