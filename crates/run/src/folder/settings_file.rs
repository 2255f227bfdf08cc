//! The file that shows a run's settings.
//!
//! That is `config.toml`, until the user edits it. From then on it is the user's, and the trainer writes
//! `in-force.toml` beside it.

use std::path::Path;

use kboo_util::files::{set_aside, write_atomically};
use kboo_util::{Result, read_text};

use super::manifest::Manifest;
use super::names::{CONFIG_FILE, IN_FORCE_FILE};
use crate::config::Values;
use crate::{Config, Given, read_settings};

const HEADING: &str = "# Every setting in force. The trainer writes this file";
/// The files of earlier releases lack this, and the keys that came later.
const UNTIL_EDITED: &str = ", until you edit it.";
const CHANGE: &str = "# From iteration ";
const MAX_MEGABYTES: u64 = 1;

/// Writes `config.toml` if the folder has none.
pub(super) fn write_if_missing(folder: &Path, manifest: &Manifest) -> Result<()> {
    let path = folder.join(CONFIG_FILE);
    if path.exists() { Ok(()) } else { write_atomically(&path, text_of(manifest)?.as_bytes()) }
}

/// Brings the folder's settings from the `earlier` ones up to the manifest's.
pub(super) fn update(
    folder: &Path,
    earlier: &Config,
    manifest: &mut Manifest,
    notices: &mut Vec<String>,
) -> Result<()> {
    let ([own, spare], text) =
        ([CONFIG_FILE, IN_FORCE_FILE].map(|name| folder.join(name)), text_of(manifest)?);
    let is_edited = |path: &Path| {
        path.exists()
            && !read_text(path, MAX_MEGABYTES).is_ok_and(|found| found == text || shows(&found, earlier))
    };
    let was_used = manifest
        .config
        .layers
        .path
        .as_ref()
        .is_some_and(|path| same_file::is_same_file(path, &own).unwrap_or(false));
    let Given { own_file, own_dir, .. } = manifest.given.get_or_insert_default();
    own_dir.get_or_insert_with(|| earlier.run.dir.clone());
    if !own.exists() || (own_file.is_none() && !is_edited(&own)) {
        (*own_file, *own_dir) = (None, None);
        write_atomically(&own, text.as_bytes())?;
    } else if own_file.is_none() && was_used {
        *own_file = Some(named_in(&own, &manifest.config.of_file())?);
    } else if own_file.is_none() {
        *own_file = Some(named_in(&own, earlier)?);
        let (own, spare) = (own.display(), spare.display());
        notices.push(format!(
            "{own} has edits that this start does not use. The settings in force are in {spare}."
        ));
    }
    if is_edited(&spare) {
        notices.push(set_aside(&spare)?);
    }
    if own_file.is_some() || spare.exists() { write_atomically(&spare, text.as_bytes()) } else { Ok(()) }
}

/// The values that `config` has for the keys that a file names.
fn named_in(file: &Path, config: &Config) -> Result<Values> {
    let (mut values, named) = (config.values()?, read_settings(file).unwrap_or_default());
    values.retain(|key, _| named.iter().any(|setting| setting.key == *key));
    Ok(values)
}

fn text_of(manifest: &Manifest) -> Result<String> {
    let changes: String = manifest.changes.iter().map(|change| format!("# {change}\n")).collect();
    Ok(format!("{HEADING}{UNTIL_EDITED}\n{changes}\n{}", manifest.config.to_toml()?))
}

/// Whether a text has the values of `config`, and no comment but the trainer's.
fn shows(text: &str, config: &Config) -> bool {
    let has_values = || -> Result<bool> {
        let shown = Config::from_toml(text)?;
        let differs = crate::changes(config, &shown)?.iter().any(|change| shown.layers.names(change.key));
        let lacks = |(key, value): (&String, &String)| value != "unset" && !shown.layers.names(key);
        let differs = differs || (text.contains(UNTIL_EDITED) && config.values()?.iter().any(lacks));
        Ok(shown.rules == config.rules && shown.run.dir == config.run.dir && !differs)
    };
    let own = config.to_toml().unwrap_or_default();
    let is_comment = |line: &&str| line.contains('#') && own.lines().all(|its| its != *line);
    text.starts_with(HEADING)
        && text.lines().skip(1).filter(is_comment).all(|line| line.starts_with(CHANGE))
        && has_values().unwrap_or(false)
}
