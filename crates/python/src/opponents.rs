//! Python's players and functions as the opponents of an environment.

use std::sync::{Mutex, PoisonError};

use kboo_env::{Episode, Opponent};
use kboo_util::Stop;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;

use crate::long_call::raise;
use crate::players::Player;
use crate::position::Position;
use crate::rules::Rules;

/// A `Player`, or a function from a position to an action, for the length of one call.
pub struct PythonOpponent {
    chooser: Chooser,
    rules: Rules,
    stop: Stop,
    /// The exception behind the last failure, which the environment knows only as text.
    raised: Mutex<Option<PyErr>>,
}

pub enum Chooser {
    Player(Py<Player>),
    Function(Py<PyAny>),
}

impl Chooser {
    pub fn new(opponent: &Bound<PyAny>) -> Self {
        match opponent.cast::<Player>() {
            Ok(player) => Self::Player(player.clone().unbind()),
            Err(_) => Self::Function(opponent.clone().unbind()),
        }
    }

    /// Whether it may think for so long that other Python threads should run meanwhile.
    pub fn searches(&self) -> bool {
        matches!(self, Self::Player(player) if player.get().player.searches())
    }
}

impl PythonOpponent {
    pub fn new(chooser: Chooser, rules: Rules, stop: Stop) -> Self {
        Self { chooser, rules, stop, raised: Mutex::default() }
    }

    /// The exception behind its failure, if it has failed.
    pub fn raised(&self) -> Option<PyErr> {
        self.raised.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    fn keep(&self, exception: PyErr) -> String {
        *self.raised.lock().unwrap_or_else(PoisonError::into_inner) = Some(exception);
        "the opponent raised an exception".to_owned()
    }

    fn ask(&self, position: Position, seed: u64) -> PyResult<usize> {
        match &self.chooser {
            Chooser::Player(player) => match player.get().choose(&position, seed, &self.stop) {
                _ if self.stop.is_requested() => Err(PyRuntimeError::new_err("stopped")),
                action => action.map_err(raise),
            },
            Chooser::Function(function) => Python::attach(|py| {
                let answer = function
                    .bind(py)
                    .call1((position.clone(),))
                    .map_err(|cause| explain_borrow(py, cause))?;
                let blame =
                    |cause: PyErr| PyValueError::new_err(format!("the opponent's move: {}", cause.value(py)));
                answer.extract().and_then(|action| position.checked(action)).map_err(blame)
            }),
        }
    }
}

impl Opponent for PythonOpponent {
    fn choose(&self, episode: &Episode, seed: u64) -> Result<usize, String> {
        self.ask(Position::of(&self.rules, episode), seed).map_err(|exception| self.keep(exception))
    }

    /// A `Searcher` and a `Network` have a method that answers for all games at once.
    fn choose_all(&self, episodes: &[(&Episode, u64)]) -> Result<Vec<usize>, String> {
        let at_once = |function: &Py<PyAny>| {
            Python::attach(|py| {
                let choose_all = function.getattr(py, intern!(py, "_choose_all")).ok()?;
                let positions =
                    Vec::from_iter(episodes.iter().map(|(episode, _)| Position::of(&self.rules, episode)));
                let actions = choose_all.call1(py, (positions,)).and_then(|actions| actions.extract(py));
                Some(actions.map_err(|cause| self.keep(explain_borrow(py, cause))))
            })
        };
        let answers = if let Chooser::Function(function) = &self.chooser { at_once(function) } else { None };
        answers
            .unwrap_or_else(|| episodes.iter().map(|&(episode, seed)| self.choose(episode, seed)).collect())
    }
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
