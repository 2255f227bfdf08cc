//! A run: its folder opened or resumed, and iterations until its limit.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use kboo_engine::{Error, Result, thread_pool};
use kboo_rules::Capture;

use crate::config::SelfPlaySettings;
use crate::endgames::Endgames;
use crate::folder::{Folder, Journal};
use crate::snapshot::Snapshot;
use crate::training::Training;
use crate::{Config, Farm, Metrics};

/// A commit waits this many times as long as the last one took, so saving costs about 1% of the time.
const COMMIT_SPACING: u32 = 100;
/// But no longer than this, however slow the disk.
const LONGEST_UNSAVED: Duration = Duration::from_secs(10);

/// How a start of a run ended. All of its finished iterations are saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It reached its limit.
    Finished,
    /// It was asked to stop.
    Stopped,
}

/// A run whose folder this process holds.
pub struct Run {
    folder: Folder,
    snapshot: Snapshot,
    endgames: Option<Endgames>,
}

impl Run {
    /// Starts the run in `run.dir`, or resumes the one that is there. `notify` gets what the user
    /// should know: a damaged state, and settings that have changed.
    pub fn open(mut config: Config, notify: impl Fn(&str)) -> Result<Self> {
        let options = config.rules.options();
        if options.capture == Capture::Steal && options.move_limit == 0 {
            notify(
                "With four rows a game can take millions of moves; if nothing happens, set `game.move_limit`.",
            );
        }
        let (played, usual) = (&config.selfplay, Config::default().selfplay);
        let of_plain_search = |of: &SelfPlaySettings| (of.noise, of.noise_concentration, of.temperature);
        if played.gumbel && of_plain_search(played) != of_plain_search(&usual) {
            notify(
                "`noise`, `noise_concentration` and `temperature` have no effect under `selfplay.gumbel`.",
            );
        }
        // A finished run needs neither.
        let endgames = config.run.device.open().and_then(|_| Endgames::given(&config));
        let fresh = || {
            let training = Training::new(&config)?;
            Ok::<_, Error>(Snapshot {
                config: config.clone(),
                changes: Vec::new(),
                training,
                spans: Vec::new(),
            })
        };
        // A run that cannot start leaves no folder behind.
        let endgames = match Folder::exists(&config.run.dir) {
            true => endgames,
            false => Ok(endgames.and_then(|endgames| fresh().map(|_| endgames))?),
        };
        let (folder, stored) = Folder::open(&config.run.dir, &notify)?;
        let Some(mut snapshot) = stored else {
            return Ok(Self { folder, snapshot: fresh()?, endgames: endgames? });
        };
        check_same_network(&snapshot.config, &config)?;
        let iteration = snapshot.training.metrics.iteration;
        if config.run.init_from.is_some() && config.run.init_from != snapshot.config.run.init_from {
            notify("`run.init_from` is ignored, since the run has begun.");
        }
        config.run.init_from.clone_from(&snapshot.config.run.init_from);
        let goes_on = config.progress(&snapshot.training.metrics) < 1.0;
        let endgames = if goes_on { endgames? } else { None };
        if goes_on {
            if let missing @ 1.. = Journal::missing(&config.run.dir, iteration)? {
                notify(&format!(
                    "metrics.jsonl has lost {missing} of its {iteration} lines; the curves will lack them."
                ));
            }
            for change in config.changes_since(&snapshot.config) {
                notify(&format!("Changed {change}"));
                let is_played = change.starts_with("selfplay.") && snapshot.training.ahead.is_some();
                snapshot
                    .changes
                    .push(format!("From iteration {}, {change}", iteration + 1 + u64::from(is_played)));
            }
        } else if folder.lacks_curves() {
            Journal::open(&config.run.dir, iteration)?;
        }
        snapshot.config = Config { rules: snapshot.config.rules, ..config };
        Ok(Self { folder, snapshot, endgames })
    }

    /// Refuses settings that name a file which cannot be used, and writes nothing.
    pub fn check(config: &Config) -> Result<()> {
        config.run.device.open()?;
        Endgames::given(config)?;
        if !Folder::exists(&config.run.dir) {
            Training::new(config)?;
        }
        Ok(())
    }

    /// Refuses a run that another trainer holds, and writes nothing.
    pub fn check_free(config: &Config) -> Result<()> {
        Folder::check_free(&config.run.dir)
    }

    /// The settings in force.
    pub fn config(&self) -> &Config {
        &self.snapshot.config
    }

    /// The last iteration's measurements.
    pub fn metrics(&self) -> &Metrics {
        &self.snapshot.training.metrics
    }

    /// Whether it has reached its limit.
    pub fn is_finished(&self) -> bool {
        self.config().progress(self.metrics()) >= 1.0
    }

    /// Trains until the limit, or until `stop` is set. The games are played by `farm`, or else here.
    /// `report` sees each iteration as it ends.
    pub fn train(
        &mut self,
        farm: Option<&dyn Farm>,
        stop: &AtomicBool,
        mut report: impl FnMut(&Metrics),
    ) -> Result<Outcome> {
        if self.is_finished() {
            return Ok(Outcome::Finished);
        }
        let config = self.config().clone();
        let pool = thread_pool(config.run.threads)?;
        self.snapshot.training.learner = self.snapshot.training.learner.moved_to(config.run.device)?;
        let (started, earlier) = (Instant::now(), self.metrics().seconds);
        let clock = || earlier + started.elapsed().as_secs_f64();
        self.folder.commit(&mut self.snapshot)?;
        self.folder.forget_after(self.metrics().iteration)?;
        let mut journal = Journal::open(&config.run.dir, self.metrics().iteration)?;
        if self.endgames.is_none() {
            self.endgames = pool.install(|| Endgames::build(&config, stop))?;
        }
        let mut commit_at = Instant::now();
        loop {
            let next = pool
                .install(|| self.snapshot.training.next(&config, self.endgames.as_ref(), farm, &clock, stop));
            let Ok(Some(training)) = next else {
                self.commit(&journal)?;
                return next.map(|_| Outcome::Stopped);
            };
            if training.metrics.iteration.checked_rem(config.run.history_every) == Some(0) {
                self.folder.keep_in_history(&training.checkpoint())?;
            }
            journal.append(&training.metrics)?;
            self.snapshot.training = training;
            if self.is_finished() || Instant::now() >= commit_at {
                let began = Instant::now();
                self.commit(&journal)?;
                commit_at = began + (began.elapsed() * COMMIT_SPACING).min(LONGEST_UNSAVED);
            }
            report(self.metrics());
            if self.is_finished() {
                return Ok(Outcome::Finished);
            }
        }
    }

    fn commit(&mut self, journal: &Journal) -> Result<()> {
        journal.sync()?;
        self.folder.commit(&mut self.snapshot)
    }
}

fn check_same_network(stored: &Config, asked: &Config) -> Result<()> {
    let (held, wanted) = if stored.rules != asked.rules {
        (stored.rules.to_string(), asked.rules.to_string())
    } else if stored.network != asked.network {
        (format!("`network.hidden = {:?}`", stored.network.hidden), format!("{:?}", asked.network.hidden))
    } else {
        return Ok(());
    };
    Err(Error::Input(format!(
        "{} holds a run of {held}, but the config asks for {wanted}; choose another `run.dir`",
        asked.run.dir.display()
    )))
}
