//! The algorithm: one iteration takes all that a run knows to its next state.
//!
//! While the learner works on iteration `i`, the other threads play the games of `i + 1` with the
//! weights of `i - 1`. That lag is fixed, so the result does not depend on the number of threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Instant, SystemTime};

use kboo_engine::net::{Checkpoint, Network, Weights};
use kboo_engine::random::derive;
use kboo_engine::{Error, Result, thread_pool};
use kboo_env::Encoder;
use kboo_rules::Player;

use crate::Config;
use crate::endgames::Endgames;
use crate::farm::{Farm, order_games};
use crate::ladder::{Candidate, Ladder};
use crate::learner::Learner;
use crate::metrics::{FORMAT, Metrics};
use crate::replay::{Chunk, Replay};
use crate::selfplay::SelfPlay;

/// The learning rate falls no lower than this share of its start.
const LAST_RATE: f64 = 0.01;

/// All that a run knows after some iterations. A clone shares the bulky parts.
#[derive(Clone)]
pub(crate) struct Training {
    pub learner: Learner,
    pub replay: Replay,
    /// The next iteration's games, if they have been played.
    pub ahead: Option<Arc<Chunk>>,
    pub ladder: Ladder,
    /// The last iteration's line, with the running totals.
    pub metrics: Metrics,
}

impl Training {
    /// A run before its first iteration.
    pub fn new(config: &Config) -> Result<Self> {
        let (rules, hidden) = (&config.rules, &config.network.hidden);
        let learner = if let Some(path) = &config.run.init_from {
            let (weights, path) = (Checkpoint::load(path)?.weights, path.display());
            if weights.rules != *rules || weights.hidden() != *hidden {
                let (its_rules, its_hidden) = (&weights.rules, weights.hidden());
                return Err(Error::Input(format!(
                    "`run.init_from`: {path} is a network for {its_rules} with `network.hidden = {its_hidden:?}`, \
                     but this run has {rules} and {hidden:?}"
                )));
            }
            Learner::from_weights(&Weights { rules: rules.clone(), ..weights })
        } else {
            let weights = Weights::random(rules, hidden, &mut derive(config.run.seed, "weights", &[]));
            Learner::new(&Encoder::new(rules), &weights.layers, None)
        };
        Ok(Self {
            learner,
            replay: Replay::default(),
            ahead: None,
            ladder: Ladder::default(),
            metrics: Metrics::default(),
        })
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { weights: self.learner.weights(), iteration: self.metrics.iteration }
    }

