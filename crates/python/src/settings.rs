//! The keys of a config, as Python gives them.

use kboo_run::{Config, from_overrides, idle_settings, keys};
use kboo_util::{Setting, excerpt, parse_settings, suggestion};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use crate::arguments::warn;
use crate::long_call::raise;
use crate::rules::to_toml;

const TABLE: &str = "selfplay.";
/// Stands for the place of a keyword argument in a message, until it is cut out.
const NOWHERE: &str = "an argument";

/// A mapping of whole dotted keys as settings. Messages give `place` as their place.
pub fn settings_of(mapping: &Bound<PyMapping>, prefix: &str, place: &str) -> PyResult<Vec<Setting>> {
    let settings = parse_settings(&to_toml(mapping, prefix)?, place).map_err(raise)?;
    Ok(settings.into_iter().map(|setting| Setting { place: place.to_owned(), ..setting }).collect())
}

/// A message about a key of `[selfplay]`, with the key as Python's callers write it.
fn in_python_words(message: &str) -> String {
    let bare = message.replace(&format!("{NOWHERE}: "), "").replace(&format!(" ({NOWHERE})"), "");
    bare.replace(TABLE, "").replace("`lambda`", "`lambda_`")
}

/// The config whose `[selfplay]` has these keyword `arguments`. It warns of those that do nothing. The function
/// has the `others` too, which may be meant by an unknown one.
pub fn self_play_config(arguments: &Bound<PyMapping>, others: &[&str]) -> PyResult<Config> {
    let known: Vec<String> =
        keys().iter().filter_map(|key| Some(key.strip_prefix(TABLE)?.to_owned())).collect();
    for key in arguments.keys()?.extract::<Vec<String>>()? {
        if !known.contains(&key.trim().to_lowercase().replace('-', "_")) {
            let named = known.iter().map(|key| if key == "lambda" { "lambda_" } else { key });
            let advice = suggestion(&key, &named.chain(others.iter().copied()).collect::<Vec<_>>());
            return Err(PyValueError::new_err(format!("unknown key `{}`; {advice}", excerpt(&key))));
        }
    }
    let config = from_overrides(settings_of(arguments, TABLE, NOWHERE)?)
        .map_err(|error| PyValueError::new_err(in_python_words(&error.to_string())))?;
    if config.selfplay.teacher.is_some() {
        return Err(PyValueError::new_err(
            "`teacher` is for `kboo.train`; here, give the teacher as the network",
        ));
    }
    idle_settings(&config)
        .map_err(raise)?
        .iter()
        // Python's opponents are no part of the config.
        .filter(|idle| !idle.starts_with("`selfplay.exploit`"))
        .try_for_each(|idle| warn(arguments.py(), &in_python_words(idle)))?;
    Ok(config)
}

/// Whether a key of a config may be left unset.
#[pyfunction]
pub fn is_optional(key: &str) -> PyResult<bool> {
    Config::is_optional(&key.trim().to_lowercase().replace('-', "_")).map_err(raise)
}
