//! A player at the board: it follows one game and thinks when asked.

use kboo_rules::{Game, Hole, Player as Seat, State};
use rand::seq::SliceRandom;

use super::Player;
use super::adapt::{Adapter, playout_moves};
use super::outside::Outside;
use super::player::Kind;
use crate::net::NetworkEvaluator;
use crate::random::{Generator, derive};
use crate::search::{
    AlphaBeta, Analysis, Limit, MAX_DEPTH, MoveAnalysis, Rollouts, Search, caught_lead, margin_value,
    sample_action, score_value,
};
use crate::{Error, Result};

#[derive(Debug)]
enum Mind {
    Random,
    Greedy,
    AlphaBeta(AlphaBeta),
    /// An evaluator for each thread.
    Rollouts(Vec<Rollouts>),
    Network(Vec<NetworkEvaluator>),
    Outside(Outside),
}

/// An instance of a [`Player`].
#[derive(Debug)]
pub struct Agent {
    player: Player,
    mind: Mind,
    /// Follows the game for every kind of mind; only those with an evaluator grow a tree in it.
    search: Search,
    adapter: Option<Box<Adapter>>,
    rng: Generator,
}

impl Agent {
    /// Seats a player at `game`. A person cannot be seated, nor a network for other rules.
    pub fn new(player: &Player, game: &Game, seed: u64) -> Result<Self> {
        Self::with_threads(player, game, seed, 1)
    }

    /// Seats a player whose long tree searches run on this many threads, at least one.
    pub fn with_threads(player: &Player, game: &Game, seed: u64, threads: usize) -> Result<Self> {
        player.check_rules(game.rules())?;
        let mind = match &player.kind {
            Kind::Human => return Err(Error::Input("`human` can play only in `kboo play`".to_owned())),
            Kind::Champion => return Err(Error::Failed("`champion` was given no network".to_owned())),
            Kind::Random => Mind::Random,
            Kind::Greedy => Mind::Greedy,
            Kind::AlphaBeta => Mind::AlphaBeta(AlphaBeta::new(player.tables.clone())),
            Kind::Rollouts => Mind::Rollouts(rollouts(game, seed, threads)),
            Kind::Network(network) => Mind::Network((0..threads).map(|_| network.evaluator()).collect()),
            Kind::Outside(program) => Mind::Outside(
                Outside::new(program, game)
                    .map_err(|cause| Error::Input(format!("player `{player}`: {cause}")))?,
            ),
        };
        Ok(Self {
            player: player.clone(),
            mind,
            search: Search::new(game, player.search_options()).with_tables(player.tables.clone()),
            adapter: player
                .adapts
                .then(|| Adapter::new(&player.levels(), player.tables.clone(), game).into()),
            rng: derive(seed, "agent", &[]),
        })
    }

    /// Starts afresh at another game of the same rules, as a new agent with this seed would.
    pub fn restart(&mut self, game: &Game, seed: u64) {
        self.search.restart(game);
        self.rng = derive(seed, "agent", &[]);
        self.adapter.iter_mut().for_each(|adapter| adapter.restart(game));
        match &mut self.mind {
            Mind::AlphaBeta(search) => search.clear(),
            Mind::Rollouts(evaluators) => *evaluators = rollouts(game, seed, evaluators.len()),
            Mind::Outside(engine) => engine.restart(game),
            _ => {}
        }
    }

    /// Takes the moves so far for nobody's choice, so that they say nothing of the opponent.
    pub fn end_opening(&mut self) {
        self.adapter.iter_mut().for_each(|adapter| adapter.restart(self.search.game()));
    }

    /// The game as far as it has followed it.
    pub fn game(&self) -> &Game {
        self.search.game()
    }

    /// Follows a move by either player.
    pub fn advance(&mut self, action: usize) -> Result<()> {
        let hole = self.game().rules().hole_of(self.game().mover(), action);
        self.search.advance(action)?;
        self.adapter.iter_mut().for_each(|adapter| adapter.advance(action));
        if let (Mind::Outside(engine), Some(hole)) = (&mut self.mind, hole) {
            engine.advance(hole);
        }
        Ok(())
    }

