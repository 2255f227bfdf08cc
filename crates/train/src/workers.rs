//! Where a run's work is done: on its own threads, or for self-play also on other machines.

use std::sync::{Arc, OnceLock};

use burn::tensor::Device;
use kboo_arena::Scale;
use kboo_run::{Config, DeviceName};
use kboo_solve::Tables;
use kboo_util::{Error, Result, thread_pool};
use rayon::ThreadPool;

use crate::Activity;
use crate::deadline::Deadline;
use crate::gpu::Gpu;
use crate::health::HealthCheck;
use crate::kernels::Losses;
use crate::league::League;
use crate::learner::{Learner, Schedule, shard_count};
use crate::network::InferenceModel;
use crate::rating::{Rated, Rater, RatingContext};
use crate::records::Records;
use crate::remote::{RemoteWorkers, play_remotely};
use crate::replay::{Chunk, Replay};
use crate::selfplay::{MakePolicy, SelfPlay, SelfPlayData};
use crate::truth::TruthSamples;
use kboo_run::Metrics;

/// Why an iteration is dropped, and the run ends.
#[derive(Debug)]
pub(crate) enum Halt {
    Stopped,
    /// The limit of time came before the iteration had anything to show. This is advice on what to lower.
    OutOfTime(&'static str),
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// The threads that are the learner's while games are played beside it. If the games took them all, the learner
/// would do most of its work after the last game, when it has no use for half of the threads.
pub(crate) fn learner_threads(config: &Config) -> usize {
    let shards = if config.run.device == DeviceName::Cpu { shard_count(config.learner.batch) } else { 1 };
    shards.min(config.run.threads / 2).max(1)
}

pub(crate) struct Workers<'a> {
    config: &'a Config,
    pool: ThreadPool,
    self_play: SelfPlay,
    tables: Option<&'a Tables>,
    scale: OnceLock<Scale>,
    remote: Option<&'a dyn RemoteWorkers>,
    deadline: &'a Deadline,
    activity: Activity,
    pub records: Option<&'a Records>,
    /// The network that plays the games, if that is not the run's own.
    pub teacher: Option<InferenceModel>,
    /// The network that the run began with, if that was trained.
    pub parent: Option<InferenceModel>,
    pub gpu: Option<Gpu>,
    pub health: HealthCheck<'a>,
    pub truth: TruthSamples,
}

impl<'a> Workers<'a> {
    pub fn new(
        config: &'a Config,
        policy: Option<MakePolicy>,
        tables: Option<&'a Arc<Tables>>,
        remote: Option<&'a dyn RemoteWorkers>,
        deadline: &'a Deadline,
        activity: Activity,
    ) -> Result<Self> {
        let mut self_play = SelfPlay::new(config)?.stop_on(&deadline.soft);
        self_play.finished = activity.games.clone();
        if let Some(policy) = policy {
            self_play = self_play.policy_from(policy);
        }
        if let Some(tables) = tables {
            self_play = self_play.tables(tables.clone())?;
        }
        let tables = tables.map(Arc::as_ref);
        // Where remote games want the same cores, the learner's threads would waste them waiting for each other.
        let shares_cores = remote.is_some_and(RemoteWorkers::share_cores);
        let pool = thread_pool(config.run.threads.div_ceil(if shares_cores { 2 } else { 1 }))?;
        Ok(Self {
            config,
            pool,
            self_play,
            tables,
            scale: OnceLock::new(),
            remote,
            deadline,
            activity,
            records: None,
            teacher: None,
            parent: None,
            gpu: None,
            health: HealthCheck::new(config),
            truth: TruthSamples::new(&config.rules, config.selfplay.reward, tables)?,
        })
    }

    /// Work that was asked to stop may be incomplete, so its result is dropped.
    fn unless_stopped<T>(&self, result: T) -> Result<T, Halt> {
        if self.deadline.asked.is_requested() { Err(Halt::Stopped) } else { Ok(result) }
    }

