//! Rust's `VecEnv` behind all three Python environments. This file only converts: arrays, errors and pickles.

use std::sync::Arc;

use kboo_env::{Autoreset, EnvOptions, Error, RandomOpponent, Reset, Snapshot, VecEnv};
use kboo_rules::{Actions, Reward, Seat};
use kboo_util::Stop;
use kboo_util::random::split_mix;
use numpy::{PyArray1, PyArray2};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::Whole;
use crate::arrays::{Row, Rows, dense, mask, observation, observations, whole_numbers};
use crate::long_call::{interruptibly, raise};
use crate::opponents::{Chooser, PythonOpponent};
use crate::position::Position;
use crate::rules::Rules;

/// A `Player`, a function of a position, or nothing for a random opponent or none.
type Opponent<'a, 'py> = Option<&'a Bound<'py, PyAny>>;
/// The learner's seat or none to draw it, whether there is an opponent, and whether an illegal action loses.
type Play = (Option<usize>, bool, bool);
/// A slot as it is pickled: its position, seat, steps and seed, and whether it is terminated and truncated.
type Stored = (Position, usize, u32, u64, bool, bool);
type Info<'py> = Bound<'py, PyDict>;
/// What Gymnasium's vector `step` gives: observations, rewards, terminated, truncated and info.
type VectorStep<'py> = (Rows<'py, i8>, Row<'py, f32>, Row<'py, bool>, Row<'py, bool>, Info<'py>);

/// The games of an environment. Pickles name this class, so its name and its state keep their form.
#[pyclass(module = "kboo._native")]
pub struct Slots {
    envs: VecEnv,
    rules: Rules,
    play: Play,
    opening_moves: u32,
    max_steps: Option<u64>,
    reward: Reward,
    /// Samples actions without disturbing the games' own randomness.
    sampler: u64,
}

impl Slots {
    fn restore(&mut self, snapshots: &[Snapshot]) -> PyResult<()> {
        let (seat, has_opponent, illegal_loses) = self.play;
        let options = EnvOptions::default()
            .opening_moves(self.opening_moves)
            .independent_openings(true)
            .keep_truncated_mask(true)
            .illegal_loses(illegal_loses)
            .reward(self.reward)
            .inputs(self.rules.0.inputs())
            .sparse(true);
        let options = seat.map_or(options.random_seat(), |seat| options.seat(Seat::BOTH[seat % 2]));
        let options = self
            .max_steps
            .and_then(|steps| steps.try_into().ok())
            .map_or(options, |steps| options.max_steps(steps));
        self.envs = VecEnv::restore(self.rules.get(), options, snapshots).map_err(raise)?;
        if has_opponent {
            self.envs.set_opponent(Arc::new(RandomOpponent));
        }
        Ok(())
    }

    /// Does `work` against `opponent`. Python keeps that between calls, so that it can copy and collect it.
    fn facing(
        &mut self,
        py: Python,
        opponent: Opponent,
        work: impl FnOnce(&mut VecEnv) -> Result<(), Error> + Send,
    ) -> PyResult<Result<(), Error>> {
        let Some(chooser) = opponent.map(Chooser::new) else { return Ok(work(&mut self.envs)) };
        let searches = chooser.searches();
        let face = |stop: &Stop| {
            let opponent = Arc::new(PythonOpponent::new(chooser, self.rules.clone(), stop.clone()));
            self.envs.set_opponent(opponent.clone());
            let done = work(&mut self.envs);
            self.envs.set_opponent(Arc::new(RandomOpponent));
            opponent.raised().map_or(Ok(done), Err)
        };
        if searches { interruptibly(py, face)? } else { face(&Stop::default()) }
    }

