//! Ending an iteration that would outlast the run's limit of time.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use kboo_run::Config;
use kboo_util::Stop;

use kboo_run::Metrics;

/// An ordinary iteration that is under way at the limit ends well within the first of these seconds after it.
const SOFT_GRACE: f64 = 0.3;
const HARD_GRACE: f64 = 1.0;
const POLL: Duration = Duration::from_millis(20);

/// The signals on which a run's work is cut short. The user's request sets all three.
pub(crate) struct Deadline {
    /// The user has asked to stop, and the iteration under way is dropped.
    pub asked: Stop,
    /// The time is up: self-play and the learner end with the games and steps that they have.
    pub soft: Stop,
    /// The time is long up: even a first step or the last rating is given up.
    pub hard: Stop,
    /// Dropping it ends the thread that watches the clock.
    _watching: Option<Sender<()>>,
}

impl Deadline {
    /// Signals that only the user sets.
    pub fn none(asked: &Stop) -> Self {
        Self { asked: asked.clone(), soft: asked.clone(), hard: asked.clone(), _watching: None }
    }

    /// Starts the clock for a run that goes on from `last`, if its limit is one of time.
    pub fn start(config: &Config, last: &Metrics, asked: &Stop) -> Self {
        if !config.run.is_timed() {
            return Self::none(asked);
        }
        let (started, left) = (Instant::now(), 60.0 * config.run.minutes - last.seconds);
        let (watching, ended) = channel();
        let deadline = Self {
            asked: asked.clone(),
            soft: Stop::default(),
            hard: Stop::default(),
            _watching: Some(watching),
        };
        let asked = asked.clone();
        let signals =
            [(deadline.soft.clone(), left + SOFT_GRACE), (deadline.hard.clone(), left + HARD_GRACE)];
        std::thread::spawn(move || {
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                for (signal, seconds) in &signals {
                    if asked.is_requested() || started.elapsed().as_secs_f64() >= *seconds {
                        signal.request();
                    }
                }
            }
        });
        deadline
    }
}
