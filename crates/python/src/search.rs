//! Many searches in step, with one call of a Python network for all their leaves.

use kboo_engine::random::derive;
use kboo_engine::search::{Evaluator, Search, SearchOptions};
use kboo_rules::State;
use numpy::{PyArray1, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Row, Rows, masks, observations, rows};
use crate::long_call::within;
use crate::network::Floats;
use crate::position::Position;
use crate::rules::Rules;

/// The simulations of all positions together. Each keeps a node of a few hundred bytes.
const MOST_NODES: u64 = 20_000_000;

/// What the network said of the one leaf that a search will ask about.
struct Answer<'a>(&'a [f32], f32);

impl Evaluator for Answer<'_> {
    fn evaluate(&mut self, _: &State, logits: &mut [f32]) -> f32 {
        logits.copy_from_slice(self.0);
        self.1
    }
}

/// The actions, the values, the policies and the visits.
type Found<'py> = (Row<'py, i64>, Row<'py, f32>, Rows<'py, f32>, Rows<'py, i64>);

/// `noise` is its share and concentration.
#[pyfunction]
pub fn search<'py>(
    positions: Vec<PyRef<Position>>,
    evaluate: &Bound<'py, PyAny>,
    nodes: i64,
    noise: (f32, f32),
    seed: u64,
) -> PyResult<Found<'py>> {
    let rules = &positions.first().ok_or_else(|| PyValueError::new_err("there are no positions"))?.rules;
    let (py, actions) = (evaluate.py(), rules.get().action_count());
    let nodes = within("nodes", nodes, 1, MOST_NODES / positions.len() as u64)?;
    positions.iter().try_for_each(|position| position.check_live(rules))?;
    let options = SearchOptions::default().megabytes(usize::MAX);
    let mut searches: Vec<Search> =
        positions.iter().map(|position| Search::new(&position.game, options)).collect();

    let mut leaves: Vec<Option<State>> = searches.iter_mut().map(Search::next_leaf).collect();
    for round in 0..=nodes {
        py.check_signals()?;
        let (logits, values) = ask(evaluate, rules, &leaves.iter().flatten().collect::<Vec<_>>())?;
        let is_open = py.detach(|| {
            let (mut answers, mut is_open) = (logits.chunks_exact(actions).zip(values), false);
            for (at, (search, leaf)) in searches.iter_mut().zip(&mut leaves).enumerate() {
                let (logits, value) = leaf.and_then(|_| answers.next()).unwrap_or_default();
                let answer = &mut Answer(logits, value);
                is_open |= search.step(answer);
                if round == 0 && noise.0 > 0.0 {
                    search.add_noise(answer, noise.0, noise.1, &mut derive(seed, "noise", &[at as u64]));
                }
                *leaf = search.next_leaf();
            }
            is_open
        });
        if !is_open {
            break;
        }
    }
    let found: Vec<_> = searches.iter().map(|search| search.analysis(0).expect("the game is live")).collect();
    Ok((
        PyArray1::from_iter(py, found.iter().map(|found| found.best().action as i64)),
        PyArray1::from_iter(py, found.iter().map(|found| found.best().value)),
        rows(py, searches.iter(), actions, |search, row| row.copy_from_slice(&search.policy()[..actions])),
        rows(py, found.iter(), actions, |found, row| {
            found.moves.iter().for_each(|each| row[each.action] = each.visits as i64);
        }),
    ))
}

/// The network's logits and values for some states.
fn ask(evaluate: &Bound<PyAny>, rules: &Rules, states: &[&State]) -> PyResult<(Vec<f32>, Vec<f32>)> {
    let (py, count, actions) = (evaluate.py(), states.len(), rules.get().action_count());
    if count == 0 {
        return Ok(Default::default());
    }
    let seen = observations(py, &rules.0, states.iter().map(|&state| (state, state.mover())));
    let answer =
        evaluate.call1((seen, masks::<bool>(py, actions, states.iter().map(|state| state.legal()))))?;
    let wanted =
        format!("`evaluate` must give logits of shape [{count}, {actions}] and values of shape [{count}]");
    let [logits, values]: [Floats; 2] =
        answer.extract().map_err(|cause| PyValueError::new_err(format!("{wanted}: {cause}")))?;
    if logits.shape() != [count, actions] || values.len() != count {
        return Err(PyValueError::new_err(format!(
            "{wanted}, not {:?} and {:?}",
            logits.shape(),
            values.shape()
        )));
    }
    let [mut logits, values] =
        [logits, values].map(|array| array.as_array().iter().copied().collect::<Vec<f32>>());
    if logits.iter().chain(&values).any(|number| number.is_nan()) {
        return Err(PyValueError::new_err("`evaluate` gave NaN"));
    }
    // Masked logits may be infinite.
    logits.iter_mut().for_each(|logit| *logit = logit.clamp(-1e9, 1e9));
    Ok((logits, values))
}
