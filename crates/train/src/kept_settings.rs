//! The settings that a resumed run keeps, whatever its config now says.

use std::path::PathBuf;

use kboo_run::{Change, Config, changes, fit_to_cores, is_chosen, is_given, is_overridden, undo};
use kboo_util::{Error, Result};

/// The tables whose keys make up a recipe.
const RECIPE_TABLES: [&str; 4] = ["network.", "selfplay.", "replay.", "learner."];

/// Gives `asked` what the `stored` run must keep, or refuses it. Adds to `notices` what it does not follow.
pub(crate) fn keep_settings(stored: &Config, asked: &mut Config, notices: &mut Vec<String>) -> Result<()> {
    notices.extend(keep_recipe(stored, asked)?);
    keep_network(stored, asked)?;
    let folder = asked.run.dir.display().to_string();
    for (key, asked, stored) in [
        ("run.init_from", &mut asked.run.init_from, &stored.run.init_from),
        ("rating.ladder", &mut asked.rating.ladder, &stored.rating.ladder),
    ] {
        let is_same = |path: &PathBuf| {
            stored.as_ref().is_some_and(|stored| {
                path == stored || same_file::is_same_file(path, stored).unwrap_or(false)
            })
        };
        if let Some(path) = asked.as_ref().filter(|path| !is_same(path)) {
            return Err(Error::Input(format!(
                "{folder} holds a run that did not begin with `{key} = {}`; choose another `run.dir`, or leave that key out to go on",
                path.display()
            )));
        }
        asked.clone_from(stored);
    }
    if let Some((asked, stored)) = asked.replay.records.as_mut().zip(stored.replay.records.as_ref())
        && same_file::is_same_file(&*asked, stored).unwrap_or(false)
    {
        asked.clone_from(stored);
    }
    asked.check()
}

/// A run keeps its rules and its architecture, which it may have taken from `run.init_from`.
fn keep_network(stored: &Config, asked: &mut Config) -> Result<()> {
    let folder = asked.run.dir.display().to_string();
    let refusal = |held: String, wanted: String| {
        format!("{folder} holds a run of {held}, but the config asks for {wanted}; choose another `run.dir`")
    };
    if stored.rules != asked.rules {
        return Err(Error::OtherRules(refusal(stored.rules.to_string(), asked.rules.to_string())));
    }
    for Change { key, old, new } in changes(stored, asked)? {
        if key.starts_with("network.") && (stored.run.init_from.is_none() || is_chosen(asked, key)?) {
            return Err(Error::Input(refusal(format!("`{key} = {old}`"), new)));
        }
    }
    asked.rules = stored.rules.clone();
    asked.network = stored.network.clone();
    Ok(())
}

/// Gives `asked` the cores that the `stored` run began with, and its recipe. Gives a notice if that is an earlier one.
///
/// Such a run keeps what the config leaves open. A file that names a later recipe has been rewritten for that one, so
/// the run keeps its own values against that file too.
pub fn keep_recipe(stored: &Config, asked: &mut Config) -> Result<Option<String>> {
    let mut kept = Vec::new();
    if stored.run.recipe < asked.run.recipe && !is_overridden(asked, "run.recipe") {
        for change in changes(stored, asked)? {
            let key = change.key;
            let is_own = !is_given(asked, "run.recipe") && (is_given(asked, key) || is_chosen(asked, key)?);
            let is_of_recipe =
                RECIPE_TABLES.iter().any(|table| key.starts_with(table)) && key != "replay.records";
            if is_of_recipe && !is_own && !is_overridden(asked, key) {
                undo(asked, &change)?;
                kept.push(format!("`{key} = {}`", change.old));
            }
        }
        asked.run.recipe = stored.run.recipe;
    }
    if stored.run.cores.is_some() || asked.run.cores.is_some() {
        fit_to_cores(asked, stored.run.cores)?;
    }
    let (recipe, all) = (stored.run.recipe, kept.join(", "));
    Ok((!kept.is_empty()).then(|| format!("This run began with recipe {recipe}, and keeps its {all}.")))
}
