//! Whoever enters a match: a name, and a way to make agents.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use kboo_env::{Episode, Opponent};
use kboo_net::Network;
use kboo_rules::{Game, Position, Rules};
use kboo_search::{BatchEvaluator, SearchOptions};
use kboo_util::random::derive_seed;
use kboo_util::{Error, Result, Stop, in_order};

use crate::players::agents::{Agents, AnyEvaluator, Method};
use crate::{Agent, Builtin, BuiltinAgent, GameStart, Opening, PlayerSpec};

/// The games that one thread plays at once for a batched evaluator.
pub const BATCHED_GAMES: usize = 64;

/// A named way of choosing moves, which can play many games on many threads. It prints as its name.
#[derive(Clone)]
pub struct Player {
    name: String,
    method: Method,
    games_at_once: usize,
    is_outside: bool,
    /// How long it has thought in its matches, and about how many moves. Clones share it.
    thinking: Arc<Mutex<(Duration, usize)>>,
}

impl Player {
    /// A player whose games are played by clones of `agent`.
    pub fn new(name: &str, agent: impl Agent + Clone + Sync + 'static) -> Self {
        Self::from_fn(name, move |_| Ok(agent.clone()))
    }

    /// A player whose agents `make` builds for the rules of a match. Each agent plays many games in turn.
    /// An error of `make` refuses the match.
    pub fn from_fn<A: Agent + 'static>(
        name: &str,
        make: impl Fn(&Rules) -> Result<A> + Send + Sync + 'static,
    ) -> Self {
        let method = Method::Each(Arc::new(move |rules| Ok(Box::new(make(rules)?))));
        Self { name: name.to_owned(), method, games_at_once: 1, is_outside: false, thinking: Arc::default() }
    }

    /// A network that adds this many simulations for each move. With 0 it plays its bare policy.
    pub fn network(name: &str, network: Network, simulations: u64) -> Self {
        Builtin::with_network(name, network, simulations).into()
    }

    /// A tree search over a batched evaluator, which adds this many simulations for each move.
    /// In its matches each thread plays up to 64 games at once, so the opponent has as many agents.
    pub fn batched<E>(name: &str, evaluator: E, simulations: u64) -> Self
    where
        E: BatchEvaluator<Error: Into<Error>> + Clone + Send + Sync + 'static,
    {
        Self::batched_with(name, evaluator, simulations, SearchOptions::default())
    }

    /// The same with another search than the default.
    #[doc(hidden)]
    pub fn batched_with<E>(name: &str, evaluator: E, simulations: u64, options: SearchOptions) -> Self
    where
        E: BatchEvaluator<Error: Into<Error>> + Clone + Send + Sync + 'static,
    {
        let method =
            Method::Batched(Arc::new(move || AnyEvaluator::new(evaluator.clone())), simulations, options);
        Self {
            name: name.to_owned(),
            method,
            games_at_once: BATCHED_GAMES,
            is_outside: false,
            thinking: Arc::default(),
        }
    }

    /// The player as the opponent in an environment. It goes over the whole game again for each move.
    pub fn opponent(&self) -> impl Opponent + 'static {
        Seated(Mutex::new(self.agents()))
    }

    /// The player that lets `other` make this share of its moves, which are drawn at random.
    pub(crate) fn mixed(&self, other: &Self, share: f64) -> Self {
        if share == 0.0 {
            return self.clone();
        }
        Self {
            method: Method::Mixed([self.method.clone(), other.method.clone()].into(), share),
            ..self.clone()
        }
    }

    /// Its mean time for a move in all the matches that it and its clones have played, or `None` before the first.
    pub fn time_per_move(&self) -> Option<Duration> {
        let (time, moves) = *self.thinking.lock().unwrap_or_else(PoisonError::into_inner);
        (moves > 0).then(|| time.div_f64(moves as f64))
    }

    pub(crate) fn add_thinking(&self, (time, moves): (Duration, usize)) {
        let mut thinking = self.thinking.lock().unwrap_or_else(PoisonError::into_inner);
        *thinking = (thinking.0 + time, thinking.1 + moves);
    }

    /// Whether it runs another program.
    pub fn is_outside(&self) -> bool {
        self.is_outside
    }

    /// Its agents for one thread.
    #[doc(hidden)]
    pub fn agents(&self) -> Agents {
        Agents::new(&self.method)
    }

    /// The same player, which asks for this many games at once on a thread.
    #[doc(hidden)]
    pub fn with_games_at_once(self, games_at_once: usize) -> Self {
        Self { games_at_once, ..self }
    }

    pub(crate) fn games_at_once(&self) -> usize {
        self.games_at_once
    }
}

