//! A set of self-play games, and playing them on all threads.

use std::ops::Range;
use std::sync::Arc;

use kboo_arena::{BATCHED_GAMES, Player};
use kboo_env::Encoder;
use kboo_run::Config;
use kboo_search::{BatchEvaluator, Evaluator, Limit, RootPolicy};
use kboo_solve::Tables;
use kboo_util::{Error, Reserved, Result, Stop, in_order, in_order_beside};

use super::data::SelfPlayData;
use super::opposition::Opposition;
use super::parameters::SelfPlayParameters;
use super::played::PlayedGame;
use super::searching::{MakePolicy, policy_maker, root_policy};
use super::together::play_together;
use super::worker::{GameWorker, Turn};
use crate::activity::Gauge;
use kboo_run::fixed_opponent;

/// The trainer's self-play, for an evaluator of your choice.
///
/// A game depends only on the settings, the evaluator, the seed and the game's number, and not on the threads.
#[derive(Clone)]
pub struct SelfPlay {
    pub(super) parameters: Arc<SelfPlayParameters>,
    /// Encodes the samples.
    encoder: Encoder,
    /// Counts the games as they end.
    pub(crate) finished: Gauge,
    /// The threads that the kernel's games leave to the learner.
    pub(crate) reserved: Reserved,
}

impl SelfPlay {
    /// Self-play by a config's rules, `game.start`, `[selfplay]` table and `run.seed`. Its samples show `network.inputs`.
    ///
    /// # Errors
    /// [`Error::Input`] if a setting is out of range, or `selfplay.opponent` names no player of these rules.
    pub fn new(config: &Config) -> Result<Self> {
        config.check()?;
        let parameters = SelfPlayParameters {
            rules: config.rules.clone(),
            start: config.start()?,
            settings: config.selfplay.clone(),
            seed: config.run.seed,
            iteration: 1,
            tables: None,
            policy: root_policy(&config.selfplay),
            opponents: fixed_opponent(config)?.into_iter().map(Player::from).collect(),
            stop: Stop::default(),
        };
        Ok(Self {
            parameters: parameters.into(),
            encoder: config.encoder(),
            finished: Gauge::default(),
            reserved: Reserved::default(),
        })
    }

    /// Takes this seed in place of `run.seed`.
    pub fn seed(mut self, seed: u64) -> Self {
        Arc::make_mut(&mut self.parameters).seed = seed;
        self
    }

    /// Plays the games of this iteration, which have other random draws than those of the default, 1.
    pub fn iteration(mut self, iteration: u64) -> Self {
        Arc::make_mut(&mut self.parameters).iteration = iteration;
        self
    }

    /// Looks up the endgames that these tables cover.
    ///
    /// # Errors
    /// [`Error::OtherRules`] if they were built for another game.
    pub fn tables(mut self, tables: Arc<Tables>) -> Result<Self> {
        tables.check_rules(&self.parameters.rules, "for self-play")?;
        Arc::make_mut(&mut self.parameters).tables = Some(tables);
        Ok(self)
    }

    /// Searches each move as a clone of `policy` directs, in place of the settings' Gumbel or PUCT.
    pub fn root_policy(self, policy: impl RootPolicy + Clone + 'static) -> Self {
        self.policy_from(policy_maker(policy))
    }

    pub(crate) fn policy_from(mut self, maker: MakePolicy) -> Self {
        Arc::make_mut(&mut self.parameters).policy = maker;
        self
    }

    /// Plays each game against one of these players, drawn at random, in place of `selfplay.opponent`.
    /// The evaluator searches the opponent's positions too, so both seats give samples.
    pub fn against(mut self, opponents: impl IntoIterator<Item = Player>) -> Self {
        Arc::make_mut(&mut self.parameters).opponents = opponents.into_iter().collect();
        self
    }

    /// Ends soon after `stop` is requested, with the games that were finished by then.
    pub fn stop_on(mut self, stop: &Stop) -> Self {
        Arc::make_mut(&mut self.parameters).stop = stop.clone();
        self
    }