    /// The state one iteration on, computed on the current thread pool; `None` if `stop` was set first.
    /// `clock` tells the run's seconds.
    pub fn next(
        &self,
        config: &Config,
        endgames: Option<&Endgames>,
        farm: Option<&dyn Farm>,
        clock: &(impl Fn() -> f64 + Sync),
        stop: &AtomicBool,
    ) -> Result<Option<Self>> {
        let (started, before) = (Instant::now(), &self.metrics);
        let (iteration, seed) = (before.iteration + 1, config.run.seed);
        let playing = self.learner.weights();
        let tables = endgames.map(|endgames| &endgames.tables);
        let play = |iteration| {
            let games = match farm {
                Some(farm) => order_games(farm, config, (&playing, tables), iteration, stop)?,
                None => {
                    let (settings, network) = (&config.selfplay, &Network::new(&playing));
                    SelfPlay { settings, network, tables, seed, iteration }.play(0..settings.games, stop)?
                }
            };
            let chunk = |games| Chunk::new(&config.rules, iteration, games).map(Arc::new);
            games
                .map(chunk)
                .transpose()
                .map_err(|cause| Error::Failed(format!("self-play went wrong: {cause}")))
        };
        let games = if self.ahead.is_some() { self.ahead.clone() } else { play(iteration)? };
        let Some(games) = games else { return Ok(None) };
        let mut metrics = count(before, &games);

        let (mut learner, mut replay) = (self.learner.clone(), self.replay.clone());
        replay.push(games.clone());
        replay.trim(&config.replay, metrics.positions);
        let settings = &config.learner;
        let steps =
            ((settings.reuse * games.positions() as f64 / settings.batch as f64).round() as usize).max(1);
        let rate = settings.learning_rate * (1.0 - config.progress(before)).max(LAST_RATE);
        let learn = || {
            learner.learn(settings, &replay, (steps, rate), &mut derive(seed, "learner", &[iteration]), stop)
        };
        let play_ahead =
            || if config.run.iterations == Some(iteration) { Ok(None) } else { play(iteration + 1) };
        let (losses, ahead) = match farm {
            // Waiting for a farm must not take a thread from the learner.
            Some(farm) => {
                // Where games want the same cores, the learner's threads would waste them waiting for each other.
                let threads = config.run.threads.div_ceil(if farm.shares_cores() { 2 } else { 1 });
                let pool = thread_pool(threads)?;
                std::thread::scope(|scope| {
                    let waiting = scope.spawn(play_ahead);
                    (
                        pool.install(learn),
                        waiting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                    )
                })
            }
            None => rayon::join(learn, play_ahead),
        };
        let (Some(losses), ahead) = (losses, ahead?) else { return Ok(None) };
        let weights = learner.weights();
        if !((losses.policy + losses.value).is_finite() && weights.is_finite()) {
            return Err(Error::Failed(format!(
                "the loss turned NaN in iteration {iteration}; the run keeps iteration {}. \
                 Try a lower `learner.learning_rate`",
                before.iteration
            )));
        }
        (metrics.loss_policy, metrics.loss_value, metrics.policy_entropy) =
            (losses.policy, losses.value, losses.entropy);
        (metrics.learning_rate, metrics.replay_positions) = (rate, replay.positions());
        (metrics.truth_policy, metrics.truth_value_error) =
            endgames.and_then(|endgames| endgames.truth(&Network::new(&weights))).unzip();
        metrics.samples += (steps * settings.batch) as u64;
        let played =
            || ahead.iter().chain(self.ahead.is_none().then_some(&games)).flat_map(|chunk| &chunk.games);
        let seconds = started.elapsed().as_secs_f64();
        (metrics.games_per_s, metrics.simulations_per_s) = match played().count() {
            0 => (before.games_per_s, before.simulations_per_s),
            count => {
                (count as f64 / seconds, played().map(|game| game.simulations).sum::<u64>() as f64 / seconds)
            }
        };

        let (mut ladder, rating_began) = (self.ladder.clone(), clock());
        metrics.seconds = rating_began;
        let candidate = Candidate {
            weights: &weights,
            iteration,
            is_last: config.progress(&metrics) >= 1.0,
            simulations: metrics.simulations - before.simulations,
            game_length: metrics.game_length,
        };
        let rating = ladder.rate(config, &candidate, stop)?;
        (metrics.elo, metrics.elo_error) = rating.map(|rating| (rating.elo, rating.error)).unzip();
        if rating.is_some() {
            metrics.seconds = clock();
            metrics.rating_seconds += metrics.seconds - rating_began;
        }
        metrics.wall_time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        Ok((!stop.load(Ordering::Relaxed)).then_some(Self { learner, replay, ahead, ladder, metrics }))
    }
}

/// The next line as far as its games decide it.
fn count(before: &Metrics, chunk: &Chunk) -> Metrics {
    let games = chunk.games.len();
    let share = |winner| chunk.winners.iter().filter(|&&found| found == winner).count() as f64 / games as f64;
    Metrics {
        iteration: chunk.iteration,
        games: before.games + games as u64,
        simulations: before.simulations + chunk.games.iter().map(|game| game.simulations).sum::<u64>(),
        positions: before.positions + chunk.positions() as u64,
        game_length: chunk.games.iter().map(|game| game.actions.len()).sum::<usize>() as f64 / games as f64,
        south_wins: share(Some(Player::South)),
        draws: share(None),
        format: FORMAT,
        ..before.clone()
    }
}
