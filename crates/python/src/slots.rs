//! The games of an environment, single or batched. A call that fails changes none of them.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use kboo_env::Features;
use kboo_rules::Player as Seat;
use numpy::{PyArray1, PyArrayDescrMethods, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Row, Rows, mask, masks, observation};
use crate::frame::{Frame, Step};
use crate::long_call::{interruptibly, raise};
use crate::players::Player;
use crate::position::Position;
use crate::rules::Rules;
use crate::slot::{Reply, Settings, Slot, draw, pick};

/// A `Player`, a function of a position, or nothing for a random opponent or none.
type Opponent<'a, 'py> = Option<&'a Bound<'py, PyAny>>;
/// A slot as it is pickled.
type Stored = (Position, usize, u64, u64, bool, bool);
type Info<'py> = Bound<'py, PyDict>;

#[pyclass(module = "kboo._native")]
pub struct Slots {
    rules: Rules,
    settings: Settings,
    slots: Vec<Slot>,
    /// Samples actions without disturbing the games' own randomness.
    sampler: u64,
}

/// While a step is under way its environment is borrowed, and PyO3 says no more than that.
fn explain_borrow(py: Python, cause: PyErr) -> PyErr {
    match cause.is_instance_of::<PyRuntimeError>(py) && cause.value(py).to_string().contains("borrowed") {
        true => PyRuntimeError::new_err(
            "an opponent cannot ask its environment; it must use the position it is given",
        ),
        false => cause,
    }
}

/// Anything that numpy takes for `count` whole numbers.
fn whole_numbers(given: &Bound<PyAny>, count: usize) -> PyResult<Vec<i64>> {
    let plain = given.cast::<PyArray1<i64>>().ok().and_then(|array| array.to_vec().ok());
    if let Some(numbers) = plain.filter(|numbers| numbers.len() == count) {
        return Ok(numbers);
    }
    let array =
        given.py().import("numpy")?.call_method1("asarray", (given,))?.cast_into::<PyUntypedArray>()?;
    if array.shape() != [count] || !b"iu".contains(&array.dtype().kind()) {
        let (kind, shape) = (array.dtype(), array.shape());
        return Err(PyValueError::new_err(format!(
            "`actions` must be {count} whole numbers, not {kind} {shape:?}"
        )));
    }
    Ok(array.call_method1("astype", ("int64",))?.cast::<PyArray1<i64>>()?.to_vec()?)
}

impl Slots {
    /// Does `work` with the opponent's replies.
    fn facing<T: Send>(
        &mut self,
        py: Python,
        opponent: Opponent,
        work: impl FnOnce(&mut [Slot], &Settings, &mut Reply) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let (slots, settings) = (&mut self.slots, &self.settings);
        let Some(opponent) = opponent else {
            return work(slots, settings, &mut |position, seed| {
                Ok(pick(position.game.state().legal(), seed))
            });
        };
        let before = slots.clone();
        let done = match opponent.cast::<Player>().map(Bound::get) {
            Ok(player) => {
                let think = |stop: &Arc<_>| {
                    work(slots, settings, &mut |position, seed| match player.choose(position, seed, stop) {
                        _ if stop.load(Ordering::Relaxed) => Err(PyRuntimeError::new_err("stopped")),
                        action => action.map_err(raise),
                    })
                };
                if player.player.searches() {
                    interruptibly(py, think).flatten()
                } else {
                    think(&Arc::default())
                }
            }
            Err(_) => work(slots, settings, &mut |position, _| {
                let action =
                    opponent.call1((position.clone(),)).map_err(|cause| explain_borrow(py, cause))?.extract();
                let blame =
                    |cause: PyErr| PyValueError::new_err(format!("the opponent's move: {}", cause.value(py)));
                action.and_then(|action| position.checked(action)).map_err(blame)
            }),
        };
        done.inspect_err(|_| self.slots = before)
    }

    fn check(&self, slot: &Slot, action: i64) -> PyResult<()> {
        if slot.is_done() {
            return Err(PyRuntimeError::new_err("no game is under way; call reset()"));
        }
        if self.settings.illegal_loses || slot.allows(action) {
            Ok(())
        } else {
            slot.position.checked(action).map(drop)
        }
    }

    fn actions(&self) -> usize {
        self.rules.get().action_count()
    }
}

#[pymethods]
impl Slots {
    #[new]
    fn new(
        rules: Rules,
        seeds: Vec<u64>,
        play: (Option<usize>, bool, bool),
        opening_moves: usize,
        max_steps: Option<u64>,
    ) -> Self {
        let (seat, has_opponent, illegal_loses) = play;
        let seat = seat.map(|seat| Seat::BOTH[seat % 2]);
        let settings = Settings { seat, has_opponent, illegal_loses, opening_moves, max_steps };
        let start = Position::at(&rules, rules.get().start());
        let slots = seeds.iter().map(|&seed| Slot::new(start.clone(), seed)).collect();
        Self { rules, settings, slots, sampler: !seeds.first().copied().unwrap_or(0) }
    }

