//! What judges the positions of a search: a Python function, or a built-in network.

use std::sync::Arc;

use kboo_net::NetworkEvaluator;
use kboo_rules::{Relative, State};
use kboo_search::{BatchEvaluator, Evaluator, VALUE_BOUND};
use kboo_util::{Error, Result};
use numpy::{AllowTypeChange, PyArray1, PyArrayLikeDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arguments::WrongTypeError;
use crate::arrays::{Row, Rows, masks, observations};
use crate::long_call::{Caller, raise};
use crate::network::{Floats, Network};
use crate::rules::Rules;

/// The logit that a built-in network gives an illegal action.
const ILLEGAL: f32 = -1e9;

#[derive(Clone)]
pub struct PyEvaluator {
    kind: Kind,
    rules: Rules,
    caller: Caller,
}

#[derive(Clone)]
enum Kind {
    /// A function from observations and masks to logits and values.
    Function(Arc<Py<PyAny>>),
    Network(Box<NetworkEvaluator>),
}

impl PyEvaluator {
    pub fn new(evaluate: &Bound<PyAny>, rules: &Rules, caller: &Caller) -> PyResult<Self> {
        let kind = match evaluate.cast::<Network>() {
            Ok(network) => {
                network.get().rules.get().check_same(rules.get(), "the network").map_err(raise)?;
                Kind::Network(network.get().network.evaluator().into())
            }
            Err(_) if evaluate.is_callable() => Kind::Function(evaluate.clone().unbind().into()),
            Err(_) => {
                let given = evaluate.get_type().name()?;
                return Err(WrongTypeError::new_err(format!(
                    "`evaluate` must be a function or a Network, not {given}"
                )));
            }
        };
        Ok(Self { kind, rules: rules.clone(), caller: caller.clone() })
    }
}

impl BatchEvaluator for PyEvaluator {
    type Error = Error;

    fn evaluate_batch(
        &mut self,
        states: &[State],
        logits: &mut [f32],
        values: &mut [Relative<f32>],
    ) -> Result<()> {
        match &mut self.kind {
            Kind::Function(evaluate) => {
                let (evaluate, rules, states) = (evaluate.clone(), self.rules.clone(), states.to_vec());
                let (its_logits, its_values) =
                    self.caller.run(move |py| ask(evaluate.bind(py), &rules, &states))?;
                logits.copy_from_slice(&its_logits);
                values.iter_mut().zip(its_values).for_each(|(value, its)| *value = Relative(its));
            }
            Kind::Network(network) => {
                // This lets Python hear Ctrl-C.
                self.caller.run(|_| Ok(()))?;
                let rows = logits.chunks_exact_mut(logits.len() / states.len());
                for ((state, logits), value) in states.iter().zip(rows).zip(values) {
                    *value = Relative(network.evaluate(state, logits));
                }
            }
        }
        Ok(())
    }
}

/// The network's logits and values for some states.
fn ask(evaluate: &Bound<PyAny>, rules: &Rules, states: &[State]) -> PyResult<(Vec<f32>, Vec<f32>)> {
    let (py, count, actions) = (evaluate.py(), states.len(), rules.get().action_count());
    let seen = observations(py, &rules.0, states.iter().map(|state| rules.0.features(state)));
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
    for ((state, logits), value) in states.iter().zip(logits.chunks_exact_mut(actions)).zip(&values) {
        let refuse = |what: String| {
            let position = rules.get().position_text(state.position());
            Err(PyValueError::new_err(format!("`evaluate` gave {what} for {position}")))
        };
        let highest = state.legal().map(|action| logits[action]).fold(f32::NEG_INFINITY, f32::max);
        if value.abs() > VALUE_BOUND {
            return refuse(format!("the value {value}, which is not from -1 to 1,"));
        } else if highest == f32::NEG_INFINITY {
            return refuse("a logit of -inf to every legal action".to_owned());
        }
        // Only differences matter, and the search takes logits within ±10,000. Masked ones may be infinite.
        let offset = if highest.abs() > 1e3 { highest.min(f32::MAX) } else { 0.0 };
        logits.iter_mut().for_each(|logit| *logit = (*logit - offset).clamp(-1e9, 1e9));
    }
    Ok((logits, values))
}

/// A built-in network's logits and values for a batch of observations.
pub fn evaluate_rows<'py>(
    network: &Network,
    observations: &Bound<'py, PyAny>,
    masks: &Floats<'py>,
) -> PyResult<(Rows<'py, f32>, Row<'py, f32>)> {
    let (py, encoder) = (observations.py(), &network.rules.0);
    let (size, actions) = (encoder.size(), encoder.rules().action_count());
    let (given, observations): (_, PyArrayLikeDyn<i8, AllowTypeChange>) =
        (observations, observations.extract()?);
    // Other types are rounded on their way to whole numbers.
    if !observations.is(given)
        && !py.import("numpy")?.call_method1("array_equal", (observations.as_any(), given))?.is_truthy()?
    {
        return Err(PyValueError::new_err("an observation holds only 0 and 1"));
    }
    let count = observations.shape().first().copied().unwrap_or_default();
    if observations.shape() != [count, size] || masks.shape() != [count, actions] {
        return Err(PyValueError::new_err(format!(
            "this network reads the {} observation, so it takes arrays of [batch, {size}] and [batch, {actions}], not \
             {:?} and {:?}. `network.rules` is a game that gives that observation",
            encoder.inputs().name(),
            observations.shape(),
            masks.shape()
        )));
    }
    let (observations, masks) = (observations.as_array(), masks.as_array());
    let observations = observations.as_standard_layout();
    let observations = observations.as_slice().expect("that layout is in one piece");
    let (mut evaluator, mut ones) = (network.network.evaluator(), Vec::new());
    let (mut logits, mut values) = (vec![0.0; count * actions], Vec::with_capacity(count));
    for (row, (observation, logits)) in
        observations.chunks_exact(size).zip(logits.chunks_exact_mut(actions)).enumerate()
    {
        ones.clear();
        // Most entries are 0, so they are skipped eight at a time.
        for (eight, first) in
            observation.chunks(8).zip((0..).step_by(8)).filter(|(eight, _)| **eight != [0; 8])
        {
            ones.extend((first..).zip(eight).filter(|(_, entry)| **entry != 0).map(|(place, _)| place));
        }
        if ones.len() > encoder.fields().len()
            || ones.iter().any(|&place: &u16| observation[usize::from(place)] != 1)
        {
            return Err(PyValueError::new_err(format!(
                "row {row} is no observation, which has at most one 1 in each field"
            )));
        }
        values.push(evaluator.evaluate_features(&ones, logits));
    }
    logits
        .iter_mut()
        .zip(masks)
        .filter(|(_, is_legal)| **is_legal == 0.0)
        .for_each(|(logit, _)| *logit = ILLEGAL);
    Ok((PyArray1::from_vec(py, logits).reshape([count, actions])?, PyArray1::from_vec(py, values)))
}
