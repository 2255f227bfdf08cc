//! What `kboo device` checks and times.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use burn::tensor::Device;
use kboo_arena::{Match, Player, Summary, player};
use kboo_run::{Config, DeviceName, Metrics, resolve};
use kboo_util::{Error, Result, Stop, with_threads};
use serde::Serialize;

use super::agreement::{Agreement, compare};
use super::{speed, trained_from};
use crate::activity::{Activity, Gauge};
use crate::deadline::Deadline;
use crate::gpu::{Gpu, adapter, open_device};
use crate::init_from::first_state;
use crate::kernels::is_processor;
use crate::learner::{Learner, Schedule};
use crate::network::InferenceModel;
use crate::replay::{Chunk, Replay};
use crate::selfplay::SelfPlay;
use crate::state::RunState;
use crate::workers::Workers;

/// The games of a match, and the simulations of its moves.
const GAMES: usize = 400;
const SIMULATIONS: u64 = 32;
/// A run has learned if it scores more than this against `greedy`, and against its own first network.
const LEARNED_SCORE: f64 = 0.6;
/// The iterations before the cores are timed.
const CORES_WARM_UP: u64 = 5;

/// A device, and the settings that it is tried with.
pub struct Trial {
    config: Config,
    device: Device,
    /// The end of its run, once that has been trained.
    trained: OnceLock<RunState>,
}

/// How fast the two halves of a run are, each by itself.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Speeds {
    /// On the processor this is the kernel, on all threads.
    pub selfplay_sims_per_s: f64,
    /// On a GPU this counts the copying of the learner, there and back, for each iteration's steps.
    pub learner_samples_per_s: f64,
}

/// How a run to the config's limit went.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Training {
    /// The iterations that it finished.
    pub iterations: u64,
    /// The simulations of its self-play.
    pub simulations: u64,
    /// The score of its last network against `greedy`.
    pub score_against_greedy: f64,
    /// That against its first network, since a search may beat `greedy` without any training.
    pub score_against_start: f64,
    /// That against the network of the same run on the processor, at equal simulations.
    pub score_against_processor: Option<f64>,
}

/// The simulations a second of whole iterations under the default settings.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cores {
    /// The threads that they had.
    pub threads: usize,
    /// Their speed.
    pub sims_per_s: f64,
    /// How many times that of one thread it is.
    pub speedup: f64,
}

impl Training {
    /// What is wrong, if anything.
    pub fn fault(&self) -> Option<String> {
        let scores =
            [(self.score_against_start, "its first network"), (self.score_against_greedy, "`greedy`")];
        let (score, opponent) = scores.into_iter().find(|(score, _)| *score <= LEARNED_SCORE)?;
        Some(format!(
            "after {} iterations the run scores only {score} against {opponent}; if it was merely short, raise its limit",
            self.iterations
        ))
    }
}

impl Trial {
    /// Opens the device of `run.device`. Nothing that it does is written to a folder.
    pub fn new(config: &Config) -> Result<Self> {
        let mut config = resolve(config, None)?.config;
        let others = [
            ("selfplay.opponent", config.selfplay.has_opponents()),
            ("selfplay.teacher", config.selfplay.teacher.is_some()),
            ("replay.records", config.replay.records.is_some()),
        ];
        if let Some((key, _)) = others.iter().find(|(_, is_set)| *is_set) {
            return Err(Error::Input(format!(
                "`{key}`: a device is tried with plain self-play, so leave that key out"
            )));
        }
        config.rating.share = 0.0;
        Ok(Self { device: open_device(config.run.device)?, config, trained: OnceLock::new() })
    }

    /// What the device calls itself.
    pub fn name(&self) -> String {
        adapter(&self.device).map_or_else(|| "the processor".to_owned(), |adapter| adapter.name)
    }

    /// The same trial on the processor, unless that is its device.
    pub fn on_processor(&self) -> Option<Self> {
        let mut config = self.config.clone();
        config.run.device = DeviceName::Cpu;
        (!is_processor(&self.device)).then(|| Self {
            config,
            device: Device::flex(),
            trained: OnceLock::new(),
        })
    }

    /// Compares the device with the processor.
    pub fn agreement(&self) -> Result<Agreement> {
        with_threads(self.config.run.threads, || compare(&self.config, &self.device))?
    }

