//! One start of the program, and each run that it trains.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use kboo_arena::nearest_champion;
use kboo_run::{Config, Metrics, is_champion};
use kboo_train::{Activity, Hooks, Outcome, RemoteWorkers, Trainer, train_in};
use kboo_util::{Result, Stop};

use super::progress::ProgressLine;
use crate::cli::progress::spinner;
use crate::cli::terminal::{log, quoted};

const TICK: Duration = Duration::from_millis(250);
/// A run that opens within this time is stopped in the ordinary way, with its result printed.
const QUICK_OPENING: Duration = Duration::from_secs(2);

/// What one start of the trainer gives to each of its runs.
pub struct Start<'a> {
    /// The words that started it.
    pub command: &'a [OsString],
    pub remote: Option<&'a dyn RemoteWorkers>,
    pub stop: &'a Stop,
}

impl Start<'_> {
    /// Starts or resumes a run, and shows its progress.
    pub fn train(&self, config: Config) -> Result<(Outcome, Metrics)> {
        let mut trainer = self.open(config)?.stop_on(self.stop);
        trainer.notices().iter().for_each(log);
        let config = trainer.config().clone();
        let (rules, folder, threads) = (&config.rules, config.run.dir.display(), config.run.threads);
        let threads = format!("{threads} thread{}", if threads == 1 { "" } else { "s" });
        log(match trainer.latest().metrics().iteration {
            _ if trainer.is_finished() => {
                format!(
                    "The run in {folder} has reached its limit, `{}`; raise that to carry it on.",
                    config.run.limit()
                )
            }
            0 => format!("Training {rules} in {folder} on {threads}{}.", origin(&config)),
            iteration => format!(
                "Resuming {rules} in {folder} after iteration {iteration}, on {threads}, up to `{}`.",
                config.run.limit()
            ),
        });
        let (progress, activity) =
            (ProgressLine::new(&config, trainer.latest().metrics()), Activity::default());
        let hooks = Hooks {
            remote: self.remote,
            activity: activity.clone(),
            notify: &|notice| progress.tell(notice),
        };
        let train = || {
            train_in(&mut trainer, &hooks, |iteration| {
                progress.show(iteration.metrics());
                ControlFlow::Continue(())
            })
        };
        let outcome = while_ticking(train, || progress.show_activity(&activity))?;
        progress.warn(trainer.latest().metrics());
        Ok((outcome, trainer.latest().metrics().clone()))
    }

    /// Opens a run. Reading large tables or a large replay buffer can take long and has nothing to save,
    /// so a request to stop then ends the program.
    fn open(&self, config: Config) -> Result<Trainer> {
        let (bar, began) = (spinner("reading the run and its tables"), Instant::now());
        let leave_if_asked = || {
            if self.stop.is_requested() && began.elapsed() >= QUICK_OPENING {
                bar.finish_and_clear();
                log(format_args!("Stopped before training began. Go on: {}", self.same_command()));
                std::process::exit(0);
            }
        };
        let trainer = while_ticking(|| Trainer::new(config), leave_if_asked);
        bar.finish_and_clear();
        trainer
    }

    /// The command that started the program, as a shell takes it.
    pub fn same_command(&self) -> String {
        self.command.iter().map(|word| quoted(word.display())).collect::<Vec<_>>().join(" ")
    }
}

/// What a new run starts from, if that is a trained network.
fn origin(config: &Config) -> String {
    match &config.run.init_from {
        Some(path) if is_champion(path) => {
            let of = nearest_champion(&config.rules).map(|champion| champion.weights.rules().to_string());
            format!(", from the champion of {}", of.unwrap_or_default())
        }
        Some(path) => format!(", from {}", path.display()),
        None => String::new(),
    }
}

/// Does `work` on this thread, while another calls `tick` a few times a second.
fn while_ticking<T>(work: impl FnOnce() -> T, tick: impl Fn() + Send) -> T {
    std::thread::scope(|scope| {
        let (_working, ended) = channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
        });
        work()
    })
}
