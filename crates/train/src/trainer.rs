//! The trainer as a library.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use burn::tensor::Device;
use kboo_arena::Player;
use kboo_env::Encoder;
use kboo_net::{Network, probe_states};
use kboo_rules::{Game, State};
use kboo_run::Config;
use kboo_run::folder::{Phase, Saver, Status, StoredRun};
use kboo_run::{DeviceName, Metrics, resolve, teacher_checkpoint};
use kboo_search::RootPolicy;
use kboo_util::random::derive_seed;
use kboo_util::{Error, Result, Stop, with_threads};

use crate::deadline::Deadline;
use crate::endgames::own_tables;
use crate::gpu::{Gpu, open_device};
use crate::learner::Learner;
use crate::meter::Meter;
use crate::model::{Model, ModelEvaluator, SharedModel, build_seeded, check_storable};
use crate::network::InferenceModel;
use crate::resume::{self, Opened};
use crate::selfplay::{MakePolicy, policy_maker};
use crate::state::RunState;
use crate::workers::{Halt, Workers};
use crate::{Activity, RemoteWorkers, algorithm, init_from};

/// How a call of [`Trainer::train`] ended. Either way, all finished iterations are saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The run reached its limit.
    Finished,
    /// It was asked to stop, and can go on.
    Stopped,
}

/// Trains a network by self-play, as the program `trainer` does.
///
/// The run lives in the folder `run.dir`, which this value locks until it is dropped. If that folder
/// already holds a run, it is resumed.
///
/// ```
/// # use {kboo_run::Config, kboo_train::{Outcome, Trainer}};
/// use std::ops::ControlFlow;
///
/// let mut config = Config::from_toml("game.houses = 3 \n run.iterations = 4")?;
/// # let folder = tempfile::tempdir().unwrap();
/// # config.run.dir = folder.path().join("run");
/// let mut trainer = Trainer::new(config)?;
/// let outcome = trainer.train_with(|iteration| match iteration.metrics().iteration {
///     2 => ControlFlow::Break(()),
///     _ => ControlFlow::Continue(()),
/// })?;
/// assert_eq!(outcome, Outcome::Stopped);
/// assert_eq!(trainer.train()?, Outcome::Finished);
/// # Ok::<(), kboo_util::Error>(())
/// ```
pub struct Trainer {
    run: Opened,
    root_policy: Option<MakePolicy>,
    teacher: Option<ModelEvaluator>,
    stop: Stop,
}

/// The run just after an iteration, as the callback of [`Trainer::train_with`] sees it.
#[derive(Clone, Copy)]
pub struct Iteration<'a>(&'a RunState);

impl<'a> Iteration<'a> {
    /// What was measured: the line that `metrics.jsonl` gets.
    pub fn metrics(self) -> &'a Metrics {
        &self.0.metrics
    }

    /// The network as a player that adds this many simulations for each move.
    pub fn player(self, simulations: u64) -> Player {
        self.0.network.player(&format!("iteration {}", self.0.metrics.iteration), simulations)
    }

    /// The network itself, unless it is a model of your own.
    pub fn network(self) -> Option<Network> {
        self.0.network.kernel().cloned()
    }
}

impl Trainer {
    /// Starts the run in `run.dir`, or resumes the one that is there. Nothing is trained yet.
    ///
    /// # Errors
    /// - [`Error::Input`] if a setting is out of range, names a file that cannot
    ///   be used, or asks for another network than the folder holds.
    /// - [`Error::OtherRules`] if the folder or the tables are of another game.
    /// - [`Error::Busy`] if another trainer holds the folder.
    pub fn new(config: Config) -> Result<Self> {
        Ok(Self {
            run: resume::open(&config, None)?,
            root_policy: None,
            teacher: None,
            stop: Stop::default(),
        })
    }