    /// Thinks as long as its settings say. Gives `None` if the game is over.
    /// Only an outside engine can fail, and so forfeits.
    pub fn think(&mut self) -> Result<Option<Analysis>> {
        self.think_with(|own| own)
    }

    /// Thinks under its own limit as `adjust` changes it.
    pub fn think_with(&mut self, adjust: impl FnOnce(Limit) -> Limit) -> Result<Option<Analysis>> {
        self.decide(&adjust(self.player.limit()), self.player.own_depth())
    }

    /// Thinks under `limit` in place of its own, though no deeper than a `depth` that it was given.
    pub fn think_until(&mut self, limit: &Limit) -> Result<Option<Analysis>> {
        self.decide(limit, self.player.depth.unwrap_or(MAX_DEPTH))
    }

    /// Starts afresh at `game`, which may be over. Gives its value for `seat`, and the play it expects.
    pub fn judge(&mut self, game: &Game, seat: Seat) -> Result<(f32, Vec<Hole>)> {
        self.restart(game, 0);
        let sign = if game.mover() == seat { 1.0 } else { -1.0 };
        Ok(match self.think()? {
            Some(analysis) => (sign * analysis.best().value, analysis.line),
            None => (score_value(game.rules(), game.score().expect("the game is over"), seat), Vec::new()),
        })
    }

    /// Analyses, and puts first the move that its skill draws or that suits the opponent.
    fn decide(&mut self, limit: &Limit, depth: u8) -> Result<Option<Analysis>> {
        let (budget, (nodes, time)) = (limit.start(), limit.bounds());
        let own = match (self.player.skill, time) {
            (Some(skill), _) => {
                self.search.restart(&self.game().clone());
                limit.clone().nodes(skill.nodes(self.player.default_nodes()).min(budget.nodes()))
            }
            (None, Some(time)) if self.adapter.is_some() => limit.clone().time(time / 2),
            _ => limit.clone(),
        };
        let Some(analysis) = self.analyse(&own, depth)? else { return Ok(None) };
        let (game, rng) = (self.search.game(), &mut self.rng);
        let action = match (self.player.skill, &mut self.adapter) {
            (Some(skill), _) => sample_action(&skill.chances(game, &analysis), 1.0, rng),
            (None, Some(adapter)) => {
                let moves = nodes.map_or(u64::MAX, playout_moves);
                adapter.choose(game, &analysis, &budget.with_nodes(moves), rng)
            }
            _ => analysis.best().action,
        };
        Ok(Some(analysis.preferring(action)))
    }

    fn analyse(&mut self, limit: &Limit, depth: u8) -> Result<Option<Analysis>> {
        let exact = self.player.tables.as_ref().and_then(|tables| tables.analyse(self.game()));
        if exact.is_some() || self.game().is_over() {
            return Ok(exact);
        }
        Ok(match &mut self.mind {
            Mind::Random => self.one_move_ahead(|_, _| 0.0),
            Mind::Greedy => self.one_move_ahead(|game, next| {
                margin_value(game.rules(), caught_lead(game.rules(), next, game.mover()) as f32)
            }),
            Mind::AlphaBeta(search) => search.run(self.search.game(), depth, limit, &mut self.rng),
            Mind::Rollouts(evaluators) => self.search.run_on_threads(evaluators, limit),
            Mind::Network(evaluators) => self.search.run_on_threads(evaluators, limit),
            Mind::Outside(engine) => {
                let forfeit = |cause| Error::Failed(format!("`{}` forfeits: {cause}", self.player));
                Some(engine.think(self.search.game(), limit).map_err(forfeit)?)
            }
        })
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
            value: value(game, &game.state_after(action)),
            proven: false,
        };
        let mut moves: Vec<MoveAnalysis> = state.legal().map(describe).collect();
        moves.shuffle(&mut self.rng);
        moves.sort_by(|a, b| b.value.total_cmp(&a.value));
        Some(Analysis { line: vec![moves.first()?.hole], nodes: moves.len() as u64, moves })
    }
}

fn rollouts(game: &Game, seed: u64, threads: usize) -> Vec<Rollouts> {
    (0..threads as u64).map(|thread| Rollouts::new(game.rules(), seed.wrapping_add(thread))).collect()
}
