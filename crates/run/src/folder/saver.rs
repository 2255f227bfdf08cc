//! Saving a run as it goes: an iteration's metrics at once, and its state now and then.

use std::time::{Duration, Instant};

use kboo_util::Result;

use super::files::Folder;
use super::journal::MetricsLog;
use super::manifest::Manifest;
use super::sample::Sample;
use super::snapshot::State;

/// A commit waits this many times as long as the last one took, so saving costs about 1% of the time.
const COMMIT_SPACING: u32 = 100;
/// But no longer than this, however slow the disk.
const LONGEST_UNSAVED: Duration = Duration::from_secs(10);

/// Saves a run as it goes.
pub struct Saver<'a> {
    folder: &'a mut Folder,
    manifest: &'a mut Manifest,
    journal: MetricsLog,
    sample: Sample,
    next_commit: Instant,
    /// The iteration and the seconds of the last commit.
    committed: (u64, f64),
    /// The warnings of the last iteration.
    warnings: Vec<String>,
}

/// One in this many of the lines and networks that are due at `iteration` is kept. It doubles whenever the
/// run's length does, so a run's size grows only with the logarithm of its length.
fn stride(iteration: u64, thin_after: u64) -> u64 {
    if thin_after == 0 { 1 } else { iteration.div_ceil(thin_after).next_power_of_two() }
}

impl<'a> Saver<'a> {
    /// Commits `state`, and removes what a killed start wrote after it.
    pub fn start(folder: &'a mut Folder, manifest: &'a mut Manifest, state: &impl State) -> Result<Self> {
        let (iteration, run) = (state.metrics().iteration, &manifest.config.run);
        folder.lock.check_in_place()?;
        let found = MetricsLog::read(&run.dir, iteration)?;
        folder.forget_history(iteration, found.reached, run.history_every)?;
        manifest.lines = found.lines.len() as u64;
        folder.begin(manifest, state)?;
        Ok(Self {
            journal: MetricsLog::open(found)?,
            sample: Sample::default(),
            folder,
            manifest,
            next_commit: Instant::now(),
            committed: (iteration, state.metrics().seconds),
            warnings: state.metrics().warnings.clone(),
        })
    }

    /// What has happened to the folder since the last call, for the user.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.folder.notices)
    }

    /// Takes the state after an iteration.
    pub fn save(&mut self, state: &impl State) -> Result<()> {
        self.in_place(|saver| {
            let (metrics, config) = (state.metrics(), &saver.manifest.config);
            let is_last = metrics.progress(config) >= 1.0;
            let stride = stride(metrics.iteration, config.run.thin_after);
            let is_news = metrics.elo.is_some() || metrics.warnings != saver.warnings;
            if metrics.iteration % stride == 0 || is_news || is_last {
                saver.journal.append(metrics)?;
            }
            // The line comes first. After a kill, it shows that this network is the trainer's to remove.
            if metrics.iteration.checked_rem(config.run.history_every * stride) == Some(0) {
                saver.folder.keep_in_history(state)?;
            }
            saver.sample.take(state, config);
            saver.warnings.clone_from(&metrics.warnings);
            if Instant::now() >= saver.next_commit || is_last { saver.commit(state) } else { Ok(()) }
        })
    }

    /// Ends a start early. It resumes from `state`, which must have been saved.
    pub fn stop_at(&mut self, state: &impl State) -> Result<()> {
        self.in_place(|saver| {
            let is_committed = saver.committed == (state.metrics().iteration, state.metrics().seconds);
            let is_thinned = stride(state.metrics().iteration, saver.manifest.config.run.thin_after) > 1;
            if is_thinned && saver.journal.last < state.metrics().iteration {
                saver.journal.append(state.metrics())?;
            } else if is_committed {
                return Ok(());
            }
            saver.commit(state)
        })
    }

    /// Does `work` unless the folder has been moved, which is also the cause to name if that happens meanwhile.
    fn in_place(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.folder.lock.check_in_place()?;
        work(self).or_else(|error| self.folder.lock.check_in_place().and(Err(error)))
    }

    fn commit(&mut self, state: &impl State) -> Result<()> {
        let began = Instant::now();
        self.journal.sync()?;
        self.manifest.lines = self.journal.lines;
        self.folder.commit(self.manifest, state)?;
        if state.metrics().progress(&self.manifest.config) >= 1.0 {
            self.folder.keep_in_history(state)?;
        }
        self.sample.write(&self.manifest.config.run.dir)?;
        self.committed = (state.metrics().iteration, state.metrics().seconds);
        self.next_commit = began + (began.elapsed() * COMMIT_SPACING).min(LONGEST_UNSAVED);
        Ok(())
    }
}