    /// [`Trainer::new`] for a [`Model`] of your own, which `build` makes for the run's encoder. Its random
    /// weights follow from `run.seed`, and of `[network]` only `inputs` plays a part. To resume the run, call
    /// this again with the same architecture.
    ///
    /// # Errors
    /// Those of [`Trainer::new`], and [`Error::Input`] if the model's heads have the wrong shape, a random part
    /// of it is no parameter and so cannot be stored, or the folder holds a run of another model.
    pub fn with_model<M: Model>(config: Config, build: impl Fn(&Encoder, &Device) -> M) -> Result<Self> {
        let stored = StoredRun::read(&config.run.dir);
        let kept = resolve(&config, stored.as_ref().map(|stored| &stored.manifest))?.config;
        let (rules, encoder, seed) =
            (&kept.rules, kept.encoder(), derive_seed(kept.run.seed, "weights", &[]));
        let model = build_seeded(seed, |device| build(&encoder, device));
        let answers = |model: SharedModel, states: &[State]| {
            Learner::new(encoder.clone(), model).freeze()?.evaluate(states, rules.action_count())
        };
        // A model that does not fit is refused before a folder is made.
        answers(model.clone(), &[*Game::new(rules).state(); 2])?;
        if stored.is_none() {
            check_storable(&*model, &*build_seeded(!seed, |device| build(&encoder, device)), |model| {
                answers(model, &probe_states(rules))
            })?;
        }
        Ok(Self {
            run: resume::open(&config, Some(&model))?,
            root_policy: None,
            teacher: None,
            stop: Stop::default(),
        })
    }

    /// [`Trainer::new`] with the settings of a config file.
    ///
    /// # Errors
    /// Those of [`Config::load`] and [`Trainer::new`].
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Config::load(path)?)
    }

    /// Searches each self-play move as a clone of `policy` directs, in place of the settings' Gumbel or
    /// PUCT. The run folder cannot store code, so a program that resumes the run must ask for it again.
    pub fn root_policy(self, policy: impl RootPolicy + Clone + 'static) -> Self {
        Self { root_policy: Some(policy_maker(policy)), ..self }
    }

    /// Has a model of your own play the games, as `selfplay.teacher` does for a built-in network. The run folder
    /// cannot store its code, so a program that resumes the run must ask for it again.
    ///
    /// # Errors
    /// [`Error::OtherRules`] if it plays another game, and [`Error::Input`] if the run has a `selfplay.opponent`.
    pub fn teacher(self, teacher: ModelEvaluator) -> Result<Self> {
        let Config { rules, selfplay, .. } = self.config();
        teacher.encoder.rules().check_same(rules, "the teacher")?;
        if selfplay.has_league() || selfplay.fixed_opponent().is_some() {
            return Err(Error::Input(
                "a teacher takes both seats, so `selfplay.opponent` must be `self`".to_owned(),
            ));
        }
        Ok(Self { teacher: Some(teacher), ..self })
    }

    /// Makes training end soon after `stop` is requested, which another thread or a signal handler can do.
    /// The iteration under way is dropped. To train on afterwards, call [`Stop::reset`] first.
    pub fn stop_on(self, stop: &Stop) -> Self {
        Self { stop: stop.clone(), ..self }
    }

    /// What the user should be told about this start: settings that have changed or have no effect, damage
    /// that was worked around, and files that were set aside. Training can add to them. The trainer itself
    /// prints nothing. What is wrong with a network is in [`Metrics::warnings`].
    pub fn notices(&self) -> &[String] {
        &self.run.notices
    }

    /// The settings in force.
    pub fn config(&self) -> &Config {
        &self.run.manifest.config
    }

    /// The last finished iteration, with its metrics and its network. Before the first, that is iteration 0.
    pub fn latest(&self) -> Iteration<'_> {
        Iteration(&self.run.state)
    }

    /// Whether the run has reached its limit.
    pub fn is_finished(&self) -> bool {
        self.latest().metrics().progress(self.config()) >= 1.0
    }

    /// Trains on `run.threads` threads until the run's limit.
    ///
    /// # Errors
    /// [`Error::Write`] if the folder cannot be written,
    /// [`Error::Failed`] if it is moved meanwhile, or `selfplay.opponent` or the GPU fails, and
    /// [`Error::Diverged`] if the loss turns NaN. The last saved state stays.
    pub fn train(&mut self) -> Result<Outcome> {
        self.train_with(|_| ControlFlow::Continue(()))
    }

    /// The same, with a call of `on_iteration` on this thread after each iteration. If that breaks, the
    /// run is saved and stops there. The time that it takes counts as training time.
    ///
    /// # Errors
    /// Those of [`Trainer::train`].
    pub fn train_with(&mut self, on_iteration: impl FnMut(Iteration) -> ControlFlow<()>) -> Result<Outcome> {
        train_in(self, &Hooks { remote: None, activity: Activity::default(), notify: &|_| () }, on_iteration)
    }
}

/// What the program `trainer` puts around a run.
pub struct Hooks<'a> {
    /// Who plays the games, if not this process.
    pub remote: Option<&'a dyn RemoteWorkers>,
    /// Is kept up to date with the work under way.
    pub activity: Activity,
    /// Gets each new notice as it arises.
    pub notify: &'a dyn Fn(&str),
}

