//! Many searches in step, with one call of a Python network for all their leaves.

use kboo_search::{BatchItem, Limit, Search, SearchOptions, SearchTargets, decide_batch};
use kboo_train::searching::{look_up, new_search, root_policy};
use kboo_util::random::derive;
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use crate::arguments::Whole;
use crate::arrays::{Row, Rows, rows};
use crate::evaluator::PyEvaluator;
use crate::long_call::{LongCall, raise};
use crate::position::Position;
use crate::settings::self_play_config;
use crate::tables::Tables;

/// The simulations of all positions together. Each keeps a node of a few hundred bytes.
const MOST_NODES: u64 = 20_000_000;

/// The actions, the values, the policies and the visits.
type Found<'py> = (Row<'py, i64>, Row<'py, f32>, Rows<'py, f32>, Rows<'py, i64>);

/// Searches by `settings`, which are keys of a config's `[selfplay]`. `noise` is its share and concentration.
/// With `tuned`, the searches are those of a player in a match.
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
    tuned: bool,
) -> PyResult<Found<'py>> {
    let rules = &positions.first().ok_or_else(|| PyValueError::new_err("there are no positions"))?.rules;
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
        if tuned {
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
    Ok((
        PyArray1::from_iter(py, targets.iter().map(|targets| targets.action as i64)),
        PyArray1::from_iter(py, targets.iter().map(|targets| targets.value.0.clamp(-1.0, 1.0))),
        rows(py, targets.iter(), actions, |targets, row| row.copy_from_slice(&targets.policy[..actions])),
        rows(py, searches.iter(), actions, |search, row| {
            let moves = search.analysis().into_iter().flat_map(|found| found.moves);
            moves.for_each(|each| row[each.action] = each.visits as i64);
        }),
    ))
}

/// The targets of a look-up, with a policy that adds up to 1.
fn with_shares(mut targets: SearchTargets) -> SearchTargets {
    let sum: f32 = targets.policy.iter().sum();
    targets.policy = targets.policy.map(|weight| weight / sum);
    targets
}
