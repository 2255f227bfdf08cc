//! How a run stands: whether it is training, how far it has come, and what its trainer has to say.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use kboo_net::run_files::METRICS_FILE;
use kboo_net::run_status::{LOCK_FILE, Phase, STATUS_FILE, Status, is_locked};
use serde::{Deserialize, Serialize};

use super::file_cache::{FileCache, Stamp, stamp};
use super::folder::{RunConfig, Runs};

/// The pace of a run is that of the lines in so many bytes at the end of its metrics.
const TAIL_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Going,
    Stopped,
    Killed,
    Failed,
    Finished,
    /// It is short of its limit, and has no status that says why, as a run of the first release has none.
    Unfinished,
}

#[derive(Serialize)]
pub struct Standing {
    state: State,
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

/// As much of a line of metrics as tells how far the run has come.
#[derive(Clone, Default, Deserialize)]
struct Line {
    iteration: u64,
    seconds: f64,
    #[serde(default)]
    simulations: f64,
    #[serde(default)]
    warnings: Vec<String>,
}

/// For each file of metrics, a recent line and the last one.
#[derive(Default)]
pub struct Standings(FileCache<Option<[Line; 2]>>);

impl Standings {
    pub fn of(&self, runs: &Runs, run: &str, config: Option<&RunConfig>) -> Standing {
        let metrics = runs.file(run, METRICS_FILE).ok();
        let tail = metrics.as_ref().and_then(|file| self.0.get(file, || read_tail(file)));
        let changed = metrics.and_then(|file| stamp(&file));
        let age = age_of(changed);
        let iteration = tail.as_ref().map(|[_, last]| last.iteration);
        let [recent, last] = tail.unwrap_or_default();
        let limit = config.and_then(Limit::of);
        let progress = limit.map(|limit| limit.share(&last));
        let (state, status) = state(runs, run, progress.is_some_and(|progress| progress >= 1.0));
        // The trainer writes its status when it starts, and the time before that was no training.
        let started = || runs.file(run, STATUS_FILE).ok().and_then(|file| age_of(stamp(&file)));
        let waited = match state {
            State::Going => age.into_iter().chain(started()).reduce(f64::min).unwrap_or_default(),
            _ => 0.0,
        };
        let left =
            limit.and_then(|limit| limit.seconds_left(&recent, &last)).map(|left| (left - waited).max(0.0));
        let (error, mut warnings, notices) =
            status.map(|status| (status.error, status.warnings, status.notices)).unwrap_or_default();
        warnings = if warnings.is_empty() { last.warnings } else { warnings };
        Standing {
            state,
            iteration,
            progress: if matches!(state, State::Finished) { Some(1.0) } else { progress },
            seconds: last.seconds,
            left: left.filter(|_| !matches!(state, State::Finished)),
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

fn state(runs: &Runs, run: &str, has_reached_limit: bool) -> (State, Option<Status>) {
    let read = || Status::read(&runs.file(run, STATUS_FILE).ok()?);
    let phase = |status: &Option<Status>| status.as_ref().map(|status| status.phase);
    let status = read();
    match phase(&status) {
        Some(Phase::Going) if is_held(runs, run) != Some(false) => return (State::Going, status),
        None if !has_reached_limit && is_held(runs, run) == Some(true) => return (State::Going, status),
        _ => {}
    }
    // A trainer writes its last word and then lets go of the lock, which it may have done since the first reading.
    let status = if phase(&status) == Some(Phase::Going) { read() } else { status };
    let state = match phase(&status) {
        Some(Phase::Failed) => State::Failed,
        Some(Phase::Finished) => State::Finished,
        _ if has_reached_limit => State::Finished,
        Some(Phase::Stopped) => State::Stopped,
        Some(Phase::Going) => State::Killed,
        None => State::Unfinished,
    };
    (state, status)
}

/// What ends a run.
#[derive(Clone, Copy)]
enum Limit {
    Iterations(f64),
    Simulations(f64),
    Seconds(f64),
}

impl Limit {
    fn of(config: &RunConfig) -> Option<Self> {
        let number = |key| {
            let value = config.settings.get(key)?;
            value.as_float().or(value.as_integer().map(|whole| whole as f64)).filter(|&limit| limit > 0.0)
        };
        number("run.iterations")
            .map(Self::Iterations)
            .or(number("run.simulations").map(Self::Simulations))
            .or(number("run.minutes").map(|minutes| Self::Seconds(60.0 * minutes)))
    }

    fn share(self, line: &Line) -> f64 {
        match self {
            Self::Iterations(limit) => line.iteration as f64 / limit,
            Self::Simulations(limit) => line.simulations / limit,
            Self::Seconds(limit) => line.seconds / limit,
        }
    }

    fn seconds_left(self, recent: &Line, last: &Line) -> Option<f64> {
        let gained = self.share(last) - self.share(recent);
        match self {
            Self::Seconds(limit) => Some(limit - last.seconds),
            _ => (gained > 0.0).then(|| (1.0 - self.share(last)) * (last.seconds - recent.seconds) / gained),
        }
    }
}

fn read_tail(path: &Path) -> Option<[Line; 2]> {
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let whole = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    let mut lines =
        whole.filter_map(|line| serde_json::from_str::<Line>(line.trim_start_matches('\u{feff}')).ok());
    let last = lines.next_back()?;
    Some([lines.next().unwrap_or_else(|| last.clone()), last])
}
