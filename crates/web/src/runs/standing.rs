//! How a run stands: whether it is training, how far it has come, and what its trainer has to say.

use kboo_run::Metrics;
use kboo_run::folder::names::{LOCK_FILE, METRICS_FILE, STATUS_FILE};
use kboo_run::folder::{Condition, Status, is_locked, recent_lines};
use serde::Serialize;

use super::file_cache::{FileCache, Stamp, stamp};
use super::folder::{RunConfig, Runs};

#[derive(Serialize)]
pub struct Standing {
    state: Condition,
    /// That of its last line of metrics.
    pub iteration: Option<u64>,
    /// The share of its limit that it has reached.
    progress: Option<f64>,
    /// The seconds that it has trained, and those that it still needs.
    seconds: f64,
    left: Option<f64>,
    /// Changes when its metrics do, and the seconds since they last did.
    stamp: String,
    age: Option<f64>,
    error: Option<String>,
    warnings: Vec<String>,
    notices: Vec<String>,
}

impl Standing {
    /// What its metrics lack, given the iteration of its latest network.
    pub fn lack(&self, saved: u64) -> Option<String> {
        let is_short = self.state != Condition::Going && self.iteration.unwrap_or(0) < saved;
        let told = self
            .iteration
            .map_or("are missing or empty".to_owned(), |last| format!("end at iteration {last}"));
        is_short.then(|| format!("its metrics {told}, though its network is of iteration {saved}"))
    }
}

/// For each file of metrics, a recent line and the last one.
#[derive(Default)]
pub struct Standings(FileCache<Option<[Metrics; 2]>>);

impl Standings {
    pub fn of(&self, runs: &Runs, run: &str, config: Option<&RunConfig>) -> Standing {
        let metrics = runs.file(run, METRICS_FILE).ok();
        let tail = metrics.as_ref().and_then(|file| self.0.get(file, || recent_lines(file)));
        let changed = metrics.and_then(|file| stamp(&file));
        let age = age_of(changed);
        let iteration = tail.as_ref().map(|[_, last]| last.iteration);
        let [recent, last] = tail.unwrap_or_default();
        let config = config.and_then(|config| config.config.as_ref());
        let progress = config.map(|config| last.progress(config));
        let read = || Status::read(&runs.file(run, STATUS_FILE).ok()?);
        let (state, status) =
            Condition::of(read, || is_held(runs, run), progress.is_some_and(|progress| progress >= 1.0));
        // The trainer writes its status when it starts, and the time before that was no training.
        let started = || runs.file(run, STATUS_FILE).ok().and_then(|file| age_of(stamp(&file)));
        let waited = match state {
            Condition::Going => age.into_iter().chain(started()).reduce(f64::min).unwrap_or_default(),
            _ => 0.0,
        };
        let left =
            config.and_then(|config| last.seconds_left(&recent, config)).map(|left| (left - waited).max(0.0));
        let (error, mut warnings, notices) =
            status.map(|status| (status.error, status.warnings, status.notices)).unwrap_or_default();
        warnings = if warnings.is_empty() { last.warnings } else { warnings };
        Standing {
            state,
            iteration,
            progress: if matches!(state, Condition::Finished) { Some(1.0) } else { progress },
            seconds: last.seconds,
            left: left.filter(|_| !matches!(state, Condition::Finished)),
            stamp: format!("{changed:?}"),
            age,
            error,
            warnings,
            notices,
        }
    }
}

fn age_of(stamp: Stamp) -> Option<f64> {
    stamp.map(|(_, time)| time.elapsed().unwrap_or_default().as_secs_f64())
}

/// Whether a trainer holds the run, or `None` on a file system that has no locks.
pub fn is_held(runs: &Runs, run: &str) -> Option<bool> {
    runs.file(run, LOCK_FILE).map_or(Some(false), |file| is_locked(&file))
}
