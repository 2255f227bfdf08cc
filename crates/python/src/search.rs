//! Many searches in step, with one call of a Python network for all their leaves.

use kboo_search::{BatchItem, Limit, MoveAnalysis, Search, SearchOptions, SearchTargets, decide_batch};
use kboo_train::searching::{look_up, new_search, root_policy};
use kboo_util::random::derive;
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use crate::arguments::Whole;
use crate::arrays::rows;
use crate::evaluator::PyEvaluator;
use crate::long_call::{LongCall, raise};
use crate::position::Position;
use crate::rules::Rules;
use crate::settings::self_play_config;
use crate::tables::Tables;

/// The simulations of all positions together. Each keeps a node of a few hundred bytes.
const MOST_NODES: u64 = 20_000_000;

/// Searches by `settings`, which are keys of a config's `[selfplay]`. `noise` is its share and concentration.
/// With the rules of a `player`, the searches are those of a match, and its function gets their observation.
/// Gives the fields of a `SearchResult`.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are those of the Python function")]
pub fn search<'py>(
    positions: Vec<PyRef<Position>>,
    evaluate: &Bound<'py, PyAny>,
    nodes: Whole,
    noise: (f64, f64),
    settings: &Bound<PyMapping>,
    tables: Option<&Tables>,
    seed: u64,
    player: Option<Rules>,
) -> PyResult<Bound<'py, PyDict>> {
    let first = positions.first().ok_or_else(|| PyValueError::new_err("there are no positions"))?;
    let rules = player.as_ref().unwrap_or(&first.rules);
    let (py, actions) = (evaluate.py(), rules.get().action_count());
    let mut settings = self_play_config(settings, &["nodes", "seed", "tables"])?.selfplay;
    settings.simulations = nodes.within("nodes", 0, MOST_NODES / positions.len() as u64)?;
    (settings.noise, settings.noise_concentration) = noise;
    positions.iter().try_for_each(|position| position.check_live(rules))?;
    let tables = tables.map(|tables| &tables.tables);
    tables.iter().try_for_each(|tables| tables.check_rules(rules.get(), "for the search")).map_err(raise)?;

    let (options, make_policy) = (SearchOptions::plain().megabytes(usize::MAX), root_policy(&settings));
    let exact: Vec<Option<SearchTargets>> =
        positions.iter().map(|position| look_up(tables?, &position.game, settings.reward)).collect();
    let search = |position: &PyRef<Position>| {
        if player.is_some() {
            Search::new(&position.game, SearchOptions::default().megabytes(usize::MAX))
        } else {
            new_search(&position.game, options, &settings, tables)
        }
    };
    let mut searches: Vec<Search> = positions.iter().map(search).collect();
    let mut roots: Vec<_> = (positions.iter().zip(0..))
        .map(|(position, at)| {
            (make_policy(), position.moves.len() < settings.sampled_moves, derive(seed, "noise", &[at]))
        })
        .collect();
    let call = LongCall::new();
    let mut judge = PyEvaluator::new(evaluate, rules, &call.caller)?;
    let searched = call.here(py, |_| {
        let open = searches.iter_mut().zip(&mut roots).zip(&exact).filter(|(_, exact)| exact.is_none());
        let items = open.map(|((search, (policy, explores, rng)), _)| {
            BatchItem::new(search, &mut **policy, *explores, rng)
        });
        decide_batch(items.collect(), &mut judge, &Limit::default())
    })?;
    let mut searched = searched.into_iter().flatten();
    let targets: Vec<SearchTargets> =
        exact.iter().filter_map(|exact| exact.map(with_shares).or_else(|| searched.next())).collect();
    let analyses: Vec<_> = searches
        .iter()
        .map(|search| search.analysis().map(|found| found.moves).unwrap_or_default())
        .collect();
    let of_moves = |illegal: f32, of: fn(&MoveAnalysis) -> f32| {
        rows(py, analyses.iter(), actions, |moves, row| {
            row.fill(illegal);
            moves.iter().for_each(|each| row[each.action] = of(each));
        })
    };
    let visits = |moves: &Vec<MoveAnalysis>, row: &mut [i64]| {
        moves.iter().for_each(|each| row[each.action] = each.visits as i64)
    };
    let found = PyDict::new(py);
    found
        .set_item("actions", PyArray1::from_iter(py, targets.iter().map(|targets| targets.action as i64)))?;
    found.set_item(
        "values",
        PyArray1::from_iter(py, targets.iter().map(|targets| targets.value.0.clamp(-1.0, 1.0))),
    )?;
    found.set_item(
        "policies",
        rows(py, targets.iter(), actions, |targets, row| row.copy_from_slice(&targets.policy[..actions])),
    )?;
    found.set_item("visits", rows(py, analyses.iter(), actions, visits))?;
    found.set_item("priors", of_moves(0.0, |each| each.prior))?;
    found.set_item(
        "q_values",
        of_moves(f32::NAN, |each| each.searched_value().map_or(f32::NAN, |value| value.clamp(-1.0, 1.0))),
    )?;
    Ok(found)
}

/// The targets of a look-up, with a policy that adds up to 1.
fn with_shares(mut targets: SearchTargets) -> SearchTargets {
    let sum: f32 = targets.policy.iter().sum();
    targets.policy = targets.policy.map(|weight| weight / sum);
    targets
}
