//! What many cores could gain, calculated from the parts of an iteration as one thread does them.

use std::time::{Duration, Instant};

use kboo_rules::Rules;
use kboo_run::Config;
use kboo_util::random::derive;
use kboo_util::{Result, Stop, with_threads};
use serde::Serialize;

use super::{TRAINING_ITERATIONS, short_run, trained};
use crate::activity::{Activity, Gauge};
use crate::deadline::Deadline;
use crate::endgames::own_tables;
use crate::learner::{Schedule, shard_count};
use crate::selfplay::SelfPlay;
use crate::state::RunState;
use crate::workers::{Workers, learner_threads};

/// The time that one thread takes for each part of an iteration, in milliseconds.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Parts {
    /// All games, which any number of threads can share.
    pub games_ms: f64,
    /// The longest of them, going by its share of the simulations.
    pub longest_game_ms: f64,
    /// Turning the games into samples.
    pub samples_ms: f64,
    /// The gradients of all steps, which as many threads can share as a batch has shards.
    pub gradients_ms: f64,
    /// The rest of the learner's work: the test on new games, the draws and the optimisers.
    pub updates_ms: f64,
    /// What follows both: preparing the new network for play, and checking it.
    pub checks_ms: f64,
}

/// What `kboo bench --cores` reports.
#[derive(Clone, Debug, Serialize)]
pub struct Scaling {
    /// The cores that the settings are fitted to.
    pub cores: usize,
    /// What was measured. Each part is the median of several iterations.
    #[serde(flatten)]
    pub parts: Parts,
    /// The time of an iteration on these cores, if only games and gradients were shared, and sharing cost nothing.
    pub calculated_iteration_ms: f64,
    /// How many times as fast as one core that is.
    pub calculated_speedup: f64,
}

impl Parts {
    fn total(&self) -> f64 {
        self.games_ms + self.samples_ms + self.gradients_ms + self.updates_ms + self.checks_ms
    }

    /// The time of an iteration on `cores`, of which `learning` begin as the learner's. A batch has so many `shards`.
    fn time_on(&self, cores: usize, learning: usize, shards: usize) -> f64 {
        if cores == 1 {
            return self.total();
        }
        let gradients = self.gradients_ms * shards.div_ceil(learning) as f64 / shards as f64;
        let learner = gradients + self.updates_ms;
        let beside_learner = self.games_ms / (cores - learning) as f64;
        let on_all = (self.games_ms + learner * learning as f64) / cores as f64;
        let games = beside_learner.min(on_all.max(learner)) + self.longest_game_ms + self.samples_ms;
        learner.max(games) + self.checks_ms
    }

    fn median(all: &[Self]) -> Self {
        let of = |part: fn(&Self) -> f64| {
            let mut times: Vec<f64> = all.iter().map(part).collect();
            times.sort_by(f64::total_cmp);
            (times[times.len() / 2] * 100.0).round() / 100.0
        };
        Self {
            games_ms: of(|parts| parts.games_ms),
            longest_game_ms: of(|parts| parts.longest_game_ms),
            samples_ms: of(|parts| parts.samples_ms),
            gradients_ms: of(|parts| parts.gradients_ms),
            updates_ms: of(|parts| parts.updates_ms),
            checks_ms: of(|parts| parts.checks_ms),
        }
    }
}

