//! A built-in player at the board: it follows one game and thinks when asked.

use std::sync::Arc;

use kboo_rules::{Absolute, Game, Hole, Relative, Seat, State};
use kboo_search::{
    AlphaBeta, Analysis, Budget, Limit, MAX_DEPTH, MoveAnalysis, Oracle, Search, bounds, sample_action,
};
use kboo_solve::SmallTables;
use kboo_util::random::{Generator, derive};
use kboo_util::{Error, Result, Stop};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::levels::LEVELS;
use crate::levels::adapt::{Adapter, playout_moves};
use crate::levels::skill::Skill;
use crate::players::builtin::Kind;
use crate::players::evaluators::Evaluators;
use crate::players::outside::Outside;
use crate::uci::margin;
use crate::{Agent, Builtin, GameStart};

/// How a built-in player finds its move.
#[derive(Debug)]
enum Method {
    Random,
    Greedy,
    AlphaBeta(AlphaBeta),
    Tree(Evaluators),
    Outside(Outside),
}

/// An instance of a [`Builtin`]. Besides choosing moves as any [`Agent`] does, it can give its whole analysis.
#[derive(Debug)]
pub struct BuiltinAgent {
    player: Builtin,
    method: Method,
    /// Follows the game for every method; only those with an evaluator grow a tree in it.
    search: Search,
    /// The last search, if a level made it in this player's place.
    search_of_level: Option<Box<Search>>,
    small_tables: Option<Arc<SmallTables>>,
    adapter: Option<Box<Adapter>>,
    rng: Generator,
    /// Cuts short the thinking of [`Agent::choose`].
    stop: Stop,
}

impl BuiltinAgent {
    /// Seats a player at `game`. A person cannot be seated, nor a network for other rules.
    pub fn new(player: &Builtin, game: &Game, seed: u64) -> Result<Self> {
        Self::with_threads(player, game, seed, 1)
    }

    /// Seats a player whose long tree searches run on this many threads, at least one.
    pub fn with_threads(player: &Builtin, game: &Game, seed: u64, threads: usize) -> Result<Self> {
        player.check_rules(game.rules())?;
        let small_tables = player.small_tables(game.rules());
        let oracle = (player.tables.clone().map(|tables| tables as Arc<dyn Oracle>))
            .or(small_tables.clone().map(|tables| tables as _));
        let method = match &player.kind {
            Kind::Human => return Err(Error::Input("`human` can play only in `kboo play`".to_owned())),
            Kind::Random => Method::Random,
            Kind::Greedy => Method::Greedy,
            Kind::AlphaBeta => Method::AlphaBeta(AlphaBeta::new(oracle.clone())),
            Kind::Rollouts | Kind::Network(_) => {
                Method::Tree(Evaluators::new(player.network(), game.rules(), seed, threads))
            }
            Kind::Outside(program) => Method::Outside(
                Outside::new(program, game)
                    .map_err(|cause| Error::Input(format!("player `{player}`: {cause}")))?,
            ),
        };
        let agent = Self {
            player: player.clone(),
            method,
            search: oracle.into_iter().fold(Search::new(game, player.search_options()), Search::with_oracle),
            search_of_level: None,
            small_tables,
            adapter: player
                .options
                .adapts
                .then(|| Adapter::new(&player.levels(), player.tables.clone(), game).into()),
            rng: derive(seed, "agent", &[]),
            stop: Stop::default(),
        };
        if player.is_timed() {
            agent.prepare();
        }
        Ok(agent)
    }

    /// Builds its small tables now, so that no move under a clock has to wait for them.
    pub fn prepare(&self) {
        if let Some(tables) = &self.small_tables {
            tables.built();
        }
    }

