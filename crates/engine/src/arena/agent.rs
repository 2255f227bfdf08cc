//! A player at the board: it follows one game and thinks when asked.

use kboo_rules::{Game, State};
use rand::seq::SliceRandom;

use super::Player;
use super::player::Kind;
use crate::net::NetworkEvaluator;
use crate::random::{Generator, derive};
use crate::search::{
    AlphaBeta, Analysis, Limit, MAX_DEPTH, MoveAnalysis, Rollouts, Search, caught_lead, margin_value,
};
use crate::{Error, Result};

#[derive(Debug)]
enum Mind {
    Random,
    Greedy,
    AlphaBeta(AlphaBeta),
    Rollouts(Rollouts),
    Network(Box<NetworkEvaluator>),
}

/// One thread's instance of a [`Player`].
#[derive(Debug)]
pub struct Agent {
    player: Player,
    mind: Mind,
    /// Follows the game for every kind of mind; only those with an evaluator grow a tree in it.
    search: Search,
    rng: Generator,
}

impl Agent {
    /// Seats a player at `game`. A person cannot be seated, nor a network for other rules.
    pub fn new(player: &Player, game: &Game, seed: u64) -> Result<Self> {
        player.check_rules(game.rules())?;
        let mind = match &player.kind {
            Kind::Human => return Err(Error::Input("`human` can play only in `kboo play`".to_owned())),
            Kind::Random => Mind::Random,
            Kind::Greedy => Mind::Greedy,
            Kind::AlphaBeta => Mind::AlphaBeta(AlphaBeta::default()),
            Kind::Rollouts => Mind::Rollouts(Rollouts::new(game.rules(), seed)),
            Kind::Network(network) => Mind::Network(Box::new(network.evaluator())),
        };
        Ok(Self {
            player: player.clone(),
            mind,
            search: Search::new(game, player.options),
            rng: derive(seed, "agent", &[]),
        })
    }

    /// Starts afresh at another game of the same rules, as a new agent with this seed would.
    pub fn restart(&mut self, game: &Game, seed: u64) {
        self.search.restart(game);
        self.rng = derive(seed, "agent", &[]);
        match &mut self.mind {
            Mind::AlphaBeta(search) => search.clear(),
            Mind::Rollouts(rollouts) => *rollouts = Rollouts::new(game.rules(), seed),
            _ => {}
        }
    }

    /// The game as far as it has followed it.
    pub fn game(&self) -> &Game {
        self.search.game()
    }

    /// Follows a move by either player.
    pub fn advance(&mut self, action: usize) -> Result<()> {
        Ok(self.search.advance(action)?)
    }

    /// Thinks as long as its settings say. Gives `None` if the game is over.
    pub fn think(&mut self) -> Option<Analysis> {
        self.think_with(|own| own)
    }

    /// Thinks under its own limit as `adjust` changes it.
    pub fn think_with(&mut self, adjust: impl FnOnce(Limit) -> Limit) -> Option<Analysis> {
        self.analyse(&adjust(self.player.limit()), self.player.own_depth())
    }

    /// Thinks under `limit` in place of its own, though no deeper than a `depth` that it was given.
    pub fn think_until(&mut self, limit: &Limit) -> Option<Analysis> {
        self.analyse(limit, self.player.depth.unwrap_or(MAX_DEPTH))
    }

    fn analyse(&mut self, limit: &Limit, depth: u8) -> Option<Analysis> {
        match &mut self.mind {
            Mind::Random => self.one_move_ahead(|_, _| 0.0),
            Mind::Greedy => self.one_move_ahead(|game, next| {
                margin_value(game.rules(), caught_lead(game.rules(), next, game.mover()) as f32)
            }),
            Mind::AlphaBeta(search) => search.run(self.search.game(), depth, limit, &mut self.rng),
            Mind::Rollouts(rollouts) => self.search.run(rollouts, limit),
            Mind::Network(evaluator) => self.search.run(&mut **evaluator, limit),
        }
    }

    /// Ranks the moves by the `value` of the state that each leads to, equal ones at random.
    fn one_move_ahead(&mut self, value: impl Fn(&Game, &State) -> f32) -> Option<Analysis> {
        let game = self.search.game();
        let (rules, state) = (game.rules(), game.state());
        let describe = |action| MoveAnalysis {
            hole: rules.hole_of(state.mover(), action).expect("a legal action has a hole"),
            action,
            visits: 1,
            prior: (state.legal().len() as f32).recip(),
            value: value(game, &rules.after_unchecked(state, action, |position| game.has_seen(position))),
            proven: false,
        };
        let mut moves: Vec<MoveAnalysis> = state.legal().map(describe).collect();
        moves.shuffle(&mut self.rng);
        moves.sort_by(|a, b| b.value.total_cmp(&a.value));
        Some(Analysis { line: vec![moves.first()?.hole], nodes: moves.len() as u64, moves })
    }
}
