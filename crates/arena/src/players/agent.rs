//! Anything that can choose moves.

use kboo_rules::Game;
use kboo_search::{Evaluator, Limit, Search, SearchOptions};
use kboo_util::{Error, Result, Stop};

use crate::Opening;

/// Chooses the moves of one seat, in one game at a time. [`Player::new`](crate::Player::new) enters it in matches.
///
/// Only `choose` is needed. An agent that keeps something from move to move also implements the other two.
pub trait Agent: Send {
    /// The action to play in a live game, in which the agent is the mover.
    ///
    /// # Errors
    /// An error forfeits the game, and so does an illegal action.
    fn choose(&mut self, game: &Game) -> Result<usize>;

    /// Is called before each game.
    ///
    /// # Errors
    /// An error ends the whole match.
    fn new_game(&mut self, _start: &GameStart) -> Result<()> {
        Ok(())
    }

    /// Is called after every move of either seat, with the action that was played.
    ///
    /// # Errors
    /// An error ends the whole match.
    fn observe(&mut self, _action: usize) -> Result<()> {
        Ok(())
    }
}

/// What an [`Agent`] is told before a game.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GameStart<'a> {
    /// The game as the agents take it over.
    pub game: &'a Game,
    /// The position and the moves that led there.
    pub opening: &'a Opening,
    /// An agent that draws all its randomness from this seed makes matches repeatable.
    pub seed: u64,
    /// Once this is requested the game no longer counts, and an agent should answer at once.
    pub stop: &'a Stop,
}

impl<'a> GameStart<'a> {
    /// The start of a game that you run yourself. `game` must be what the `opening` leads to.
    pub fn new(game: &'a Game, opening: &'a Opening, seed: u64, stop: &'a Stop) -> Self {
        Self { game, opening, seed, stop }
    }
}

/// The agent that plays the best move of a tree search over an [`Evaluator`], and keeps its tree.
#[derive(Clone, Debug)]
pub struct SearchAgent<E> {
    evaluator: E,
    options: SearchOptions,
    limit: Limit,
    search: Option<Search>,
}

impl<E: Evaluator> SearchAgent<E> {
    /// An agent that searches until `limit` for each move.
    pub fn new(evaluator: E, options: SearchOptions, limit: Limit) -> Self {
        Self { evaluator, options, limit, search: None }
    }
}

impl<E: Evaluator + Send> Agent for SearchAgent<E> {
    fn new_game(&mut self, start: &GameStart) -> Result<()> {
        self.evaluator.rules().map(|own| own.check_same(start.game.rules(), "the evaluator")).transpose()?;
        self.limit = self.limit.clone().flag(start.stop.flag());
        self.search = None;
        Ok(())
    }

    fn observe(&mut self, action: usize) -> Result<()> {
        Ok(self.search.iter_mut().try_for_each(|search| search.advance(action))?)
    }

    fn choose(&mut self, game: &Game) -> Result<usize> {
        // A caller who does not report every move gets a new tree.
        let kept = self.search.take().filter(|search| search.game().state() == game.state());
        let search = self.search.insert(kept.unwrap_or_else(|| Search::new(game, self.options)));
        let analysis = search.try_run(&mut self.evaluator, &self.limit)?;
        Ok(analysis.ok_or_else(|| Error::Input("the game is over".to_owned()))?.best().action)
    }
}