    /// The games of an iteration: all of them, or those that ended before the time was up.
    pub fn play(
        &self,
        network: &InferenceModel,
        league: &League,
        iteration: u64,
    ) -> Result<Arc<Chunk>, Halt> {
        let network = self.teacher.as_ref().unwrap_or(network);
        let plan = league.oppose(self.self_play.clone().iteration(iteration), &self.config.selfplay);
        let data = self.activity.games.during(self.config.selfplay.games, || match self.remote {
            None => self.pool.install(|| match &self.gpu {
                Some(gpu) => gpu.self_play(network, &plan),
                None => network.self_play(&plan),
            }),
            Some(remote) => plan.data(play_remotely(
                remote,
                self.config,
                network,
                league,
                self.tables,
                iteration,
                &self.deadline.soft,
            )?),
        });
        let data = self.unless_stopped(data)??;
        if data.is_empty() {
            return Err(Halt::OutOfTime(match self.config.selfplay.fixed_opponent() {
                Some(_) => {
                    "had played one game; let `selfplay.opponent` think less, lower `selfplay.simulations`"
                }
                None => "had played one game; lower `selfplay.simulations`",
            }));
        }
        Ok(Arc::new(Chunk { iteration, data }))
    }

    /// The games of the next iteration, unless the time is up before all have ended.
    pub fn play_ahead(
        &self,
        network: &InferenceModel,
        league: &League,
        iteration: u64,
    ) -> Result<Option<Arc<Chunk>>, Halt> {
        match self.play(network, league, iteration) {
            Err(Halt::OutOfTime(_)) => Ok(None),
            played => {
                Ok(Some(played?).filter(|chunk| chunk.data.scores().len() == self.config.selfplay.games))
            }
        }
    }

    /// Takes the steps of `schedule`, or as many as the time allows, and gives their losses. Before them come the
    /// losses on `unseen` games, unless there are none or the time is up.
    pub fn learn(
        &self,
        learner: &mut Learner,
        unseen: &SelfPlayData,
        replay: &Replay,
        schedule: &Schedule,
    ) -> Result<(Option<Losses>, Losses), Halt> {
        let (steps, device) =
            (&self.activity.steps, self.gpu.as_ref().map_or_else(Device::flex, |gpu| gpu.device.clone()));
        let (held_out, losses) = learner.on(&device, |learner| {
            let held_out = learner.test(unseen, &self.deadline.soft).filter(|_| !unseen.is_empty());
            let learn = || learner.learn(&self.config.learner, replay, schedule, self.deadline, steps);
            (held_out, steps.during(schedule.steps, learn))
        })?;
        let advice = "had learned one batch; lower `learner.batch` or `network.hidden`";
        Ok((held_out, losses.ok_or(Halt::OutOfTime(advice))?))
    }

    /// The network as it is quickest for tests and ratings.
    pub fn for_small_batches(&self, network: &InferenceModel) -> Result<InferenceModel> {
        self.gpu.as_ref().map_or_else(|| Ok(network.clone()), |gpu| gpu.for_small_batches(network))
    }

    /// Rates the network of the iteration between `before` and `now`, if that is due.
    pub fn rate(
        &self,
        rater: &mut Rater,
        network: &InferenceModel,
        before: &Metrics,
        now: &Metrics,
    ) -> Result<Rated, Halt> {
        let context = &RatingContext {
            config: self.config,
            scale: &self.scale,
            parent: self.parent.as_ref(),
            deadline: self.deadline,
            gauge: &self.activity.rating,
            simulation_cost: self.gpu.as_ref().map_or(1.0, |gpu| gpu.simulation_cost),
        };
        let network = &self.for_small_batches(network)?;
        let rated = self.pool.install(|| rater.rate(context, network, [before, now]));
        Ok(self.unless_stopped(rated)??)
    }

    /// Learns and plays at the same time, and gives both results.
    pub fn side_by_side<L: Send, P: Send>(
        &self,
        learn: impl FnOnce() -> Result<L, Halt> + Send,
        play: impl FnOnce() -> Result<P, Halt> + Send,
    ) -> Result<(L, P), Halt> {
        let (learned, played) = match self.remote {
            None => {
                // One thread is the learner's in any case, and it joins the games by itself afterwards.
                let (reserved, threads) = (&self.self_play.reserved, learner_threads(self.config));
                reserved.set(if threads > 1 { threads } else { 0 });
                self.pool.join(|| (learn(), reserved.set(0)).0, play)
            }
            // Waiting for other machines must not take a thread from the learner.
            Some(_) => std::thread::scope(|scope| {
                let waiting = scope.spawn(play);
                (
                    self.pool.install(learn),
                    waiting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                )
            }),
        };
        self.unless_stopped(())?;
        Ok((learned?, played?))
    }
}
