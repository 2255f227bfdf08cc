//! The trainer's self-play, as arrays.

use kboo_train::{Sample, SelfPlay, SelfPlayData};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use crate::arguments::Whole;
use crate::arrays::{masks, observations, rows};
use crate::entrants::Entrant;
use crate::evaluator::PyEvaluator;
use crate::long_call::{LongCall, raise};
use crate::network::Network;
use crate::position::Position;
use crate::rules::Rules;
use crate::settings::self_play_config;
use crate::tables::Tables;

/// What the games are played with, besides the evaluator and the settings.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Venue<'py> {
    rules: Rules,
    start: Option<Position>,
    opponents: Vec<Entrant<'py>>,
    tables: Option<PyRef<'py, Tables>>,
    seed: u64,
}

/// Plays by `settings`, the keys of a config's `[selfplay]`, and gives the fields of `SelfPlayData`, whose
/// `positions` are each game's start and actions, and each row's ply. A network plays on `threads`, and a function on this thread with `batch_size` games under way.
#[pyfunction]
pub fn self_play<'py>(
    evaluate: &Bound<'py, PyAny>,
    settings: &Bound<'py, PyMapping>,
    venue: Venue<'py>,
    threads: Option<Whole>,
    batch_size: usize,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, call, rules) = (evaluate.py(), LongCall::new(), &venue.rules);
    let mut config =
        self_play_config(settings, &["seed", "threads", "tables", "game", "start", "batch_size"])?;
    config.rules = rules.get().clone();
    config.network.inputs = rules.0.inputs();
    venue.start.iter().try_for_each(|start| start.check_live(rules))?;
    config.game.start = venue.start.map(|start| rules.get().position_text(start.game.position()));
    let opponents = Entrant::players(&venue.opponents, &call.caller)?;
    let has_opponents = !opponents.is_empty();
    let mut plan =
        SelfPlay::new(&config).map_err(raise)?.seed(venue.seed).against(opponents).stop_on(&call.caller.stop);
    if let Some(tables) = venue.tables {
        plan = plan.tables(tables.tables.clone()).map_err(raise)?;
    }
    let mut judge = PyEvaluator::new(evaluate, rules, &call.caller)?;
    let played = match evaluate.cast::<Network>().map(Bound::get) {
        Ok(network) => call.on_threads(py, threads, |_| plan.play(|| network.network.evaluator()))?,
        // Opponents can think for long without a call of the function, and Ctrl-C must be heard meanwhile.
        Err(_) if has_opponents => {
            call.aside(py, |_| plan.play_together(&mut judge, batch_size))?.map_err(raise)?
        }
        Err(_) => call.here(py, |_| plan.play_together(&mut judge, batch_size))?,
    };
    arrays_of(py, rules, &played)
}

fn arrays_of<'py>(py: Python<'py>, rules: &Rules, played: &SelfPlayData) -> PyResult<Bound<'py, PyDict>> {
    let actions = rules.get().action_count();
    let samples = || played.samples();
    let whole = |of: &dyn Fn(Sample) -> i64| PyArray1::from_iter(py, samples().map(of));
    let write_policy = |sample: Sample, row: &mut [f32]| {
        row.iter_mut().zip(sample.policy()).for_each(|(cell, share)| *cell = share)
    };
    let data = PyDict::new(py);
    data.set_item("observations", observations(py, &rules.0, samples().map(|sample| sample.features)))?;
    data.set_item("masks", masks::<bool>(py, actions, samples().map(|sample| sample.legal)))?;
    data.set_item("policies", rows(py, samples(), actions, write_policy))?;
    data.set_item("values", PyArray1::from_iter(py, samples().map(|sample| sample.value.0)))?;
    data.set_item("margins", whole(&|sample| sample.margin.into()))?;
    data.set_item("actions", whole(&|sample| sample.action as i64))?;
    data.set_item("movers", whole(&|sample| sample.mover as i64))?;
    data.set_item("games", whole(&|sample| sample.game as i64))?;
    let (mut games, mut plies) = (Vec::new(), Vec::new());
    for (start, actions, of_rows) in played.lines(rules.get()) {
        games.push((Position::at(rules, start), actions));
        plies.extend(of_rows.into_iter().map(|ply| ply as i64));
    }
    data.set_item("positions", (games, PyArray1::from_vec(py, plies)))?;
    data.set_item("simulations", played.simulations())?;
    Ok(data)
}
