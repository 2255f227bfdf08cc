//! A run's work on a GPU.
//!
//! The run's state always lies on the processor. An iteration copies the learner to the device and back, so a run
//! can be saved after the device has failed, and resumed on another.

mod device;
mod server;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use burn::tensor::{Device, Tensor};
use kboo_net::probe_states;
use kboo_rules::State;
use kboo_run::Config;
use kboo_search::{Evaluator, Policy, Rollouts};
use kboo_util::{Result, Stop};

pub(crate) use self::device::{adapter, guarded, open_device, software_warning};
use crate::activity::Gauge;
use crate::deadline::Deadline;
use crate::learner::{Learner, Schedule};
use crate::model::{SMALLEST_BATCH, Sparse};
use crate::network::InferenceModel;
use crate::replay::{Chunk, Replay};
use crate::selfplay::{InFlight, SelfPlay, SelfPlayData};

/// By default, the games in flight are those of so many iterations, up to a bound.
const ITERATIONS_IN_FLIGHT: usize = 8;
const MOST_IN_FLIGHT: usize = 32_768;
/// The groups of games for each core. While one waits for the device, the core searches another.
const GROUPS_PER_CORE: usize = 2;
/// About how much longer a simulation takes among thousands of trees, none of which stays in a cache.
const SECONDS_IN_FLIGHT: f64 = 1e-6;
const TIMINGS: usize = 3;

pub(crate) struct Gpu {
    pub device: Device,
    /// The games of self-play, unless the processor plays them.
    in_flight: Option<Mutex<InFlight>>,
    threads: usize,
    /// What a simulation of self-play takes, as a share of the time for one of a rating.
    pub simulation_cost: f64,
}

impl Gpu {
    /// Readies a device for a run whose games `player` plays, unless a cluster does. burn compiles and tunes its programs for each size at
    /// their first use. So this tries all sizes, which also shows whether they fit the card.
    pub fn prepare(
        config: &Config,
        device: Device,
        learner: &Learner,
        player: Option<&InferenceModel>,
        stop: &Stop,
    ) -> Result<Self> {
        let (settings, threads) = (&config.selfplay, config.run.threads);
        let schedule = Schedule { steps: 1, rate: 0.0, seed: 0, draw_weight: 1.0 };
        // Tuning is slow, so the largest array of a step is tried first.
        let widest = config.network.architecture().widths(&config.rules).into_iter().max().unwrap_or(1);
        guarded(&device, || {
            Tensor::<2>::ones([config.learner.batch, widest], &device).slice([0..1, 0..1]).into_data()
        })?;
        let replay = quick_games(config)?;
        learner.clone().on(&device, |learner| {
            learner.learn(&config.learner, &replay, &schedule, &Deadline::none(stop), &Gauge::default())
        })?;

        let mut gpu = Self { device, in_flight: None, threads, simulation_cost: 1.0 };
        // Opponents are asked in small batches, which never pay for a built-in network.
        let has_opponents = config.selfplay.has_opponents();
        let Some(player) = player.filter(|player| !has_opponents || player.kernel().is_none()) else {
            return Ok(gpu);
        };
        let games = settings.in_flight.unwrap_or(Self::usual_in_flight(config));
        let probes = probe_states(&config.rules);
        let here = seconds_on_one_core(player, &probes, config.rules.action_count())?;
        let is_open = settings.in_flight.is_none();
        if games == 0 || is_open && here < SECONDS_IN_FLIGHT {
            return Ok(gpu);
        }
        let (evaluator, mut times) = (player.in_burn().on(&gpu.device)?, Vec::new());
        let doubling =
            std::iter::successors(Some(SMALLEST_BATCH), |size| Some(2 * size).filter(|_| *size < games));
        for size in doubling.take_while(|&size| size == SMALLEST_BATCH || !stop.is_requested()) {
            let states: Vec<State> = probes.iter().cycle().take(size).copied().collect();
            let positions = Sparse::of_states(&evaluator.encoder, &states);
            times.push(seconds_each(size, || evaluator.outputs(positions.clone()))?);
        }
        // About half of the games wait for the device at a time.
        let there = times[times.len().saturating_sub(2)].max(SECONDS_IN_FLIGHT / threads as f64);
        if !is_open || there < here / threads as f64 {
            gpu.in_flight = Some(InFlight::new(games, GROUPS_PER_CORE * threads).into());
            let of_rating = if player.kernel().is_some() { here / threads as f64 } else { times[0] };
            gpu.simulation_cost = if has_opponents { 1.0 } else { (there / of_rating).min(1.0) };
        }
        Ok(gpu)
    }

    /// The default of `selfplay.in_flight`, if the device plays.
    pub fn usual_in_flight(config: &Config) -> usize {
        (ITERATIONS_IN_FLIGHT * config.selfplay.games).min(MOST_IN_FLIGHT)
    }

    /// The simulations that the device has served, if it plays.
    pub fn simulations(&self) -> Option<u64> {
        Some(self.in_flight.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner).simulations())
    }

    /// Whether self-play is faster on the device, or was asked to run there.
    pub fn plays(&self) -> bool {
        self.in_flight.is_some()
    }

    /// The network as it is quickest in small batches. Only a user's own model moves to the device for those.
    pub fn for_small_batches(&self, network: &InferenceModel) -> Result<InferenceModel> {
        match network {
            InferenceModel::Burn(evaluator) if self.plays() => {
                evaluator.on(&self.device).map(InferenceModel::Burn)
            }
            _ => Ok(network.clone()),
        }
    }

    /// The games of an iteration, wherever they are played fastest.
    pub fn self_play(&self, network: &InferenceModel, plan: &SelfPlay) -> Result<SelfPlayData> {
        let Some(in_flight) = self.in_flight.as_ref().filter(|_| !plan.has_opponents()) else {
            return self.for_small_batches(network)?.self_play(plan);
        };
        let mut in_flight = in_flight.lock().unwrap_or_else(PoisonError::into_inner);
        let evaluator = network.in_burn().on(&self.device)?;
        plan.data(server::serve(&evaluator, self.threads, |server| in_flight.play(plan, || server.client()))?)
    }
}

/// A few games of the run's rules, for steps whose result does not matter.
pub(crate) fn quick_games(config: &Config) -> Result<Replay> {
    let mut quick = Config::default();
    (quick.rules, quick.network.inputs) = (config.rules.clone(), config.network.inputs);
    (quick.selfplay.games, quick.selfplay.simulations) = (8, 2);
    let data = SelfPlay::new(&quick)?.play(|| Rollouts::new(&config.rules, 0))?;
    let mut replay = Replay::default();
    replay.push(Arc::new(Chunk { iteration: 1, data }));
    Ok(replay)
}

/// The time that the processor takes to evaluate a position.
fn seconds_on_one_core(network: &InferenceModel, states: &[State], actions: usize) -> Result<f64> {
    let Some(kernel) = network.kernel() else {
        return seconds_each(states.len(), || network.evaluate(states, actions));
    };
    let (mut evaluator, mut logits) = (kernel.evaluator(), Policy::default());
    seconds_each(states.len(), || {
        Ok(states.iter().map(|state| evaluator.evaluate_once(state, &mut logits, actions)).sum::<f32>())
    })
}

/// The time that `work` takes for each of its `positions`, at the best of a few tries. The first may have to compile.
fn seconds_each<T>(positions: usize, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    (0..TIMINGS).try_fold(f64::MAX, |least, _| {
        let started = Instant::now();
        work()?;
        Ok(least.min(started.elapsed().as_secs_f64() / positions as f64))
    })
}
