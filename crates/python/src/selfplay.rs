//! The trainer's self-play, as arrays.

use kboo_engine::Error;
use kboo_rules::{Game, State};
use kboo_train::{Config, SelfPlay};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use crate::arrays::{masks, observations, rows};
use crate::long_call::{on_threads, raise};
use crate::network::Network;
use crate::rules::to_toml;
use crate::tables::Tables;

/// A position that was learned from.
struct Sample<'a> {
    state: State,
    policy: &'a [u8],
    value: f32,
    action: u8,
    game: usize,
}

/// The settings are a file only on their way here, so a line would mean nothing to the caller.
fn unplaced(error: Error) -> PyErr {
    let message = error.to_string();
    raise(Error::Input(message.split_once(": ").map_or(&*message, |(_, cause)| cause).to_owned()))
}

/// Plays by `settings`, the keys of a config's `[selfplay]`, and gives the fields of `SelfPlayData`.
#[pyfunction]
pub fn self_play<'py>(
    network: &Network,
    settings: &Bound<'py, PyMapping>,
    tables: Option<&Tables>,
    seed: u64,
    threads: Option<i64>,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, rules) = (settings.py(), network.rules.get());
    let (settings, actions) = (
        &Config::from_toml(&to_toml(settings, "selfplay.")?).map_err(unplaced)?.selfplay,
        rules.action_count(),
    );
    let tables = tables.map(|tables| &tables.0);
    tables.map(|tables| tables.check_rules(rules, "`tables`")).transpose().map_err(raise)?;
    let play = SelfPlay { settings, network: &network.network, tables, seed, iteration: 1 };
    let games = on_threads(py, threads, |stop| play.play(0..settings.games, stop))?.unwrap_or_default();

    let (mut samples, mut scores) = (Vec::new(), Vec::new());
    for (number, played) in games.iter().enumerate() {
        py.check_signals()?;
        let (mut game, opening) = (Game::new(rules), played.actions.len() - played.values.len());
        for (at, &action) in played.actions.iter().enumerate() {
            if let Some(at) = at.checked_sub(opening) {
                let (policy, value) = (&played.policies[at * actions..][..actions], played.values[at]);
                samples.push(Sample { state: *game.state(), policy, value, action, game: number });
            }
            game.play_action(action.into()).map_err(raise)?;
        }
        scores.push(game.score().expect("self-play finishes its games"));
    }
    let policies = rows(py, samples.iter(), actions, |sample, row| {
        let sum: f32 = sample.policy.iter().copied().map(f32::from).sum();
        row.iter_mut().zip(sample.policy).for_each(|(chance, &share)| *chance = f32::from(share) / sum);
    });
    let whole = |of: &dyn Fn(&Sample) -> i64| PyArray1::from_iter(py, samples.iter().map(of));
    let data = PyDict::new(py);
    let states = samples.iter().map(|sample| (&sample.state, sample.state.mover()));
    data.set_item("observations", observations(py, &network.rules.0, states))?;
    data.set_item("masks", masks::<bool>(py, actions, samples.iter().map(|sample| sample.state.legal())))?;
    data.set_item("policies", policies)?;
    data.set_item("values", PyArray1::from_iter(py, samples.iter().map(|sample| sample.value)))?;
    data.set_item("margins", whole(&|sample| scores[sample.game].margin(sample.state.mover()).into()))?;
    data.set_item("actions", whole(&|sample| sample.action.into()))?;
    data.set_item("movers", whole(&|sample| sample.state.mover() as i64))?;
    data.set_item("games", whole(&|sample| sample.game as i64))?;
    Ok(data)
}