    /// Plays `selfplay.games` games on all threads. Each thread calls `evaluator` to get its own.
    ///
    /// # Errors
    /// [`Error::OtherRules`] if the evaluator was made for another game, [`Error::Failed`] if an opponent fails,
    /// and [`Error::Input`] if a game never ends or a league has no players.
    pub fn play<E: Evaluator>(&self, evaluator: impl Fn() -> E + Sync) -> Result<SelfPlayData> {
        self.data(self.games(self.numbers()?, evaluator)?)
    }

    /// The same for a batched evaluator: each thread plays up to 64 games at once, and has their
    /// positions evaluated together.
    ///
    /// # Errors
    /// Those of [`SelfPlay::play`], and those of the evaluator.
    pub fn play_batched<E>(&self, evaluator: impl Fn() -> E + Sync) -> Result<SelfPlayData>
    where
        E: BatchEvaluator<Error: Into<Error>>,
    {
        let games = self.numbers()?.len();
        let groups = games.div_ceil(BATCHED_GAMES);
        let play_group = |evaluator: &mut E, group: usize| {
            let size = games.div_ceil(groups);
            let played = play_together(self, group * size..games.min((group + 1) * size), size, evaluator)?;
            Ok::<_, Error>((!self.parameters.stop.is_requested()).then_some(played))
        };
        self.data(in_order(0..groups, || Ok(evaluator()), play_group)?.concat())
    }

    /// The same on this thread alone, with up to `at_once` games under way. A new game takes the place of each
    /// one that ends. This suits an evaluator that wants large batches, or has threads of its own.
    ///
    /// # Errors
    /// Those of [`SelfPlay::play_batched`].
    pub fn play_together<E>(&self, evaluator: &mut E, at_once: usize) -> Result<SelfPlayData>
    where
        E: BatchEvaluator<Error: Into<Error>>,
    {
        self.data(play_together(self, self.numbers()?, at_once.max(1), evaluator)?)
    }

    /// The numbers of all its games, unless it lacks their opponents.
    fn numbers(&self) -> Result<Range<usize>> {
        let SelfPlayParameters { settings, opponents, .. } = &*self.parameters;
        if settings.has_league() && opponents.is_empty() {
            let advice = "outside a run, give its players to `SelfPlay::against`";
            return Err(Error::Input(format!("`selfplay.opponent` is a league; {advice}")));
        }
        Ok(0..settings.games)
    }

    /// The samples of games that were played by these rules.
    pub(crate) fn data(&self, games: Vec<PlayedGame>) -> Result<SelfPlayData> {
        SelfPlayData::new(&self.encoder, games)
            .map_err(|cause| Error::Failed(format!("self-play went wrong: {cause}")))
    }

    /// Plays the games of these numbers, each by one thread alone.
    pub(crate) fn games<E: Evaluator>(
        &self,
        numbers: Range<usize>,
        evaluator: impl Fn() -> E + Sync,
    ) -> Result<Vec<PlayedGame>> {
        let (limit, stop) = (self.limit(), &self.parameters.stop);
        let play = |(board, opposition, evaluator): &mut (GameWorker, Opposition, E), number: usize| {
            board.begin(number, opposition)?;
            while !stop.is_requested() {
                match board.play_until_choice()? {
                    Turn::Evaluator => {
                        let targets = board.decide(evaluator, &limit)?;
                        if !stop.is_requested() {
                            board.play(&targets)?;
                        }
                    }
                    Turn::Opponent => GameWorker::reply(&mut [board], opposition)?,
                    Turn::Nobody => {
                        self.finished.advance();
                        return Ok(Some(board.finish(opposition)));
                    }
                }
            }
            Ok(None)
        };
        let parameters = &self.parameters;
        let worker =
            || Ok((GameWorker::new(parameters), Opposition::new(&parameters.opponents), evaluator()));
        in_order_beside(&self.reserved, numbers, worker, play)
    }

    /// Whether another player than the evaluator takes a seat.
    pub(crate) fn has_opponents(&self) -> bool {
        !self.parameters.opponents.is_empty()
    }

    pub(super) fn limit(&self) -> Limit {
        Limit::default().flag(self.parameters.stop.flag())
    }
}