/// A player as the command line names it, such as `greedy`, `level=3` or `checkpoints/kboo,nodes=200`.
/// Where no network ships for the rules, `champion` and the levels play by rollouts, and are named so.
///
/// The text can name any file, and `uci,command=…` runs a program, so do not pass on a stranger's.
///
/// # Errors
/// [`Error::Input`] if the text names no player, and
/// [`Error::OtherRules`] if its network or its tables are of another game.
pub fn player(text: &str, rules: &Rules) -> Result<Player> {
    Ok(PlayerSpec::parse(text)?.resolve(rules)?.into())
}

/// A player's action in each of some live positions, which have no history. It thinks on all threads, and
/// calls `on_move` after each. If `stop` is requested, the actions end early.
pub fn choose_in_each(
    player: &Player,
    rules: &Rules,
    positions: &[Position],
    seed: u64,
    stop: &Stop,
    on_move: impl Fn() + Sync,
) -> Result<Vec<usize>> {
    let at_once = player.games_at_once;
    let choose = |agents: &mut Agents, group: usize| {
        let starts = positions[group * at_once..].iter().take(at_once);
        let games: Vec<Game> = starts.map(|&start| Game::from_position(rules, start)).collect();
        for (board, game) in games.iter().enumerate() {
            let opening = &Opening::new(*game.position(), Vec::new());
            let seed = derive_seed(seed, "position", &[(group * at_once + board) as u64]);
            agents.new_game(board, &GameStart { game, opening, seed, stop })?;
        }
        let actions = agents.choose(&games.iter().enumerate().collect::<Vec<_>>())?;
        let actions: Vec<usize> = actions.into_iter().inspect(|_| on_move()).collect::<Result<_>>()?;
        Ok::<_, Error>((!stop.is_requested()).then_some((group, actions)))
    };
    let groups = in_order(0..positions.len().div_ceil(at_once), || Ok(player.agents()), choose)?;
    let without_gaps = groups.into_iter().zip(0..).take_while(|((group, _), wanted)| group == wanted);
    Ok(without_gaps.flat_map(|((_, actions), _)| actions).collect())
}

impl From<Builtin> for Player {
    fn from(spec: Builtin) -> Self {
        let (name, is_outside) = (spec.to_string(), spec.is_outside());
        Self {
            is_outside,
            ..Self::from_fn(&name, move |rules| BuiltinAgent::new(&spec, &Game::new(rules), 0))
        }
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl fmt::Debug for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Player({self})")
    }
}

struct Seated(Mutex<Agents>);

impl Seated {
    fn reply(&self, episode: &Episode, seed: u64) -> Result<usize> {
        let mut agents = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let opening = &Opening::new(episode.start(), Vec::new());
        let mut game = Game::from_position(episode.game().rules(), episode.start());
        agents.new_game(0, &GameStart { game: &game, opening, seed, stop: &Stop::default() })?;
        for &hole in episode.moves() {
            agents.observe(0, game.action_of(hole).expect("an episode's moves are legal"))?;
            game.play(hole)?;
        }
        agents.choose(&[(0, &game)])?.remove(0)
    }
}

impl Opponent for Seated {
    fn choose(&self, episode: &Episode, seed: u64) -> Result<usize, String> {
        self.reply(episode, seed).map_err(|error| error.to_string())
    }
}
