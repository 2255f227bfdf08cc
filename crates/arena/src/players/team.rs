//! One player's agents at several boards, which lets a batched evaluator serve all of them in one call.

use kboo_rules::Game;
use kboo_search::{BatchEvaluator, BatchItem, Limit, Puct, Search, SearchOptions, decide_batch};
use kboo_util::random::{Generator, derive};
use kboo_util::{Error, Result, Stop};
use rand::RngExt;

use crate::{Agent, GameStart};

/// What a match asks of a player on one thread. Boards are numbered from 0, and first used in that order.
pub trait Team: Send {
    /// Is called before each game at a board.
    fn new_game(&mut self, board: usize, start: &GameStart) -> Result<()>;

    /// Is told every move of either seat.
    fn observe(&mut self, board: usize, action: usize) -> Result<()>;

    /// An action for each of these boards, which come in rising order. An inner error forfeits that game.
    fn choose(&mut self, boards: &[(usize, &Game)]) -> Result<Vec<Result<usize>>>;
}

/// An agent for each board.
pub(crate) struct Agents<F> {
    seat: F,
    agents: Vec<Box<dyn Agent>>,
}

impl<F> Agents<F> {
    pub fn new(seat: F) -> Self {
        Self { seat, agents: Vec::new() }
    }
}

impl<F: Fn(&Game) -> Result<Box<dyn Agent>> + Send> Team for Agents<F> {
    fn new_game(&mut self, board: usize, start: &GameStart) -> Result<()> {
        if board == self.agents.len() {
            self.agents.push((self.seat)(start.game)?);
        }
        self.agents[board].new_game(start)
    }

    fn observe(&mut self, board: usize, action: usize) -> Result<()> {
        self.agents[board].observe(action)
    }

    fn choose(&mut self, boards: &[(usize, &Game)]) -> Result<Vec<Result<usize>>> {
        Ok(boards.iter().map(|&(board, game)| self.agents[board].choose(game)).collect())
    }
}

/// A tree search for each board, over one batched evaluator.
pub(crate) struct Searches<E> {
    evaluator: E,
    simulations: u64,
    options: SearchOptions,
    searches: Vec<Search>,
    stop: Stop,
}

impl<E> Searches<E> {
    pub fn new(evaluator: E, simulations: u64, options: SearchOptions) -> Self {
        Self { evaluator, simulations, options, searches: Vec::new(), stop: Stop::default() }
    }
}

impl<E: BatchEvaluator<Error: Into<Error>> + Send> Team for Searches<E> {
    fn new_game(&mut self, board: usize, start: &GameStart) -> Result<()> {
        self.evaluator.rules().map(|own| own.check_same(start.game.rules(), "the evaluator")).transpose()?;
        self.stop = start.stop.clone();
        match self.searches.get_mut(board) {
            Some(search) => search.restart(start.game),
            None => self.searches.push(Search::new(start.game, self.options)),
        }
        Ok(())
    }

    fn observe(&mut self, board: usize, action: usize) -> Result<()> {
        Ok(self.searches[board].advance(action)?)
    }

    fn choose(&mut self, boards: &[(usize, &Game)]) -> Result<Vec<Result<usize>>> {
        let is_asked = |board: usize| boards.iter().any(|asked| asked.0 == board);
        let searches = self.searches.iter_mut().enumerate().filter(|(board, _)| is_asked(*board));
        // A search that neither explores nor has noise draws nothing from its generator.
        let mut policies = vec![(Puct::new(self.simulations), derive(0, "unused", &[])); boards.len()];
        let items = searches
            .zip(&mut policies)
            .map(|((_, search), (policy, rng))| BatchItem::new(search, policy, false, rng));
        let limit = Limit::default().flag(self.stop.flag());
        let found = decide_batch(items.collect(), &mut self.evaluator, &limit).map_err(Into::into)?;
        Ok(found.into_iter().map(|targets| Ok(targets.expect("the game is live").action)).collect())
    }
}

/// Two teams that follow the same games. Chance decides which of them makes each move.
pub(crate) struct Mixture {
    teams: [Box<dyn Team>; 2],
    /// The chance that it is the second.
    share: f64,
    /// A generator for each board.
    generators: Vec<Generator>,
}

impl Mixture {
    pub fn new(teams: [Box<dyn Team>; 2], share: f64) -> Self {
        Self { teams, share, generators: Vec::new() }
    }
}

impl Team for Mixture {
    fn new_game(&mut self, board: usize, start: &GameStart) -> Result<()> {
        let rng = derive(start.seed, "mixture", &[]);
        match self.generators.get_mut(board) {
            Some(old) => *old = rng,
            None => self.generators.push(rng),
        }
        self.teams.iter_mut().try_for_each(|team| team.new_game(board, start))
    }

    fn observe(&mut self, board: usize, action: usize) -> Result<()> {
        self.teams.iter_mut().try_for_each(|team| team.observe(board, action))
    }

    fn choose(&mut self, boards: &[(usize, &Game)]) -> Result<Vec<Result<usize>>> {
        let (seconds, firsts): (Vec<_>, Vec<_>) =
            boards.iter().copied().partition(|&(board, _)| self.generators[board].random_bool(self.share));
        let mut actions = Vec::new();
        for (team, boards) in self.teams.iter_mut().zip([firsts, seconds]) {
            actions.extend(boards.iter().map(|&(board, _)| board).zip(team.choose(&boards)?));
        }
        actions.sort_by_key(|&(board, _)| board);
        Ok(actions.into_iter().map(|(_, action)| action).collect())
    }
}