    /// Starts afresh at another game of the same rules, as a new agent with this seed would.
    pub fn restart(&mut self, game: &Game, seed: u64) {
        self.search.restart(game);
        self.rng = derive(seed, "agent", &[]);
        self.adapter.iter_mut().for_each(|adapter| adapter.restart(game));
        match &mut self.method {
            Method::AlphaBeta(search) => search.clear(),
            Method::Tree(evaluators @ Evaluators::Rollouts(_)) => {
                *evaluators = Evaluators::new(None, game.rules(), seed, 1)
            }
            Method::Outside(engine) => engine.restart(game),
            _ => {}
        }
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
        if let (Method::Outside(engine), Some(hole)) = (&mut self.method, hole) {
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
        self.decide(&adjust(self.player.limit()), self.player.own_depth(), self.player.skill)
    }

    /// Thinks under `limit` in place of its own, though no deeper than a `depth` that it was given.
    pub fn think_until(&mut self, limit: &Limit) -> Result<Option<Analysis>> {
        self.decide(limit, self.player.options.depth.unwrap_or(MAX_DEPTH), self.player.skill)
    }

    /// Thinks under `limit`, and no further than a client's `depth` allows.
    ///
    /// Only alpha-beta has a depth. A tree search plays about as the level of that number does, and beyond
    /// level 10 each step doubles its simulations. A player that is itself a level stays that level.
    pub fn think_to_depth(&mut self, limit: &Limit, depth: u64) -> Result<Option<Analysis>> {
        let plies = depth.clamp(1, self.player.options.depth.unwrap_or(MAX_DEPTH).into()) as u8;
        if !self.has_tree() {
            return self.decide(limit, plies, None);
        }
        let level = (depth < LEVELS as u64 && !self.player.is_level()).then_some(usize::from(plies));
        if let Some(player) = level.and_then(|level| self.player.at_level(level)) {
            // The champion's own network and search would be stronger than the level, at any skill.
            let mut agent = Self::new(&player, self.search.game(), self.rng.random())?;
            let analysis = agent.think_until(limit)?;
            self.search_of_level = Some(agent.search.into());
            return Ok(analysis);
        }
        let of_level = level.map(|level| self.player.levels().skills[level - 1]);
        let skill = of_level.into_iter().chain(self.player.skill.map(|skill| skill.0)).reduce(f32::min);
        let nodes = Budget::start(limit).nodes().min(self.nodes_at_depth(depth));
        self.decide(&limit.clone().nodes(nodes), plies, skill.map(Skill))
    }

    /// The most simulations that [`BuiltinAgent::think_to_depth`] adds.
    pub fn nodes_at_depth(&self, depth: u64) -> u64 {
        self.player.default_nodes() << depth.saturating_sub(LEVELS as u64).min(30)
    }

    /// Whether thinking twice, to this depth if there is one, is as good as thinking once for twice as long.
    pub fn resumes(&self, depth: Option<u64>) -> bool {
        self.has_tree()
            && depth.is_none_or(|depth| depth >= LEVELS as u64)
            && self.adapter.is_none()
            && self.player.most_nodes(self.player.skill).is_none()
    }

    fn has_tree(&self) -> bool {
        matches!(self.method, Method::Tree(_))
    }

    /// The play that it expects after a legal action, as far as it has searched, starting with that move.
    pub fn line(&self, action: usize) -> Vec<Hole> {
        let of_level =
            self.search_of_level.as_deref().filter(|its| its.game().state() == self.game().state());
        of_level.unwrap_or(&self.search).line(action)
    }

    /// The mover's final margin in seeds that it expects after a move of its last analysis.
    pub fn expected_margin(&self, found: &MoveAnalysis) -> f32 {
        let is_from_tables =
            || self.player.tables().is_some_and(|tables| tables.choices(self.game()).is_some());
        if matches!(self.method, Method::Greedy | Method::AlphaBeta(_)) && !is_from_tables() {
            return margin::of_lead(self.game(), found.value);
        }
        margin::of_result(self.game(), found.value, found.proven)
    }

    /// Starts afresh at `game`, which may be over. Gives its value, and the play that it expects.
    pub fn judge(&mut self, game: &Game) -> Result<(Absolute<f32>, Vec<Hole>)> {
        self.restart(game, 0);
        Ok(match self.think()? {
            Some(analysis) => (Relative(analysis.best().value).absolute(game.mover()), analysis.line),
            None => {
                let value = game.rules().score_value(game.score().expect("the game is over"), Seat::South);
                (Relative(value).absolute(Seat::South), Vec::new())
            }
        })
    }

    /// Analyses, and puts first the move that its skill draws or that suits the opponent.
    fn decide(&mut self, limit: &Limit, depth: u8, skill: Option<Skill>) -> Result<Option<Analysis>> {
        let (budget, (nodes, time)) = (Budget::start(limit), bounds(limit));
        self.search_of_level = None;
        let mut own = limit.clone();
        if let Some(most) = self.player.most_nodes(skill) {
            own = own.nodes(most.min(budget.nodes()));
        }
        if skill.is_some() {
            self.search.restart(&self.game().clone());
        } else if let Some(time) = time.filter(|_| self.adapter.is_some()) {
            own = own.time(time / 2);
        }
        let Some(analysis) = self.analyse(&own, depth)? else { return Ok(None) };
        let (game, rng) = (self.search.game(), &mut self.rng);
        let action = match (skill, &mut self.adapter) {
            (Some(skill), _) => sample_action(&skill.chances(game, &analysis), 1.0, rng),
            (None, Some(adapter)) => {
                let moves = nodes.map_or(u64::MAX, playout_moves);
                adapter.choose(game, &analysis, &budget.with_nodes(moves), rng)
            }
            _ => analysis.best().action,
        };
        Ok(Some(preferring(analysis, action)))
    }

    fn analyse(&mut self, limit: &Limit, depth: u8) -> Result<Option<Analysis>> {
        let small = || self.small_tables.as_ref()?.for_position(self.game().position());
        let exact =
            self.player.tables.as_deref().or_else(small).and_then(|tables| tables.analyse(self.game()));
        if exact.is_some() || self.game().is_over() {
            return Ok(exact);
        }
        Ok(match &mut self.method {
            Method::Random => self.one_move_ahead(|_, _| 0.0),
            Method::Greedy => self.one_move_ahead(|game, next| {
                game.rules().margin_value(game.rules().caught_lead(next, game.mover()) as f32)
            }),
            Method::AlphaBeta(search) => search.run(self.search.game(), depth, limit, &mut self.rng),
            Method::Tree(evaluators) => evaluators.search(&mut self.search, limit)?,
            Method::Outside(engine) => {
                let forfeit = |cause| Error::Failed(format!("`{}` forfeits: {cause}", self.player));
                Some(engine.think(self.search.game(), limit).map_err(forfeit)?)
            }
        })
    }

    /// Ranks the moves by the `value` of the state that each leads to, equal ones at random.
    fn one_move_ahead(&mut self, value: impl Fn(&Game, &State) -> f32) -> Option<Analysis> {
        let game = self.search.game();
        let describe = |action| MoveAnalysis::new(game, action, value(game, &game.state_after(action)));
        let mut moves: Vec<MoveAnalysis> = game.state().legal().map(describe).collect();
        moves.shuffle(&mut self.rng);
        moves.sort_by(|a, b| b.value.total_cmp(&a.value));
        Analysis::new(moves, game.state().legal().len() as u64)
    }
}

impl Agent for BuiltinAgent {
    fn new_game(&mut self, start: &GameStart) -> Result<()> {
        self.stop = start.stop.clone();
        self.restart(&Game::from_position(start.game.rules(), start.opening.start), start.seed);
        for &hole in &start.opening.moves {
            self.advance(self.game().action_of(hole).expect("the opening is legal"))?;
        }
        // The opponent did not choose the opening's moves, so they say nothing of its level.
        self.adapter.iter_mut().for_each(|adapter| adapter.restart(start.game));
        if let Method::Outside(engine) = &mut self.method {
            engine.prepare(&Limit::default().flag(self.stop.flag()));
        }
        Ok(())
    }

