//! The players of the command line, and openings.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use kboo_arena::PlayerSpec;
use kboo_arena::{
    Builtin, BuiltinAgent, Opening, balanced_openings, even_openings, openings_until,
    read_openings as read_file, shuffle_openings,
};
use kboo_rules::Game;
use kboo_util::{Result, Stop};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::arguments::{Whole, warn};
use crate::contests::as_openings;
use crate::long_call::{on_threads, raise};
use crate::position::Position;
use crate::rules::Rules;

/// A player that keeps nothing from move to move, so that one can serve many games, and a copy plays the same.
#[pyclass(frozen, module = "kboo._native")]
pub struct Player {
    pub spec: PlayerSpec,
    pub player: Builtin,
    rules: Rules,
    /// The agents that are not thinking. A thread that finds none seats another.
    idle: Mutex<Vec<BuiltinAgent>>,
}

impl Player {
    fn seat(spec: PlayerSpec, player: Builtin, rules: Rules) -> PyResult<Self> {
        let agent = BuiltinAgent::new(&player, &Game::new(rules.get()), 0).map_err(raise)?;
        Ok(Self { spec, player, rules, idle: vec![agent].into() })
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
        let spec = PlayerSpec::parse(text).map_err(raise)?;
        let player = spec.resolve(game.get()).map_err(raise)?;
        spec.replacement(&player, game.get()).iter().try_for_each(|notice| warn(py, notice))?;
        Self::seat(spec, player, game)
    }

    /// The rules of the checkpoint that a player's text names, if it names one. With `if_needed`, it must also be
    /// unable to play others.
    #[staticmethod]
    fn rules_of(text: &str, if_needed: bool) -> PyResult<Option<Rules>> {
        let find = if if_needed { PlayerSpec::needed_rules } else { PlayerSpec::rules_of };
        let rules = PlayerSpec::parse(text).and_then(|player| find(&[player]));
        Ok(rules.map_err(raise)?.as_ref().map(Rules::of))
    }

    /// What really plays, which for `champion` and the levels depends on the game.
    #[getter]
    fn name(&self) -> String {
        self.player.to_string()
    }

    /// Its checkpoint is not read again: it may have changed.
    fn __deepcopy__(&self, _memo: &Bound<PyAny>) -> PyResult<Self> {
        Self::seat(self.spec.clone(), self.player.clone(), self.rules.clone())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String, Rules)) {
        (py.get_type::<Self>(), (self.player.to_string(), self.rules.clone()))
    }
}

/// The positions from which `kboo match` with this seed plays so many pairs of games: some of those `given`, or else
/// random ones.
#[pyfunction]
pub fn openings(
    py: Python,
    game: Rules,
    mut given: Option<Vec<Position>>,
    count: usize,
    balanced: bool,
    seed: u64,
    threads: Option<Whole>,
) -> PyResult<Vec<Position>> {
    given.iter_mut().filter(|book| book.len() > count).for_each(|book| shuffle_openings(book, seed));
    if let Some(book) = given.take_if(|_| !balanced) {
        return Ok(book);
    }
    on_threads(py, threads, |stop| {
        let openings = match given.map(as_openings) {
            Some(given) => even_openings(game.get(), given.into_iter(), count, stop, |_| ())?,
            None if balanced => balanced_openings(game.get(), count, seed, stop, |_| ())?,
            None => openings_until(game.get(), count, seed, stop),
        };
        Ok(openings
            .into_iter()
            .take_while(|_| !stop.is_requested())
            .map(|opening| position_after(&game, opening))
            .collect())
    })?
}

/// The positions of a file such as `kboo match --openings` takes.
#[pyfunction]
pub fn read_openings(game: Rules, path: PathBuf) -> PyResult<Vec<Position>> {
    read_file(game.get(), &path)
        .map_err(raise)?
        .into_iter()
        .map(|opening| position_after(&game, opening))
        .collect()
}

fn position_after(rules: &Rules, opening: Opening) -> PyResult<Position> {
    Position::at(rules, opening.start).play(&kboo_rules::letters(&opening.moves))
}