    /// Steps every slot, and words a refusal as Python's users know it.
    fn step_all(
        &mut self,
        py: Python,
        actions: &[i64],
        autoreset: Autoreset,
        opponent: Opponent,
        is_vector: bool,
    ) -> PyResult<()> {
        let unsigned: Vec<usize> =
            actions.iter().map(|&action| action.try_into().unwrap_or(usize::MAX)).collect();
        self.envs.set_autoreset(autoreset);
        let (slot, refusal) = match self.facing(py, opponent, |envs| envs.step(&unsigned).map(drop))? {
            Ok(()) => return Ok(()),
            Err(Error::Ended { slot }) => {
                (slot, PyRuntimeError::new_err("no game is under way; call reset()"))
            }
            Err(Error::Slot { slot, cause }) => {
                (slot, self.position(slot).checked(actions[slot]).err().unwrap_or(raise(cause)))
            }
            Err(other) => return Err(PyRuntimeError::new_err(other.to_string())),
        };
        let placed = || PyErr::from_type(refusal.get_type(py), format!("game {slot}: {}", refusal.value(py)));
        Err(if is_vector { placed() } else { refusal })
    }

    fn legal(&self, at: usize) -> Actions {
        self.envs.legal_actions(at)
    }
}

#[pymethods]
impl Slots {
    /// A slot for each seed, which needs a reset before its first step.
    #[new]
    #[pyo3(signature = (rules, seeds, play, opening_moves, max_steps, reward = "win"))]
    fn new(
        rules: Rules,
        seeds: Vec<u64>,
        play: Play,
        opening_moves: u32,
        max_steps: Option<u64>,
        reward: &str,
    ) -> PyResult<Self> {
        let named = Reward::NAMED.iter().find(|(name, _)| *name == reward);
        let &(_, reward) =
            named.ok_or_else(|| PyValueError::new_err(format!("there is no reward `{reward}`")))?;
        let unbegun = |&seed: &u64| {
            let mut snapshot = Snapshot::new(rules.get().start(), Vec::new());
            snapshot.seeds = seed;
            snapshot.terminated = true;
            snapshot
        };
        let snapshots: Vec<Snapshot> = seeds.iter().map(unbegun).collect();
        let sampler = !seeds.first().copied().unwrap_or(0);
        let mut slots = Self {
            envs: VecEnv::new(rules.get(), 0),
            rules,
            play,
            opening_moves,
            max_steps,
            reward,
            sampler,
        };
        slots.restore(&snapshots)?;
        Ok(slots)
    }

    /// Resets the slots that are `wanted`, each with its seed and to its position, where these are given.
    fn reset(
        &mut self,
        py: Python,
        wanted: Vec<(usize, Option<u64>, Option<Position>)>,
        opponent: Opponent,
    ) -> PyResult<()> {
        wanted.iter().flat_map(|each| &each.2).try_for_each(|position| position.check_live(&self.rules))?;
        let sampler = wanted.iter().find_map(|each| each.1).map_or(self.sampler, |seed| !seed);
        let reset = |(at, seed, position): (usize, Option<u64>, Option<Position>)| {
            let reset = seed.into_iter().fold(Reset::slot(at), Reset::seed);
            position.into_iter().fold(reset, |reset, position| reset.after(position.start, position.moves))
        };
        let resets: Vec<Reset> = wanted.into_iter().map(reset).collect();
        let done = self.facing(py, opponent, |envs| envs.reset_slots(&resets).map(drop))?;
        done.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        self.sampler = sampler;
        Ok(())
    }