    fn observe(&mut self, action: usize) -> Result<()> {
        self.advance(action)
    }

    fn choose(&mut self, _game: &Game) -> Result<usize> {
        let stop = self.stop.flag();
        let analysis = self.think_with(|own| own.flag(stop))?;
        Ok(analysis.ok_or_else(|| Error::Input("the game is over".to_owned()))?.best().action)
    }
}

/// The same analysis, with a legal action as the move to play.
fn preferring(mut analysis: Analysis, action: usize) -> Analysis {
    if analysis.best().action != action {
        analysis.moves.sort_by_key(|found| found.action != action);
        analysis.line = vec![analysis.best().hole];
    }
    analysis
}

#[cfg(test)]
mod tests {
    use kboo_rules::Rules;

    use super::*;

    #[test]
    fn at_a_low_depth_the_champion_thinks_as_that_level_does() {
        let game = Game::new(&Rules::default());
        let values = |player: &str, depth: u64| {
            let player = crate::PlayerSpec::parse(player).unwrap().resolve(game.rules()).unwrap();
            let mut agent = BuiltinAgent::new(&player, &game, 0).unwrap();
            let mut moves = agent.think_to_depth(&Limit::default(), depth).unwrap().unwrap().moves;
            moves.sort_by_key(|found| found.action);
            moves
                .iter()
                .map(|found| (found.visits, found.value, agent.line(found.action)))
                .collect::<Vec<_>>()
        };
        assert_eq!(values("champion", 8), values("level=8", 10));
        assert_eq!(values("champion,search=plain", 8), values("level=8", 2));
        assert_ne!(values("champion", 10), values("level=10", 10));
    }
}
