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

use crate::players::team::{Agents, Mixture, Searches, Team};
use crate::{Agent, BuiltinAgent, GameStart, Opening, PlayerSpec};

/// The games that one thread plays at once for a batched evaluator.
pub const BATCHED_GAMES: usize = 64;

/// A named way of choosing moves, which can play many games on many threads. It prints as its name.
#[derive(Clone)]
pub struct Player {
    name: String,
    team: Arc<dyn Fn() -> Box<dyn Team> + Send + Sync>,
    games_at_once: usize,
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
        let make = Arc::new(make);
        let team = move || -> Box<dyn Team> {
            let make = make.clone();
            Box::new(Agents::new(move |game: &Game| Ok(Box::new(make(game.rules())?) as Box<dyn Agent>)))
        };
        Self { name: name.to_owned(), team: Arc::new(team), games_at_once: 1, thinking: Arc::default() }
    }

    /// A network that adds this many simulations for each move. With 0 it plays its bare policy.
    pub fn network(name: &str, network: Network, simulations: u64) -> Self {
        PlayerSpec::with_network(name, network, simulations).into()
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
        let team =
            move || -> Box<dyn Team> { Box::new(Searches::new(evaluator.clone(), simulations, options)) };
        Self {
            name: name.to_owned(),
            team: Arc::new(team),
            games_at_once: BATCHED_GAMES,
            thinking: Arc::default(),
        }
    }

    /// The player as the opponent in an environment. It goes over the whole game again for each move.
    pub fn opponent(&self) -> impl Opponent + 'static {
        Seated(Mutex::new(self.team()))
    }

    /// The player that lets `other` make this share of its moves, which are drawn at random.
    pub(crate) fn mixed(&self, other: &Self, share: f64) -> Self {
        if share == 0.0 {
            return self.clone();
        }
        let players = [self.clone(), other.clone()];
        let team =
            move || -> Box<dyn Team> { Box::new(Mixture::new(players.each_ref().map(Self::team), share)) };
        Self { team: Arc::new(team), ..self.clone() }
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

    pub(crate) fn team(&self) -> Box<dyn Team> {
        (self.team)()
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
    let spec = PlayerSpec::parse(text)?.for_rules(rules);
    spec.check_rules(rules)?;
    Ok(spec.into())
}

/// A player's agents for one thread, for games that are no match.
pub fn team_of(player: &Player) -> Box<dyn Team> {
    player.team()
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
    let choose = |team: &mut Box<dyn Team>, group: usize| {
        let starts = positions[group * at_once..].iter().take(at_once);
        let games: Vec<Game> = starts.map(|&start| Game::from_position(rules, start)).collect();
        for (board, game) in games.iter().enumerate() {
            let opening = &Opening::new(*game.position(), Vec::new());
            let seed = derive_seed(seed, "position", &[(group * at_once + board) as u64]);
            team.new_game(board, &GameStart { game, opening, seed, stop })?;
        }
        let actions = team.choose(&games.iter().enumerate().collect::<Vec<_>>())?;
        let actions: Vec<usize> = actions.into_iter().inspect(|_| on_move()).collect::<Result<_>>()?;
        Ok::<_, Error>((!stop.is_requested()).then_some((group, actions)))
    };
    let groups = in_order(0..positions.len().div_ceil(at_once), || Ok(player.team()), choose)?;
    let without_gaps = groups.into_iter().zip(0..).take_while(|((group, _), wanted)| group == wanted);
    Ok(without_gaps.flat_map(|((_, actions), _)| actions).collect())
}

impl From<PlayerSpec> for Player {
    fn from(spec: PlayerSpec) -> Self {
        Self::from_fn(&spec.to_string(), move |rules| BuiltinAgent::new(&spec, &Game::new(rules), 0))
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

struct Seated(Mutex<Box<dyn Team>>);

impl Seated {
    fn reply(&self, episode: &Episode, seed: u64) -> Result<usize> {
        let mut team = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let opening = &Opening::new(episode.start(), Vec::new());
        let mut game = Game::from_position(episode.game().rules(), episode.start());
        team.new_game(0, &GameStart { game: &game, opening, seed, stop: &Stop::default() })?;
        for &hole in episode.moves() {
            team.observe(0, game.action_of(hole).expect("an episode's moves are legal"))?;
            game.play(hole)?;
        }
        team.choose(&[(0, &game)])?.remove(0)
    }
}

impl Opponent for Seated {
    fn choose(&self, episode: &Episode, seed: u64) -> Result<usize, String> {
        self.reply(episode, seed).map_err(|error| error.to_string())
    }
}
