//! The speed of the environment, of self-play and of the learner, on fixed work.

mod agreement;
mod cores;
mod device;

use std::hint::black_box;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use kboo_arena::random_openings;
use kboo_env::Env;
use kboo_net::{Network, Simd, Weights};
use kboo_rules::{Game, Rules};
use kboo_run::{Config, resolve};
use kboo_search::{Limit, Search, SearchOptions};
use kboo_util::random::{derive, derive_seed};
use kboo_util::{Result, Stop};
use serde::Serialize;

use crate::activity::{Activity, Gauge};
use crate::algorithm;
use crate::deadline::Deadline;
use crate::init_from::first_state;
use crate::learner::Schedule;
use crate::meter::Meter;
use crate::selfplay::SelfPlay;
use crate::state::RunState;
use crate::workers::{Halt, Workers};

pub use agreement::Agreement;
pub use cores::{Parts, Scaling, measure_scaling};
pub use device::{Cores, Speeds, Training, Trial};

/// The iterations that train the network first: an untrained one has fewer zeros to skip.
const TRAINING_ITERATIONS: u64 = 30;
/// The network of the signature.
const HIDDEN: [usize; 3] = [128, 64, 64];
const GAMES_PER_THREAD: usize = 100;
const LEARNER_STEPS: usize = 50;

/// What `kboo bench` reports.
#[derive(Clone, Debug, Serialize)]
pub struct Figures {
    /// Random play through `Env`, with observation and mask written each step, on all threads.
    pub env_steps_per_s: f64,
    /// The simulations that self-play really ran, on all threads.
    pub selfplay_sims_per_s: f64,
    /// Positions learned, on all threads.
    pub learner_samples_per_s: f64,
    /// The variant of the network's kernel.
    pub simd: String,
    /// A number that changes only if rules, encoder, kernel or search behave differently.
    pub signature: u32,
    /// The threads used.
    pub threads: usize,
}

/// Measures a game on the current thread pool, each figure for `time`. `stage` is told what is next.
pub fn measure(rules: &Rules, seed: u64, time: Duration, stage: impl Fn(&str)) -> Result<Figures> {
    let threads = rayon::current_num_threads();
    stage("environment");
    let env_steps_per_s = rayon::broadcast(|thread| env_speed(rules, seed ^ thread.index() as u64, time))
        .into_iter()
        .sum::<Result<_>>()?;

    let [selfplay_sims_per_s, learner_samples_per_s] =
        training_speeds(short_run(None, rules, seed)?, time, &stage)?;
    Ok(Figures {
        env_steps_per_s,
        selfplay_sims_per_s,
        learner_samples_per_s,
        simd: Simd::best().to_string(),
        signature: signature(rules),
        threads,
    })
}

/// The settings of a short, unrated run on the current thread pool, fitted to so many `cores`.
fn short_run(cores: Option<usize>, rules: &Rules, seed: u64) -> Result<Config> {
    let mut config = Config::default();
    config.run.cores = cores;
    config.rules = rules.clone();
    config.run.seed = seed & i64::MAX as u64;
    config.run.threads = rayon::current_num_threads();
    config.run.iterations = Some(TRAINING_ITERATIONS);
    config.rating.share = 0.0;
    Ok(resolve(&config, None)?.config)
}

/// The state at the end of a run that has no folder.
fn trained(config: &Config, workers: &Workers) -> Result<RunState> {
    trained_from(first_state(config, None)?, config, workers)
}

fn trained_from(mut state: RunState, config: &Config, workers: &Workers) -> Result<RunState> {
    let meter = &mut Meter::start(&state.metrics, Instant::now());
    match algorithm::train(config, &mut state, workers, meter, |_| Ok(ControlFlow::Continue(()))) {
        Err(Halt::Failed(error)) => Err(error),
        _ => Ok(state),
    }
}

/// The simulations a second of self-play and the samples a second of the learner, after a short run of `config`.
fn training_speeds(config: Config, time: Duration, stage: &dyn Fn(&str)) -> Result<[f64; 2]> {
    let (deadline, threads, seed) = (Deadline::none(&Stop::default()), config.run.threads, config.run.seed);
    stage("training a network");
    let mut state =
        trained(&config, &Workers::new(&config, None, None, None, &deadline, Activity::default())?)?;

    stage("self-play");
    let plan = SelfPlay::new(&config)?;
    let network = state.network.kernel().expect("the network is the built-in one");
    let selfplay_sims_per_s = speed(time, |round| {
        let plan = plan.clone().iteration(TRAINING_ITERATIONS + 1 + round);
        let games = plan.games(0..GAMES_PER_THREAD * threads, || network.evaluator())?;
        Ok(games.iter().map(|game| game.simulations).sum())
    })?;

    stage("learner");
    let learner_samples_per_s = speed(time, |round| {
        let schedule = Schedule {
            steps: LEARNER_STEPS,
            rate: 1e-4,
            seed: derive_seed(seed, "bench", &[round]),
            draw_weight: 1.0,
        };
        let losses =
            state.learner.learn(&config.learner, &state.replay, &schedule, &deadline, &Gauge::default());
        Ok(losses.map_or(0, |losses| losses.samples))
    })?;
    Ok([selfplay_sims_per_s, learner_samples_per_s])
}

/// Repeats `work`, which says how much it did, for at least `time`; gives the amount a second.
fn speed(time: Duration, mut work: impl FnMut(u64) -> Result<u64>) -> Result<f64> {
    let (started, mut rounds, mut done) = (Instant::now(), 0, 0);
    while rounds == 0 || started.elapsed() < time {
        done += work(rounds)?;
        rounds += 1;
    }
    Ok((done as f64 / started.elapsed().as_secs_f64()).round())
}

fn env_speed(rules: &Rules, seed: u64, time: Duration) -> Result<f64> {
    const STEPS: u64 = 10_000;
    let mut env = Env::new(rules);
    env.reset(Some(seed));
    speed(time, |_| {
        for _ in 0..STEPS {
            let action = env.sample_action().expect("the game is live");
            if black_box(env.step(action).expect("the action is legal")).terminated {
                env.reset(None);
            }
        }
        Ok(STEPS)
    })
}

/// A hash of the visits in fixed searches with a fixed network. It is the same on every processor.
pub fn signature(rules: &Rules) -> u32 {
    let weights =
        Weights::random(rules, &HIDDEN, &mut derive(0, "signature", &[])).expect("the widths are allowed");
    let (mut evaluator, mut visits) = (Network::new(&weights).evaluator(), Vec::new());
    for opening in random_openings(rules, 4, 0) {
        let mut game = Game::new(rules);
        opening.moves.iter().for_each(|&hole| game.play(hole).expect("an opening is legal"));
        let mut search = Search::new(&game, SearchOptions::plain());
        while let Some(analysis) =
            search.try_run(&mut evaluator, &Limit::default().nodes(200)).expect("the evaluator fits the game")
        {
            visits.extend(analysis.moves.iter().map(|found| found.visits));
            search.advance(analysis.best().action).expect("the best move is legal");
        }
    }
    derive_seed(0, "signature", &visits) as u32
}
