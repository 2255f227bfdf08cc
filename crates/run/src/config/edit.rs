//! Bringing a config file up to date without losing what its user wrote.

use kboo_util::{Result, parse_settings};
use toml_edit::{DocumentMut, Item, Value};

use crate::config::{Config, changes, from_settings};

/// The keys that a user has changed in `text`, which was written for the `earlier` settings, and that the
/// `later` ones do not follow.
///
/// # Errors
/// If `text` is no longer a config. `source` names it in the message.
pub fn unapplied_edits(
    text: &str,
    source: &str,
    earlier: &Config,
    later: &Config,
) -> Result<Vec<&'static str>> {
    let settings = parse_settings(text, source)?;
    let edited = from_settings(&settings)?;
    let keys = |other| Ok(changes(other, &edited)?.into_iter().map(|change| change.key).collect());
    let [changed, differing]: [Result<Vec<&str>>; 2] = [keys(earlier), keys(later)];
    let (changed, mut unapplied) = (changed?, differing?);
    unapplied.retain(|key| changed.contains(key));
    if edited.rules != later.rules {
        unapplied.push("game");
    }
    let names_folder = settings.iter().any(|setting| setting.key == "run.dir");
    if names_folder && ![&earlier.run.dir, &later.run.dir].contains(&&edited.run.dir) {
        unapplied.push("run.dir");
    }
    Ok(unapplied)
}

/// `text` with the values of `config`, and with its own comments and order. Gives `None` if its spelling of
/// a key is in the way.
pub fn with_settings(text: &str, config: &Config) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let tables = config.tables().ok()?;
    let changed = changes(&Config::from_toml(text).ok()?, config).ok()?;
    for &key in Config::KEYS {
        let (table, name) = key.split_once('.')?;
        let held = document.entry(table).or_insert(toml_edit::table()).as_table_like_mut()?;
        let is_changed = key == "run.dir" || changed.iter().any(|change| change.key == key);
        let wanted =
            tables[table].get(name).map(|value| value.to_string().parse::<Value>()).transpose().ok()?;
        match (wanted, held.get_mut(name).and_then(Item::as_value_mut)) {
            (None, _) => drop(held.remove(name)),
            (Some(wanted), None) => drop(held.insert(name, wanted.into())),
            (Some(mut wanted), Some(old)) if is_changed => {
                wanted.decor_mut().clone_from(old.decor());
                *old = wanted;
            }
            (Some(_), Some(_)) => {}
        }
    }
    Some(document.to_string()).filter(|text| Config::from_toml(text).is_ok_and(|read| read == *config))
}
