//! Python's players as those of the arena.

use std::path::PathBuf;
use std::sync::Arc;

use kboo_arena::{Agent, GameStart, Player, PlayerSpec};
use kboo_rules::Game;
use kboo_search::MAX_NODES;
use kboo_util::Result;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arguments::Whole;
use crate::evaluator::PyEvaluator;
use crate::long_call::{Caller, raise};
use crate::network::Network;
use crate::position::Position;
use crate::rules::Rules;

/// A name and a player. That is a native `Player`, or a function of a position, or with a number of simulations
/// what a search asks. Last come the rules whose observation a function reads.
#[derive(FromPyObject)]
pub struct Entrant<'py>(String, Bound<'py, PyAny>, Option<Whole>, Rules);

impl Entrant<'_> {
    pub fn players(entrants: &[Self], caller: &Caller) -> PyResult<Vec<Player>> {
        entrants.iter().map(|entrant| entrant.player(caller)).collect()
    }

    fn spec(&self) -> Option<&PlayerSpec> {
        Some(&self.1.cast::<crate::players::Player>().ok()?.get().spec)
    }

    /// Whether it searches with a Python function.
    pub fn is_batched(&self) -> bool {
        self.2.is_some() && !self.1.is_instance_of::<Network>()
    }

    /// The file or folder that its network was read from.
    pub fn path(&self) -> Option<PathBuf> {
        let of_network = || self.1.cast::<Network>().ok()?.get().path.clone();
        self.spec().and_then(PlayerSpec::path).map(PathBuf::from).or_else(of_network)
    }

    pub fn player(&self, caller: &Caller) -> PyResult<Player> {
        let Self(name, player, nodes, rules) = self;
        if let Ok(named) = player.cast::<crate::players::Player>() {
            return Ok(named.get().player.clone().into());
        }
        let Some(nodes) = nodes.map(|nodes| nodes.within("nodes", 0, MAX_NODES)).transpose()? else {
            let (function, position) =
                (player.clone().unbind().into(), Position::at(rules, rules.get().start()));
            return Ok(Player::new(
                name,
                FunctionAgent { name: name.clone(), function, position, caller: caller.clone() },
            ));
        };
        let Ok(network) = player.cast::<Network>().map(Bound::get) else {
            return Ok(Player::batched(name, PyEvaluator::new(player, rules, caller)?, nodes));
        };
        network.rules.get().check_same(rules.get(), "the network").map_err(raise)?;
        Ok(Player::network(name, network.network.clone(), nodes))
    }
}

/// Follows a game, so that a function can be shown its position with the moves that led to it.
#[derive(Clone)]
struct FunctionAgent {
    name: String,
    function: Arc<Py<PyAny>>,
    position: Position,
    caller: Caller,
}

impl Agent for FunctionAgent {
    fn new_game(&mut self, start: &GameStart) -> Result<()> {
        self.position.game.clone_from(start.game);
        self.position.start = start.opening.start;
        self.position.moves.clone_from(&start.opening.moves);
        Ok(())
    }

    fn observe(&mut self, action: usize) -> Result<()> {
        self.position.advance(action);
        Ok(())
    }

    fn choose(&mut self, _game: &Game) -> Result<usize> {
        let Self { name, function, position, .. } = self.clone();
        self.caller.run(move |py| {
            let blame =
                |cause: PyErr| PyValueError::new_err(format!("the move of `{name}`: {}", cause.value(py)));
            let answer = function.bind(py).call1((position.clone(),))?;
            answer.extract().and_then(|Whole(action)| position.checked(action)).map_err(blame)
        })
    }
}