/// [`Trainer::train_with`] with these hooks.
pub fn train_in(
    trainer: &mut Trainer,
    hooks: &Hooks,
    on_iteration: impl FnMut(Iteration) -> ControlFlow<()>,
) -> Result<Outcome> {
    if trainer.is_finished() {
        return Ok(Outcome::Finished);
    }
    trainer.run.folder.report(&Status::new(Phase::Going, None, Vec::new(), trainer.run.notices.clone()))?;
    let outcome = train_on(trainer, hooks, on_iteration);
    let phase = match outcome {
        Ok(Outcome::Finished) => Phase::Finished,
        Ok(Outcome::Stopped) => Phase::Stopped,
        Err(_) => Phase::Failed,
    };
    let (run, error) = (&trainer.run, outcome.as_ref().err().map(Error::to_string));
    let status = Status::new(phase, error, run.state.metrics.warnings.clone(), run.notices.clone());
    let reported = run.folder.report(&status);
    outcome.and_then(|outcome| reported.map(|()| outcome))
}

/// Trains a run that has not reached its limit.
fn train_on(
    trainer: &mut Trainer,
    Hooks { remote, activity, notify }: &Hooks,
    mut on_iteration: impl FnMut(Iteration) -> ControlFlow<()>,
) -> Result<Outcome> {
    let Trainer {
        run: Opened { folder, manifest, state, tables, records, notices },
        root_policy,
        teacher,
        stop,
    } = trainer;
    let mut tell = |new: Vec<String>| notices.extend(new.into_iter().inspect(|notice| notify(notice)));
    let config = manifest.config.clone();
    let mut saver = Saver::start(folder, manifest, state)?;
    tell(saver.take_notices());
    let teacher = match teacher {
        Some(own) => Some(InferenceModel::new(own.clone())?),
        None => teacher_checkpoint(&config)?.map(|teacher| teacher.weights.into()),
    };
    let prepare = |device| {
        let player = remote.is_none().then(|| teacher.as_ref().unwrap_or(&state.network));
        let prepare = || Gpu::prepare(&config, device, &state.learner, player, stop);
        activity.tuning.during(1, || with_threads(config.run.threads, prepare))?
    };
    let gpu =
        (config.run.device != DeviceName::Cpu).then(|| open_device(config.run.device).and_then(prepare));
    let gpu = gpu.transpose().map_err(|error| resumable(error, state))?;
    if gpu.as_ref().is_some_and(|gpu| !gpu.plays())
        && remote.is_none()
        && config.selfplay.in_flight != Some(0)
    {
        tell(vec![
            "Self-play runs on the processor, which is faster than the GPU for this network.".to_owned(),
        ]);
    }
    // The clock starts once a GPU has tuned its programs.
    let mut meter = Meter::start(&state.metrics, Instant::now());
    let deadline = Deadline::start(&config, &state.metrics, stop);
    if tables.is_none() {
        *tables =
            with_threads(config.run.threads, || own_tables(&config, &deadline.soft, &activity.tables))??;
    }
    let mut workers =
        Workers::new(&config, root_policy.clone(), tables.as_ref(), *remote, &deadline, activity.clone())?;
    (workers.records, workers.teacher, workers.gpu) = (records.as_ref(), teacher, gpu);
    workers.parent = init_from::parent(&config, state);
    let mut is_saved = true;
    let halted = algorithm::train(&config, state, &workers, &mut meter, |state| {
        saver.save(state).inspect_err(|_| is_saved = false)?;
        tell(saver.take_notices());
        Ok(on_iteration(Iteration(state)))
    });
    if let Err(Halt::OutOfTime(advice)) = halted {
        let iteration = state.metrics.iteration + 1;
        state.metrics.seconds = meter.seconds();
        state
            .metrics
            .warnings
            .push(format!("The time ran out before iteration {iteration} {advice}, or raise `run.minutes`."));
    }
    if halted.is_err() && is_saved {
        saver.stop_at(state)?;
        tell(saver.take_notices());
    }
    match halted {
        Err(Halt::Failed(error)) if is_saved => Err(resumable(error, state)),
        Err(Halt::Failed(error)) => Err(error),
        _ if state.metrics.progress(&config) >= 1.0 => Ok(Outcome::Finished),
        _ => Ok(Outcome::Stopped),
    }
}

/// The same error, with the news that the run is saved in this state.
fn resumable(error: Error, state: &RunState) -> Error {
    let Error::Failed(cause) = error else { return error };
    let iteration = state.metrics.iteration;
    Error::Failed(format!("{cause} (the run is saved after iteration {iteration}, and can be resumed)"))
}
