//! The speed of the environment, of self-play and of the learner, on fixed work.

use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use kboo_engine::Result;
use kboo_engine::arena::random_openings;
use kboo_engine::net::{Network, Simd, Weights};
use kboo_engine::random::{derive, derive_seed};
use kboo_engine::search::{Limit, Search, SearchOptions};
use kboo_env::Env;
use kboo_rules::{Game, Rules};
use serde::Serialize;

use crate::Config;
use crate::selfplay::SelfPlay;
use crate::training::Training;

/// The iterations that train the network first: an untrained one has fewer zeros to skip.
const TRAINING_ITERATIONS: u64 = 30;
const HIDDEN: [usize; 3] = [128, 64, 64];
const SIMULATIONS: u64 = 64;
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
    let (threads, go_on) = (rayon::current_num_threads(), AtomicBool::new(false));
    let mut config = Config { rules: rules.clone(), ..Config::default() };
    (config.run.seed, config.run.iterations, config.rating.share) = (seed, Some(TRAINING_ITERATIONS), 0.0);
    (config.network.hidden, config.selfplay.simulations) = (HIDDEN.to_vec(), SIMULATIONS);

    stage("environment");
    let env_steps_per_s =
        rayon::broadcast(|thread| env_speed(rules, seed ^ thread.index() as u64, time)).iter().sum();

    stage("training a network");
    let mut training = Training::new(&config)?;
    for _ in 0..TRAINING_ITERATIONS {
        training = training.next(&config, None, None, &|| 0.0, &go_on)?.expect("nothing stops it");
    }

    stage("self-play");
    let network = Network::new(&training.learner.weights());
    config.selfplay.games = GAMES_PER_THREAD * threads;
    let selfplay_sims_per_s = speed(time, |round| {
        let iteration = TRAINING_ITERATIONS + 1 + round;
        let play = SelfPlay { settings: &config.selfplay, network: &network, tables: None, seed, iteration };
        let games = play.play(0..config.selfplay.games, &go_on).expect("no table can fail");
        games.iter().flatten().map(|game| game.simulations).sum()
    });

    stage("learner");
    let mut rng = derive(seed, "bench", &[]);
    let learner_samples_per_s = speed(time, |_| {
        training.learner.learn(&config.learner, &training.replay, (LEARNER_STEPS, 1e-4), &mut rng, &go_on);
        (LEARNER_STEPS * config.learner.batch) as u64
    });
    let (simd, signature) = (Simd::best().to_string(), signature(rules));
    Ok(Figures { env_steps_per_s, selfplay_sims_per_s, learner_samples_per_s, simd, signature, threads })
}

/// Repeats `work`, which says how much it did, for at least `time`; gives the amount a second.
fn speed(time: Duration, mut work: impl FnMut(u64) -> u64) -> f64 {
    let (started, mut rounds, mut done) = (Instant::now(), 0, 0);
    while rounds == 0 || started.elapsed() < time {
        done += work(rounds);
        rounds += 1;
    }
    (done as f64 / started.elapsed().as_secs_f64()).round()
}

fn env_speed(rules: &Rules, seed: u64, time: Duration) -> f64 {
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
        STEPS
    })
}

/// A hash of the visits in fixed searches with a fixed network. It is the same on every processor.
pub fn signature(rules: &Rules) -> u32 {
    let weights = Weights::random(rules, &HIDDEN, &mut derive(0, "signature", &[]));
    let (mut evaluator, mut visits) = (Network::new(&weights).evaluator(), Vec::new());
    for opening in random_openings(rules, 4, 0) {
        let mut game = Game::new(rules);
        opening.moves.iter().for_each(|&hole| game.play(hole).expect("an opening is legal"));
        let mut search = Search::new(&game, SearchOptions::default());
        while let Some(analysis) = search.run(&mut evaluator, &Limit::default().nodes(200)) {
            visits.extend(analysis.moves.iter().map(|found| found.visits));
            search.advance(analysis.best().action).expect("the best move is legal");
        }
    }
    derive_seed(0, "signature", &visits) as u32
}