    /// Resets the slots that are `wanted`, each with its seed and to its position, where these are given.
    fn reset(
        &mut self,
        py: Python,
        wanted: Vec<(usize, Option<u64>, Option<Position>)>,
        opponent: Opponent,
    ) -> PyResult<()> {
        wanted.iter().flat_map(|each| &each.2).try_for_each(|position| position.check_live(&self.rules))?;
        self.facing(py, opponent, |slots, settings, reply| {
            for (at, seed, position) in &wanted {
                let slot = &mut slots[*at];
                slot.seed = seed.unwrap_or(slot.seed);
                match position {
                    Some(position) => slot.reset_to(position),
                    None => slot.reset(settings, reply)?,
                }
            }
            Ok(())
        })?;
        self.sampler = wanted.iter().find_map(|each| each.1).map_or(self.sampler, |seed| !seed);
        Ok(())
    }

    /// Gymnasium's answer to a step of the first slot.
    fn step_one<'py>(
        &mut self,
        py: Python<'py>,
        action: i64,
        opponent: Opponent,
    ) -> PyResult<(Row<'py, i8>, f32, bool, bool, Info<'py>)> {
        self.check(&self.slots[0], action)?;
        let reward =
            self.facing(py, opponent, |slots, settings, reply| slots[0].step(action, settings, reply))?;
        let (observation, info) = self.observe_one(py)?;
        Ok((observation, reward, self.slots[0].is_terminated, self.slots[0].is_truncated, info))
    }

    fn observe_one<'py>(&self, py: Python<'py>) -> PyResult<(Row<'py, i8>, Info<'py>)> {
        let (slot, info) = (&self.slots[0], PyDict::new(py));
        let viewer = slot.viewer(&self.settings);
        info.set_item(intern!(py, "action_mask"), mask::<i8>(py, self.actions(), slot.legal()))?;
        info.set_item(intern!(py, "seat"), viewer as usize)?;
        Ok((observation(py, &self.rules.0, slot.position.game.state(), viewer), info))
    }

    /// Steps every slot. A finished slot is reset if `restarts`.
    fn step<'py>(
        &mut self,
        actions: &Bound<'py, PyAny>,
        restarts: bool,
        opponent: Opponent,
    ) -> PyResult<Step<'py>> {
        let (py, actions) = (actions.py(), whole_numbers(actions, self.slots.len())?);
        for (at, (slot, &action)) in self.slots.iter().zip(&actions).enumerate() {
            if !(slot.allows(action) && !slot.is_truncated || restarts && slot.is_done()) {
                let placed = |cause: PyErr| {
                    PyErr::from_type(cause.get_type(py), format!("game {at}: {}", cause.value(py)))
                };
                self.check(slot, action).map_err(placed)?;
            }
        }
        Frame::with(py, &self.rules.0.clone(), actions.len(), |frame| {
            self.facing(py, opponent, |slots, settings, reply| {
                let mut features = Features::default();
                for (at, (slot, action)) in slots.iter_mut().zip(actions).enumerate() {
                    let reward = match slot.is_done() {
                        true => slot.reset(settings, reply).map(|()| 0.0)?,
                        false => slot.step(action, settings, reply)?,
                    };
                    frame.show(at, slot, settings, reward, &mut features);
                }
                Ok(())
            })
        })
    }

    /// The slots as they stand, with no rewards.
    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Step<'py>> {
        Frame::with(py, &self.rules.0, self.slots.len(), |frame| {
            let features = &mut Features::default();
            self.slots
                .iter()
                .enumerate()
                .for_each(|(at, slot)| frame.show(at, slot, &self.settings, 0.0, features));
            Ok(())
        })
    }

    fn masks<'py>(&self, py: Python<'py>) -> Rows<'py, bool> {
        masks(py, self.actions(), self.slots.iter().map(Slot::legal))
    }

    fn legal_actions(&self) -> Vec<usize> {
        self.slots[0].legal().collect()
    }

    fn sample_actions<'py>(&mut self, py: Python<'py>) -> Row<'py, i64> {
        let actions: Vec<i64> =
            self.slots.iter().map(|slot| pick(slot.legal(), draw(&mut self.sampler)) as i64).collect();
        PyArray1::from_slice(py, &actions)
    }

    fn position(&self, at: usize) -> Position {
        self.slots[at].position.clone()
    }

    #[expect(clippy::type_complexity, reason = "they are the arguments of `new`")]
    fn __getnewargs__(&self) -> (Rules, Vec<u64>, (Option<usize>, bool, bool), usize, Option<u64>) {
        let Settings { seat, has_opponent, illegal_loses, opening_moves, max_steps } = self.settings;
        let play = (seat.map(|seat| seat as usize), has_opponent, illegal_loses);
        (self.rules.clone(), Vec::new(), play, opening_moves, max_steps)
    }

    fn __getstate__(&self) -> (Vec<Stored>, u64) {
        let stored = |Slot { position, seat, steps, seed, is_terminated, is_truncated }| {
            (position, seat as usize, steps, seed, is_terminated, is_truncated)
        };
        (self.slots.iter().cloned().map(stored).collect(), self.sampler)
    }

    fn __setstate__(&mut self, state: (Vec<Stored>, u64)) {
        let slot = |(position, seat, steps, seed, is_terminated, is_truncated): Stored| Slot {
            position,
            seat: Seat::BOTH[seat % 2],
            steps,
            seed,
            is_terminated,
            is_truncated,
        };
        (self.slots, self.sampler) = (state.0.into_iter().map(slot).collect(), state.1);
    }
}
