//! The first network of a run: an untrained one, or that of `run.init_from`.

use std::path::Path;
use std::sync::Arc;

use kboo_arena::nearest_champion;
use kboo_env::Encoder;
use kboo_net::{Checkpoint, Weights};
use kboo_rules::{Game, Rules, relay_work};
use kboo_run::{Change, Config, NetworkSettings, changes, is_chosen};
use kboo_util::random::derive;
use kboo_util::{Error, Result};
use rand::seq::IteratorRandom;

use crate::learner::Learner;
use crate::model::{Perceptron, SharedModel, load_into};
use crate::state::RunState;

/// Rules are compared by so many moves of random games, unless long relays make that too much work.
const COMPARED_MOVES: u64 = 20_000;
/// Under rules that change every move, a network's training counts as this many iterations.
const ITERATIONS_IF_UNLIKE: f64 = 0.5;

/// The state of a new run: for the user's `own` model, or else for the built-in network of the settings.
///
/// The keys of `[network]` that the user has left open get the values of `run.init_from`.
pub(crate) fn first_state(config: &mut Config, own: Option<&SharedModel>) -> Result<RunState> {
    let Some(path) = &config.run.init_from.clone() else {
        let model = match own {
            Some(model) => model.clone(),
            None => Arc::new(Perceptron::untrained(
                &config.rules,
                config.network.architecture(),
                config.run.seed,
            )?),
        };
        return RunState::new(Learner::new(config.encoder(), model));
    };
    let (model, encoder, iterations) = match own {
        Some(_) if is_champion(path) => {
            return Err(Error::Input(
                "`run.init_from`: the champion is a built-in network, and this run trains a model of your own".to_owned(),
            ));
        }
        Some(like) => {
            let (model, encoder, iterations) = load_into(&**like, path)?;
            check_fit(&encoder, &config.rules, path)?;
            (model, encoder, iterations)
        }
        None => {
            let Checkpoint { weights, iteration, inherited, .. } = load(path, &config.rules)?;
            check_fit(&weights.encoder(), &config.rules, path)?;
            adopt_architecture(config, &weights, path)?;
            let model: SharedModel = Arc::new(Perceptron::from_weights(&weights));
            (model, weights.encoder(), inherited.saturating_add(iteration))
        }
    };
    // The more the rules differ, the less of that training is worth keeping.
    let worth_keeping = ITERATIONS_IF_UNLIKE / share_of_other_moves(encoder.rules(), &config.rules).powi(2);
    Ok(RunState {
        inherited: iterations.min(worth_keeping as u64),
        ..RunState::new(Learner::new(config.encoder(), model))?
    })
}

/// The share of the moves in random games of `rules` that have another outcome under the `earlier` rules.
fn share_of_other_moves(earlier: &Rules, rules: &Rules) -> f64 {
    if earlier == rules {
        return 0.0;
    } else if (earlier.total_seeds(), earlier.hole_count()) != (rules.total_seeds(), rules.hole_count()) {
        return 1.0;
    }
    let (mut rng, mut game, most_work) =
        (derive(0, "comparison", &[]), Game::new(rules), relay_work() + 10 * COMPARED_MOVES);
    let (mut moves, mut others) = (0.0, 0.0);
    for _ in (0..COMPARED_MOVES).take_while(|_| relay_work() < most_work) {
        let Some(action) = game.state().legal().choose(&mut rng) else {
            game.restart(rules.start());
            continue;
        };
        let [theirs, ours] = [earlier, rules].map(|rules| {
            let state = rules.begin(*game.position());
            let next =
                state.legal().contains(action).then(|| rules.after_unchecked(&state, action, |_| false));
            next.map(|next| (*next.position(), next.legal(), next.score()))
        });
        (moves, others) = (moves + 1.0, others + f64::from(theirs != ours));
        game.play_action(action).expect("the action is legal");
    }
    others / f64::max(moves, 1.0)
}

pub(crate) fn is_champion(path: &Path) -> bool {
    path.as_os_str().eq_ignore_ascii_case("champion")
}

/// The checkpoint of a file, or of the champion. Rules without a champion get that of the preset which they change.
fn load(path: &Path, rules: &Rules) -> Result<Checkpoint> {
    if !is_champion(path) {
        return Checkpoint::load(path).map_err(|error| Error::Input(format!("`run.init_from`: {error}")));
    }
    nearest_champion(rules)
        .ok_or_else(|| Error::Input(format!("`run.init_from`: no champion ships for {rules}")))
}

/// Refuses a network whose inputs or actions mean something else under the run's rules.
fn check_fit(its: &Encoder, rules: &Rules, path: &Path) -> Result<()> {
    let (its_rules, ours) = (its.rules(), Encoder::with_inputs(rules, its.inputs()));
    if its.fields() == ours.fields() && its_rules.action_count() == rules.action_count() {
        return Ok(());
    }
    let shape = |encoder: &Encoder| {
        format!("{} inputs and {} actions", encoder.size(), encoder.rules().action_count())
    };
    Err(Error::OtherRules(format!(
        "`run.init_from`: {} is a network for {its_rules}, but this run has {rules}, whose observation is laid out \
         differently: {} against the network's {}",
        path.display(),
        shape(&ours),
        shape(its)
    )))
}

/// Makes the architecture of these weights that of the run, unless the user has chosen another.
fn adopt_architecture(config: &mut Config, weights: &Weights, path: &Path) -> Result<()> {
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
    Ok(())
}