    /// Gymnasium's answer to a step of the only slot.
    fn step_one<'py>(
        &mut self,
        py: Python<'py>,
        action: Whole,
        opponent: Opponent,
    ) -> PyResult<(Row<'py, i8>, f32, bool, bool, Info<'py>)> {
        self.step_all(py, &[action.0], Autoreset::Disabled, opponent, false)?;
        let (observation, info) = self.observe_one(py)?;
        let batch = self.envs.batch();
        Ok((observation, batch.rewards[0], batch.terminated[0], batch.truncated[0], info))
    }

    fn observe_one<'py>(&self, py: Python<'py>) -> PyResult<(Row<'py, i8>, Info<'py>)> {
        let info = PyDict::new(py);
        info.set_item(
            intern!(py, "action_mask"),
            mask::<i8>(py, self.rules.get().action_count(), self.legal(0)),
        )?;
        info.set_item(intern!(py, "seat"), self.envs.batch().movers[0] as usize)?;
        Ok((dense(py, &self.rules.0, &self.envs.features()[0]), info))
    }

    /// Steps every slot. A slot that ends is reset in the next step, in the same one, or not at all.
    fn step<'py>(
        &mut self,
        actions: &Bound<'py, PyAny>,
        in_next_step: bool,
        in_same_step: bool,
        opponent: Opponent,
    ) -> PyResult<VectorStep<'py>> {
        let autoreset = match (in_next_step, in_same_step) {
            (true, _) => Autoreset::NextStep,
            (_, true) => Autoreset::SameStep,
            _ => Autoreset::Disabled,
        };
        self.step_all(actions.py(), &whole_numbers(actions, self.envs.slots())?, autoreset, opponent, true)?;
        self.observe(actions.py())
    }

    /// What the last step or reset gave.
    fn observe<'py>(&self, py: Python<'py>) -> PyResult<VectorStep<'py>> {
        let batch = self.envs.batch();
        let info = PyDict::new(py);
        let every = vec![true; self.envs.slots()];
        info.set_item(intern!(py, "action_mask"), PyArray2::from_array(py, &batch.masks.mapv(i8::from)))?;
        info.set_item(intern!(py, "_action_mask"), PyArray1::from_slice(py, &every))?;
        info.set_item(intern!(py, "seat"), PyArray1::from_array(py, &batch.movers.mapv(|seat| seat as i64)))?;
        info.set_item(intern!(py, "_seat"), PyArray1::from_slice(py, &every))?;
        Ok((
            observations(py, &self.rules.0, self.envs.features().iter().map(|features| &features[..])),
            PyArray1::from_array(py, &batch.rewards),
            PyArray1::from_array(py, &batch.terminated),
            PyArray1::from_array(py, &batch.truncated),
            info,
        ))
    }

    /// The slot, the last observation, the last mask and the viewer's seat of each game that the last step ended.
    fn finished<'py>(&self, py: Python<'py>) -> Vec<(usize, Row<'py, i8>, Row<'py, i8>, usize)> {
        let ends = self.envs.batch().finished.iter().map(|end| {
            let seen = observation(py, &self.rules.0, &end.state, end.viewer);
            (end.slot, seen, mask(py, self.rules.get().action_count(), end.legal), end.viewer as usize)
        });
        ends.collect()
    }

    fn masks<'py>(&self, py: Python<'py>) -> Rows<'py, bool> {
        PyArray2::from_array(py, &self.envs.batch().masks)
    }

    #[pyo3(signature = (at = 0))]
    fn legal_actions(&self, at: usize) -> Vec<usize> {
        self.legal(at).collect()
    }

    fn sample_actions<'py>(&mut self, py: Python<'py>) -> Row<'py, i64> {
        let sample = |at| {
            self.envs.legal_actions(at).pick((split_mix(&mut self.sampler) >> 32) as u32).unwrap_or(0) as i64
        };
        PyArray1::from_slice(py, &(0..self.envs.slots()).map(sample).collect::<Vec<_>>())
    }

    #[getter]
    fn has_opponent(&self) -> bool {
        self.play.1
    }

    fn position(&self, at: usize) -> Position {
        Position::of(&self.rules, &self.envs.episodes()[at])
    }

    fn __getnewargs__(&self) -> (Rules, Vec<u64>, Play, u32, Option<u64>, &'static str) {
        (self.rules.clone(), Vec::new(), self.play, self.opening_moves, self.max_steps, self.reward.name())
    }

    fn __getstate__(&self) -> (Vec<Stored>, u64) {
        let stored = |at: usize| {
            let Snapshot { seat, steps, seeds, terminated, truncated, .. } =
                self.envs.episodes()[at].snapshot();
            (self.position(at), seat as usize, steps, seeds, terminated, truncated)
        };
        ((0..self.envs.slots()).map(stored).collect(), self.sampler)
    }

    fn __setstate__(&mut self, state: (Vec<Stored>, u64)) -> PyResult<()> {
        let snapshot = |(position, seat, steps, seeds, terminated, truncated): Stored| {
            let mut snapshot = Snapshot::new(position.start, position.moves);
            snapshot.seat = Seat::BOTH[seat % 2];
            snapshot.steps = steps;
            snapshot.seeds = seeds;
            snapshot.terminated = terminated;
            snapshot.truncated = truncated;
            snapshot
        };
        self.sampler = state.1;
        self.restore(&state.0.into_iter().map(snapshot).collect::<Vec<_>>())
    }
}