/// Trains briefly by the default settings for `cores`, and then times iterations on one thread for at least `time`.
/// `stage` is told what is next.
pub fn measure_scaling(
    rules: &Rules,
    seed: u64,
    cores: usize,
    time: Duration,
    stage: impl Fn(&str),
) -> Result<Scaling> {
    let config = short_run(Some(cores), rules, seed)?;
    let deadline = Deadline::none(&Stop::default());
    stage("training a network");
    let tables = own_tables(&config, &deadline.soft, &Gauge::default())?;
    let workers = Workers::new(&config, None, tables.as_ref(), None, &deadline, Activity::default())?;
    let (mut state, mut plan) = (trained(&config, &workers)?, SelfPlay::new(&config)?);
    if let Some(tables) = &tables {
        plan = plan.tables(tables.clone())?;
    }

    stage("the parts of an iteration");
    let (started, mut all) = (Instant::now(), Vec::new());
    while all.is_empty() || started.elapsed() < time {
        let plan = plan.clone().iteration(TRAINING_ITERATIONS + 1 + all.len() as u64);
        all.push(with_threads(1, || time_parts(&config, &mut state, &plan, &workers))??);
    }
    let parts = Parts::median(&all);
    let mut on_cores = config.clone();
    on_cores.run.threads = cores;
    let time = parts.time_on(cores, learner_threads(&on_cores), shard_count(config.learner.batch));
    let [calculated_iteration_ms, calculated_speedup] =
        [time, parts.total() / time].map(|figure| (figure * 10.0).round() / 10.0);
    Ok(Scaling { cores, parts, calculated_iteration_ms, calculated_speedup })
}

fn time_parts(config: &Config, state: &mut RunState, plan: &SelfPlay, workers: &Workers) -> Result<Parts> {
    let RunState { learner, network, replay, metrics, .. } = state;
    let kernel = network.kernel().expect("the network is the built-in one");
    let (games, games_ms) = timed(|| plan.games(0..config.selfplay.games, || kernel.evaluator()));
    let games = games?;
    let longest = games.iter().map(|game| game.simulations).max().unwrap_or_default();
    let (data, samples_ms) = timed(|| plan.data(games));
    let data = data?;

    // A step and its rehearsal take turns, so that a change in the machine's speed meets both alike.
    let (deadline, gauge) = (Deadline::none(&Stop::default()), Gauge::default());
    let (schedule, rng) = (Schedule::new(config, metrics, 0, data.len()), &mut derive(0, "bench", &[]));
    let (mut gradients_ms, mut learner_ms) = (0.0, timed(|| learner.test(&data, &deadline.soft)).1);
    let mut losses = Default::default();
    for step in 0..schedule.steps as u64 {
        let places = replay.draw(config.learner.batch, rng);
        gradients_ms += timed(|| learner.rehearse(&config.learner, replay, &places)).1;
        let (learned, ms) = timed(|| {
            learner.learn(
                &config.learner,
                replay,
                &Schedule { steps: 1, seed: step, ..schedule },
                &deadline,
                &gauge,
            )
        });
        (losses, learner_ms) = (learned.unwrap_or_default(), learner_ms + ms);
    }

    let (checked, checks_ms) = timed(|| {
        let network = learner.freeze()?;
        workers.truth.test(&network)?;
        workers.health.warning(&network, learner.steps, losses, &data)
    });
    checked?;
    let longest_game_ms = games_ms * longest as f64 / data.simulations() as f64;
    let updates_ms = (learner_ms - gradients_ms).max(0.0);
    Ok(Parts { games_ms, longest_game_ms, samples_ms, gradients_ms, updates_ms, checks_ms })
}

/// What `work` gives, and the milliseconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (work(), started.elapsed().as_secs_f64() * 1e3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slower_of_games_and_learner_sets_the_time() {
        let parts = Parts {
            games_ms: 240.0,
            gradients_ms: 80.0,
            updates_ms: 10.0,
            checks_ms: 2.0,
            ..Parts::default()
        };
        assert_eq!(parts.time_on(1, 1, 8), 332.0);
        // The learner takes 20, in which the other eight threads play 160. All share the last 80.
        assert_eq!(parts.time_on(16, 8, 8), 20.0 + 5.0 + 2.0);
        assert_eq!(Parts { samples_ms: 3.0, longest_game_ms: 1.0, ..parts }.time_on(16, 8, 8), 31.0);
        assert_eq!(Parts { games_ms: 8.0, ..parts }.time_on(16, 8, 8), 22.0);
        assert_eq!(Parts { games_ms: 8.0, ..parts }.time_on(6, 3, 8), 42.0, "eight shards take three rounds");
    }
}
