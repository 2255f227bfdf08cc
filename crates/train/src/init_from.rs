//! The first network of a run: an untrained one, or that of `run.init_from`.

use std::path::Path;
use std::sync::Arc;

use kboo_arena::nearest_champion;
use kboo_base::{Error, Result};
use kboo_config::{Change, Config, NetworkSettings, changes, is_chosen};
use kboo_env::Encoder;
use kboo_net::{Checkpoint, Weights};
use kboo_rules::Rules;

use crate::learner::Learner;
use crate::model::{Perceptron, SharedModel, load_into};

/// The learner of a new run: for the user's `own` model, or else for the built-in network of the settings.
///
/// The keys of `[network]` that the user has left open get the values of `run.init_from`. `notices` gets
/// what the user should know about that network.
pub(crate) fn first_learner(
    config: &mut Config,
    own: Option<&SharedModel>,
    notices: &mut Vec<String>,
) -> Result<Learner> {
    let model: SharedModel = match (own, &config.run.init_from.clone()) {
        (Some(model), None) => model.clone(),
        (None, None) => {
            Arc::new(Perceptron::untrained(&config.rules, config.network.architecture(), config.run.seed)?)
        }
        (Some(_), Some(path)) if is_champion(path) => {
            return Err(Error::Input(
                "`run.init_from`: the champion is a built-in network, and this run trains a model of your own".to_owned(),
            ));
        }
        (Some(like), Some(path)) => {
            let (encoder, model) = load_into(&**like, path)?;
            notices.extend(check_fit(&encoder, &config.rules, path)?);
            model
        }
        (None, Some(path)) => {
            let weights = load(path, &config.rules)?;
            notices.extend(check_fit(&weights.encoder(), &config.rules, path)?);
            notices.extend(adopt_architecture(config, &weights, path)?);
            Arc::new(Perceptron::from_weights(&weights))
        }
    };
    Ok(Learner::new(config.encoder(), model))
}

fn is_champion(path: &Path) -> bool {
    path.as_os_str().eq_ignore_ascii_case("champion")
}

/// The weights of a file, or of the champion. Rules without a champion get that of the preset which they change.
fn load(path: &Path, rules: &Rules) -> Result<Weights> {
    if !is_champion(path) {
        return Ok(Checkpoint::load(path)
            .map_err(|error| Error::Input(format!("`run.init_from`: {error}")))?
            .weights);
    }
    let none = || Error::Input(format!("`run.init_from`: no champion ships for {rules}"));
    Ok(nearest_champion(rules).ok_or_else(none)?.weights)
}

/// Refuses a network whose inputs or actions mean something else under the run's rules. Gives a notice if
/// it fits, but was trained for another game.
fn check_fit(its: &Encoder, rules: &Rules, path: &Path) -> Result<Option<String>> {
    let (its_rules, ours) = (its.rules(), Encoder::with_inputs(rules, its.inputs()));
    let sentence =
        format!("`run.init_from`: {} is a network for {its_rules}, but this run has {rules}", path.display());
    if its.fields() == ours.fields() && its_rules.action_count() == rules.action_count() {
        return Ok((its_rules != rules)
            .then(|| format!("{sentence}. Its observation fits, so the run starts from it.")));
    }
    let shape = |encoder: &Encoder| {
        format!("{} inputs and {} actions", encoder.size(), encoder.rules().action_count())
    };
    Err(Error::OtherRules(format!(
        "{sentence}, whose observation is laid out differently: {} against the network's {}",
        shape(&ours),
        shape(its)
    )))
}

/// Makes the architecture of these weights that of the run, unless the user has chosen another.
fn adopt_architecture(config: &mut Config, weights: &Weights, path: &Path) -> Result<Option<String>> {
    let (mut adopted, path) = (config.clone(), path.display());
    adopted.network = NetworkSettings::from(weights.architecture());
    let mut its = Vec::new();
    for Change { key, old, new } in changes(config, &adopted)? {
        if is_chosen(config, key)? {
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
    Ok((!its.is_empty())
        .then(|| format!("`run.init_from`: {path} has {its}, so the run has that in place of the default.")))
}
