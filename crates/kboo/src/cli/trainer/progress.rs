//! A run's progress: a bar on a terminal, and a line now and then elsewhere.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use kboo_run::Config;
use kboo_run::Metrics;
use kboo_train::Activity;

use crate::cli::progress::{FIRST_LINE, LINE_INTERVAL, silent_bar};
use crate::cli::terminal::log;

const TICKS: u64 = 1000;
const LONGEST_SHOWN: f64 = 1e8;
/// An iteration that takes longer than this has its parts shown on the bar.
const SLOW: Duration = Duration::from_secs(2);

pub struct ProgressLine<'a> {
    config: &'a Config,
    bar: ProgressBar,
    /// Where this start began, from which speeds are judged.
    first: Metrics,
    shown: Mutex<Shown>,
}

/// What the user has been told so far.
struct Shown {
    /// The last finished iteration, and when the next began.
    iteration: u64,
    began: Instant,
    /// The last rating, and half the width of its interval.
    elo: Option<(f64, f64)>,
    logged: Option<Instant>,
    warnings: Vec<String>,
}

impl<'a> ProgressLine<'a> {
    pub fn new(config: &'a Config, first: &Metrics) -> Self {
        let bar = silent_bar(TICKS, "{wide_msg}");
        if first.progress(config) < 1.0 {
            bar.set_message("starting");
        }
        let shown = Shown {
            iteration: first.iteration,
            began: Instant::now(),
            elo: first.elo.zip(first.elo_error),
            logged: None,
            warnings: Vec::new(),
        };
        Self { config, bar, first: first.clone(), shown: shown.into() }
    }

    fn shown(&self) -> MutexGuard<'_, Shown> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes a line above the bar.
    pub fn tell(&self, text: &str) {
        self.bar.suspend(|| log(text));
    }

    /// Tells each warning that this start has not told yet.
    pub fn warn(&self, metrics: &Metrics) {
        let told = &mut self.shown().warnings;
        for warning in &metrics.warnings {
            if !told.contains(warning) {
                self.tell(&format!("Warning, after iteration {}: {warning}", metrics.iteration));
                told.push(warning.clone());
            }
        }
    }

    /// Shows an iteration that has ended.
    pub fn show(&self, metrics: &Metrics) {
        self.warn(metrics);
        let mut shown = self.shown();
        shown.iteration = metrics.iteration;
        shown.began = Instant::now();
        shown.elo = metrics.elo.zip(metrics.elo_error).or(shown.elo);
        let (done, seconds) = (metrics.progress(self.config).min(1.0), metrics.seconds - self.first.seconds);
        let left = (seconds * (1.0 - done) / (done - self.first.progress(self.config)))
            .ceil()
            .min(LONGEST_SHOWN) as u64;
        let message = format!(
            "{}:{:02} left  {:.0} games/s  policy {:.3}  value {:.3}  Elo {}",
            left / 60,
            left % 60,
            (metrics.games - self.first.games) as f64 / seconds,
            metrics.loss_policy,
            metrics.loss_value,
            shown.elo.map_or("-".to_owned(), |(elo, error)| format!("{elo:.0} ± {error:.0}")),
        );
        if !self.bar.is_hidden() {
            self.bar.set_position((done * TICKS as f64) as u64);
            self.bar.set_message(message);
        } else if done == 1.0 || shown.is_line_due() {
            log(format_args!("iteration {}  {message}", metrics.iteration));
            shown.logged = Some(Instant::now());
        }
    }

    /// Shows how far the iteration under way has come, if it is slow.
    pub fn show_activity(&self, activity: &Activity) {
        let mut shown = self.shown();
        let waited = shown.began.elapsed();
        let message = format!("iteration {}, {} s so far: {activity}", shown.iteration + 1, waited.as_secs());
        if !self.bar.is_hidden() && waited >= SLOW {
            self.bar.set_message(message);
        } else if self.bar.is_hidden() && waited >= FIRST_LINE && shown.is_line_due() {
            log(message);
            shown.logged = Some(Instant::now());
        }
    }
}

impl Shown {
    fn is_line_due(&self) -> bool {
        self.logged.is_none_or(|logged| logged.elapsed() >= LINE_INTERVAL)
    }
}

impl Drop for ProgressLine<'_> {
    fn drop(&mut self) {
        if self.bar.position() > 0 {
            self.bar.abandon();
            log("");
        }
    }
}
