//! The players of the command line, and matches.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use kboo_arena::{
    BuiltinAgent, MatchGame, Opening, PlayerSpec, Summary, openings_until, read_openings as read_file,
};
use kboo_rules::{Game, Seat};
use kboo_util::random::derive_seed;
use kboo_util::{Result, Stop, in_order};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::arguments::{Whole, warn};
use crate::long_call::{interruptibly, on_threads, raise};
use crate::position::Position;
use crate::rules::{Rules, from_json};

/// A player that keeps nothing from move to move, so that one can serve many games, and a copy plays the same.
#[pyclass(frozen, module = "kboo._native")]
pub struct Player {
    pub player: PlayerSpec,
    rules: Rules,
    /// The agents that are not thinking. A thread that finds none seats another.
    idle: Mutex<Vec<BuiltinAgent>>,
}

impl Player {
    fn seat(player: PlayerSpec, rules: Rules) -> PyResult<Self> {
        let agent = BuiltinAgent::new(&player, &Game::new(rules.get()), 0).map_err(raise)?;
        Ok(Self { player, rules, idle: vec![agent].into() })
    }

    /// Its action in a live position.
    pub fn choose(&self, position: &Position, seed: u64, stop: &Stop) -> Result<usize> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let agent = idle().pop();
        let mut agent = agent.map_or_else(|| BuiltinAgent::new(&self.player, &position.game, 0), Ok)?;
        if self.player.follows_moves() {
            agent.restart(&Game::from_position(self.rules.get(), position.start), seed);
            for &hole in &position.moves {
                let action = agent.game().action_of(hole).expect("the moves are legal");
                agent.advance(action)?;
            }
        } else {
            agent.restart(&position.game, seed);
        }
        let found = agent.think_with(|own| own.flag(stop.flag()));
        idle().push(agent);
        Ok(found?.expect("the game is live").best().action)
    }
}

#[pymethods]
impl Player {
    #[new]
    fn new(py: Python, text: &str, game: Rules) -> PyResult<Self> {
        let player = PlayerSpec::parse(text).map_err(raise)?.for_rules(game.get());
        if player.lacks_network() {
            let notice = format!("no network ships for {}, so `{text}` plays as `{player}`", game.get());
            warn(py, &notice)?;
        }
        Self::seat(player, game)
    }

    /// The rules of the checkpoint that a player's text names, if it names one.
    #[staticmethod]
    fn rules_of(text: &str) -> PyResult<Option<Rules>> {
        Ok(PlayerSpec::parse(text).map_err(raise)?.rules().map(Rules::of))
    }

    /// What really plays, which for `champion` and the levels depends on the game.
    #[getter]
    fn name(&self) -> String {
        self.player.to_string()
    }

    /// Its checkpoint is not read again: it may have changed.
    fn __deepcopy__(&self, _memo: &Bound<PyAny>) -> PyResult<Self> {
        Self::seat(self.player.clone(), self.rules.clone())
    }

    /// Its action in each position.
    fn actions(
        &self,
        py: Python,
        positions: Vec<Position>,
        seed: u64,
        threads: Option<Whole>,
    ) -> PyResult<Vec<usize>> {
        positions.iter().try_for_each(|position| position.check_live(&self.rules))?;
        on_threads(py, threads, |stop| {
            let choose = |(): &mut (), at: usize| {
                self.choose(&positions[at], derive_seed(seed, "player", &[at as u64]), stop).map(Some)
            };
            in_order(0..positions.len(), || Ok(()), choose)
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String, Rules)) {
        (py.get_type::<Self>(), (self.player.to_string(), self.rules.clone()))
    }
}

/// The positions from which `kboo match` with this seed plays its pairs of games.
#[pyfunction]
pub fn openings(py: Python, game: Rules, count: usize, seed: u64) -> PyResult<Vec<Position>> {
    let position =
        |opening: Opening| Position::at(&game, opening.start).play(&kboo_rules::letters(&opening.moves));
    interruptibly(py, |stop| {
        let openings = openings_until(game.get(), count, seed, stop);
        openings.into_iter().take_while(|_| !stop.is_requested()).map(position).collect()
    })?
}

/// The positions of a file such as `kboo match --openings` takes.
#[pyfunction]
pub fn read_openings(game: Rules, path: PathBuf) -> PyResult<Vec<Position>> {
    Ok(read_file(game.get(), &path)
        .map_err(raise)?
        .iter()
        .map(|opening| Position::at(&game, opening.start))
        .collect())
}

/// The summary of a match's last positions. The first player was South in every other one, from the first.
#[pyfunction]
pub fn summarise<'py>(py: Python<'py>, ends: Vec<Position>) -> PyResult<Bound<'py, PyAny>> {
    let game = |(end, first_seat): (Position, Seat)| {
        let score = end.game.score().ok_or_else(|| PyValueError::new_err("a game is not over"))?;
        Ok(MatchGame::new(first_seat, end.start, end.moves, score))
    };
    let games: Vec<_> =
        ends.into_iter().zip(Seat::BOTH.into_iter().cycle()).map(game).collect::<PyResult<_>>()?;
    from_json(py, &Summary::of(&games))
}