    /// Times self-play and the learner for at least `time` each. They get the network that `trainee` has trained, if it
    /// has, since the processor is faster with the many zeros of a trained one.
    pub fn speeds(&self, time: Duration, trainee: &Self) -> Result<Speeds> {
        let mut config = self.config.clone();
        config.selfplay.in_flight.get_or_insert(Gpu::usual_in_flight(&config));
        with_threads(config.run.threads, || {
            let RunState { mut learner, network, .. } =
                trainee.trained.get().cloned().map_or_else(|| first_state(&config, None), Ok)?;
            let gpu = self.gpu(&config, &learner, &network)?;
            let (plan, mut replay) = (SelfPlay::new(&config)?, Replay::default());
            let play = |iteration| {
                let plan = plan.clone().iteration(iteration);
                gpu.as_ref().map_or_else(|| network.self_play(&plan), |gpu| gpu.self_play(&network, &plan))
            };
            // Games in flight do work for later iterations too, so what has ended says little of the speed.
            let so_far = || gpu.as_ref().and_then(Gpu::simulations);
            let (mut before, mut positions) = (0, 0);
            let selfplay_sims_per_s = speed(time, |round| {
                let data = play(round + 1)?;
                let simulations =
                    so_far().map_or(data.simulations(), |now| now - std::mem::replace(&mut before, now));
                positions = data.len();
                replay.push(Chunk { iteration: round + 1, data }.into());
                Ok(simulations)
            })?;
            let (schedule, deadline) =
                (Schedule::new(&config, &Metrics::default(), 0, positions), Deadline::none(&Stop::default()));
            let learner_samples_per_s = speed(time, |seed| {
                let schedule = &Schedule { seed, ..schedule };
                let losses = learner.on(&self.device, |learner| {
                    learner.learn(&config.learner, &replay, schedule, &deadline, &Gauge::default())
                })?;
                Ok(losses.map_or(0, |losses| losses.samples))
            })?;
            Ok(Speeds { selfplay_sims_per_s, learner_samples_per_s })
        })?
    }

    /// Trains to the config's limit. With `rival`, that trains too, and their networks play a match.
    pub fn training(&self, rival: Option<&Self>) -> Result<Training> {
        let (state, rules) = (self.train()?, &self.config.rules);
        let score = |opponent: &Player| -> Result<f64> {
            let own = state.network.player("network", SIMULATIONS);
            let games =
                with_threads(self.config.run.threads, || Match::new(rules, [&own, opponent], GAMES).play())??;
            Ok(Summary::of(&games).map_or(0.0, |summary| summary.score))
        };
        let against = |rival: &Self| score(&rival.train()?.network.player("rival", SIMULATIONS));
        Ok(Training {
            iterations: state.metrics.iteration,
            simulations: state.metrics.simulations,
            score_against_greedy: score(&player("greedy", rules)?)?,
            score_against_start: score(
                &first_state(&self.config, None)?.network.player("start", SIMULATIONS),
            )?,
            score_against_processor: rival.map(against).transpose()?,
        })
    }

    /// Trains by the default settings of the config's game for `time` on 1, 2, 4 and more threads, up to `run.threads`.
    pub fn cores(&self, time: Duration) -> Result<Vec<Cores>> {
        let most = self.config.run.threads;
        let counts =
            std::iter::successors(Some(1), |&threads| (threads < most).then(|| most.min(2 * threads)));
        let mut all: Vec<Cores> = Vec::new();
        for threads in counts {
            let mut asked = Config::default();
            (asked.rules, asked.run.threads, asked.rating.share) = (self.config.rules.clone(), threads, 0.0);
            // All get the network and the simulations that the default limit gives to the most threads.
            let mut config = resolve(&asked, None)?.config;
            asked.run.threads = most;
            let widest = resolve(&asked, None)?.config;
            (config.network, config.selfplay.simulations) = (widest.network, widest.selfplay.simulations);
            config.run.iterations = Some(CORES_WARM_UP);
            let warm = run(&config, first_state(&config, None)?, None)?;
            let (before, started) = (warm.metrics.clone(), Instant::now());
            (config.run.iterations, config.run.minutes) =
                (None, (before.seconds + time.as_secs_f64()) / 60.0);
            let simulations = run(&config, warm, None)?.metrics.simulations - before.simulations;
            let sims_per_s = (simulations as f64 / started.elapsed().as_secs_f64()).round();
            let speedup =
                all.first().map_or(1.0, |one| (100.0 * sims_per_s / one.sims_per_s).round() / 100.0);
            all.push(Cores { threads, sims_per_s, speedup });
        }
        Ok(all)
    }

    fn gpu(&self, config: &Config, learner: &Learner, player: &InferenceModel) -> Result<Option<Gpu>> {
        let prepare = || Gpu::prepare(config, self.device.clone(), learner, Some(player), &Stop::default());
        (!is_processor(&self.device)).then(prepare).transpose()
    }

    fn train(&self) -> Result<&RunState> {
        let (config, state) = (&self.config, first_state(&self.config, None)?);
        let gpu = with_threads(config.run.threads, || self.gpu(config, &state.learner, &state.network))??;
        let end = run(config, state, gpu)?;
        Ok(self.trained.get_or_init(|| end))
    }
}

/// Takes a run without a folder or tables to its limit.
fn run(config: &Config, state: RunState, gpu: Option<Gpu>) -> Result<RunState> {
    let deadline = Deadline::start(config, &state.metrics, &Stop::default());
    let mut workers = Workers::new(config, None, None, None, &deadline, Activity::default())?;
    workers.gpu = gpu;
    trained_from(state, config, &workers)
}
