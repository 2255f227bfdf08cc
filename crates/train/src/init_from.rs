//! The first network of a run: an untrained one, or that of `run.init_from`.

use std::path::Path;
use std::sync::Arc;

use burn::tensor::Device;
use kboo_arena::{Match, Summary, player, random_openings};
use kboo_env::Encoder;
use kboo_net::Checkpoint;
use kboo_net::history::history_file;
use kboo_rules::{Game, Rules, relay_work};
use kboo_run::{Config, first_checkpoint, is_champion};
use kboo_util::random::derive;
use kboo_util::{Error, Result};
use rand::seq::IteratorRandom;

use crate::learner::Learner;
use crate::model::{ModelEvaluator, Perceptron, SharedModel, load_into};
use crate::network::InferenceModel;
use crate::state::RunState;

/// Rules are compared by so many moves of random games, unless long relays make that too much work.
const COMPARED_MOVES: u64 = 20_000;
/// Under rules that change every move, a network's training counts as this many iterations.
const ITERATIONS_IF_UNLIKE: f64 = 0.5;
/// Another number of seeds changes no move, but brings new positions. It counts as a change of this share of the moves.
const SHARE_OF_OTHER_SEEDS: f64 = 0.03;
/// A trained network whose file names no iterations counts as about five minutes of training.
const ITERATIONS_IF_UNKNOWN: u64 = 5_000;
/// It is taken for trained if it scores more than this against `greedy`, in so many games.
const TRAINED_SCORE: f64 = 0.6;
const PROBE_GAMES: usize = 100;

/// The state of a new run: for the user's `own` model, or else for the built-in network of the settings.
pub(crate) fn first_state(config: &Config, own: Option<&SharedModel>) -> Result<RunState> {
    let state_of = |model| RunState::new(config, Learner::new(config.encoder(), model));
    let Some(path) = &config.run.init_from else {
        let untrained =
            || Perceptron::untrained(&config.rules, config.network.architecture(), config.run.seed);
        return state_of(match own {
            Some(model) => model.clone(),
            None => Arc::new(untrained()?),
        });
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
            let Checkpoint { weights, iteration, inherited, .. } =
                first_checkpoint(config)?.expect("the key is set");
            let refusal = |error| Error::OtherRules(format!("`run.init_from = {}`: {error}", path.display()));
            let fitted = weights.fitted_to(&config.rules).map_err(refusal)?;
            let model: SharedModel = Arc::new(Perceptron::from_weights(&fitted));
            (model, weights.encoder(), inherited.saturating_add(iteration))
        }
    };
    let state = state_of(model)?;
    let iterations = if iterations == 0 && is_trained(&state.network, &config.rules)? {
        ITERATIONS_IF_UNKNOWN
    } else {
        iterations
    };
    // The more the rules differ, the less of that training is worth keeping.
    let worth_keeping = ITERATIONS_IF_UNLIKE / share_of_other_moves(encoder.rules(), &config.rules).powi(2);
    Ok(RunState { inherited: iterations.min(worth_keeping as u64), ..state })
}

/// Whether a network's bare policy shows that it has been trained, as one from another library may have been.
fn is_trained(network: &InferenceModel, rules: &Rules) -> Result<bool> {
    let players = [&network.player("network", 0), &player("greedy", rules)?];
    let games = Match::new(rules, players, PROBE_GAMES)
        .openings(&random_openings(rules, PROBE_GAMES / 2, 0))
        .play()?;
    Ok(Summary::of(&games).is_some_and(|summary| summary.score > TRAINED_SCORE))
}

/// The share of the moves in random games of `rules` that have another outcome under the `earlier` rules.
fn share_of_other_moves(earlier: &Rules, rules: &Rules) -> f64 {
    if earlier == rules {
        return 0.0;
    } else if earlier.differs_only_in_seeds(rules) {
        return SHARE_OF_OTHER_SEEDS;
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
        // Where the earlier rules end a game sooner, that is one difference, and not one for each later move.
        if theirs.is_some_and(|(.., score)| score.is_some()) {
            game.restart(rules.start());
        }
    }
    others / f64::max(moves, 1.0)
}

/// Refuses a user's model whose inputs or actions mean something else under the run's rules.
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

/// The network that a run began with, if that was trained and its history still has it.
pub(crate) fn parent(config: &Config, state: &RunState) -> Option<InferenceModel> {
    let file = config.run.init_from.as_ref().map(|_| history_file(&config.run.dir, 0))?;
    match &state.network {
        InferenceModel::Kernel(_) => Some(Checkpoint::load(file).ok()?.weights.into()),
        InferenceModel::Burn(own) => {
            let (model, encoder, _) = load_into(&*own.model, &file).ok()?;
            InferenceModel::new(ModelEvaluator::of(model, &encoder, &Device::flex())).ok()
        }
    }
    .filter(|parent: &InferenceModel| parent.kernel().is_none_or(|network| *network.rules() == config.rules))
}
