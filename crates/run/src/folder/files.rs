//! Taking a run folder, finding its newest whole state, and committing new ones.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::names::{
    CONFIG_FILE, HISTORY_FOLDER, LATEST_FILE, METRICS_FILE, STATE_FOLDER, history_file, numbered,
    numbered_name,
};
use crate::Config;
use kboo_util::files::{set_aside, write_atomically};
use kboo_util::{Error, Result};

use super::lock::Lock;
use super::manifest::Manifest;
use super::names::{STATUS_FILE, Span, games_name};
use super::ownership::{entries, have_same_weights, is_leftover, is_state_or_games, iteration_of, remove};
use super::snapshot::{Snapshot, State, games_bytes, state_bytes};
use super::status::Status;
use super::{curves, settings_file};

/// A run folder that this process alone may write.
pub struct Folder {
    path: PathBuf,
    pub(super) lock: Lock,
    /// The newest commit: its iteration and its files of games. It is the next one's fallback.
    committed: Option<(u64, Vec<Span>)>,
    /// The settings that `config.toml` was last written for.
    settings: Option<Config>,
    /// What the trainer last wrote to `latest.safetensors`. Anything else there is the user's.
    latest: Option<Vec<u8>>,
    /// Whether the run goes on from an earlier state than its newest.
    has_fallen_back: bool,
    /// What has happened to the folder that the user should know, and has not been told.
    pub notices: Vec<String>,
}

impl Folder {
    /// Whether a run has been started in `path`, though its states may be damaged.
    pub fn exists(path: &Path) -> bool {
        !numbered(&path.join(STATE_FOLDER)).is_empty()
    }

    /// Whether its curves have been removed.
    pub fn lacks_curves(&self) -> bool {
        !self.path.join(curves::FOLDER).exists()
    }

    /// A notice if the network that plays for the folder is not the run's own.
    pub fn foreign_network(&self) -> Option<String> {
        let path = self.path.join(LATEST_FILE);
        (self.latest.is_none() && path.exists()).then(|| {
            format!("{} is not the network that this run trained, but plays in its name.", path.display())
        })
    }

    /// Takes the folder, and gives its newest state that is whole, if it has any.
    pub fn open<S: State>(path: &Path, own: Option<&S::Model>) -> Result<(Self, Option<Snapshot<S>>)> {
        if path.is_file() {
            return Err(Error::Input(format!(
                "`run.dir` must be a folder, but {} is a file",
                path.display()
            )));
        }
        let ours = [LATEST_FILE, CONFIG_FILE, HISTORY_FOLDER, METRICS_FILE, curves::FOLDER];
        let in_the_way = ours.into_iter().find(|name| path.join(name).exists());
        if let Some(name) = in_the_way.filter(|_| !Self::exists(path)) {
            return Err(Error::Input(format!(
                "{} holds `{name}` but no state to resume from, so it is left as it is; choose another `run.dir`",
                path.display()
            )));
        }
        let states = path.join(STATE_FOLDER);
        fs::create_dir_all(&states).map_err(Error::writing(&states))?;
        let mut folder = Self {
            path: path.to_owned(),
            lock: Lock::take(path)?,
            committed: None,
            settings: None,
            latest: None,
            has_fallen_back: false,
            notices: Vec::new(),
        };
        let (files, mut damage) = (numbered(&states), None);
        // Both states name most files of games, so the last resort is to go on without a damaged one.
        for needs_all_games in [true, false] {
            for (iteration, file) in files.iter().rev() {
                match Snapshot::load(file, own, needs_all_games) {
                    Ok(snapshot) => {
                        let without =
                            if needs_all_games { "" } else { ", without the games that cannot be read" };
                        let notice =
                            |damage| format!("{damage}\nFalling back to iteration {iteration}{without}.");
                        folder.notices.extend(damage.as_ref().map(notice));
                        folder.adopt(&snapshot, own, damage.is_none())?;
                        return Ok((folder, Some(snapshot)));
                    }
                    Err(error) if Snapshot::<S>::is_foreign(file, own) => return Err(error),
                    Err(error) => damage = damage.or(Some(error)),
                }
            }
        }
        damage.map_or(Ok((folder, None)), |damage| {
            Err(Error::Input(format!(
                "{damage}. No state is whole; `run.init_from` can start a new run from the network"
            )))
        })
    }

    /// Goes on from a stored state. If that is the newest, what a killed start left unwritten is made up for.
    fn adopt<S: State>(
        &mut self,
        Snapshot { manifest, state }: &Snapshot<S>,
        own: Option<&S::Model>,
        is_newest: bool,
    ) -> Result<()> {
        let (iteration, path) = (state.metrics().iteration, self.path.join(LATEST_FILE));
        self.committed = Some((iteration, manifest.spans.clone()));
        self.settings = Some(manifest.config.clone());
        self.has_fallen_back = !is_newest;
        // After a kill or a fallback, the newest network is that of the folder's other state.
        let load = |other| {
            Snapshot::<S>::load(&self.path.join(STATE_FOLDER).join(numbered_name(other)), own, false).ok()
        };
        let other = iteration_of(&path).filter(|&other| other != iteration).and_then(load);
        let found = fs::read(&path).ok();
        let is_of =
            |state: &S| found.as_ref().is_some_and(|found| have_same_weights(found, &state.checkpoint()));
        let is_of_other = other.is_some_and(|other| is_of(&other.state));
        let is_own = is_of_other || is_of(state);
        self.latest = found.filter(|_| is_own);
        if is_newest {
            if is_of_other || !path.exists() {
                self.write_latest(state)?;
            }
            settings_file::write_if_missing(&self.path, manifest)?;
        }
        Ok(())
    }

    /// Makes the manifest's settings those of the folder, and commits `state` with them. The history gets
    /// a network that has ended a run, or that begins one.
    pub(super) fn begin(&mut self, manifest: &mut Manifest, state: &impl State) -> Result<()> {
        if self.settings.as_ref().is_some_and(|earlier| state.metrics().progress(earlier) >= 1.0) {
            self.keep_in_history(state)?;
        }
        if let Some(earlier) = &self.settings {
            settings_file::update(&self.path, earlier, manifest, &mut self.notices)?;
        }
        self.settings = Some(manifest.config.clone());
        self.commit(manifest, state)?;
        if state.metrics().iteration == 0 {
            self.keep_in_history(state)?;
        }
        settings_file::write_if_missing(&self.path, manifest)
    }

    /// Says how the run stands, for those who watch its folder. A file of that name that is no status is left alone.
    pub fn report(&self, status: &Status) -> Result<()> {
        let path = self.path.join(STATUS_FILE);
        if self.lock.check_in_place().is_err() || (path.exists() && Status::read(&path).is_none()) {
            return Ok(());
        }
        write_atomically(&path, &serde_json::to_vec(status).expect("a status is plain data"))
    }

    /// Removes the networks that a killed start kept after the last commit. It had come to `reached`, and
    /// kept one in `every` iterations. After a damaged state, later networks may have ended a run, and so they stay.
    pub(super) fn forget_history(&self, committed: u64, reached: u64, every: u64) -> Result<()> {
        let is_stale = |(iteration, file): &(u64, PathBuf)| {
            !self.has_fallen_back
                && (committed + 1..=reached).contains(iteration)
                && iteration.is_multiple_of(every)
                && iteration_of(file) == Some(*iteration)
        };
        numbered(&self.path.join(HISTORY_FOLDER))
            .into_iter()
            .filter(is_stale)
            .try_for_each(|(_, file)| remove(&file))
    }

    pub(super) fn keep_in_history(&mut self, state: &impl State) -> Result<()> {
        let (iteration, history) = (state.metrics().iteration, self.path.join(HISTORY_FOLDER));
        if !history.is_dir() {
            fs::create_dir(&history).map_err(Error::writing(&history))?;
        }
        let (path, bytes) = (history_file(&self.path, iteration), state.checkpoint());
        if fs::read(&path).is_ok_and(|found| have_same_weights(&found, &bytes)) {
            return Ok(());
        }
        self.write(&path, &bytes, |_| false)
    }

    /// Writes the games that are not yet on disk, then the state, then the newest network.
    pub(super) fn commit(&mut self, manifest: &mut Manifest, state: &impl State) -> Result<()> {
        let states = self.path.join(STATE_FOLDER);
        let mut iterations = state.game_iterations();
        manifest.spans.retain(|&(_, last)| iterations.first().is_none_or(|&oldest| last >= oldest));
        iterations.retain(|&iteration| manifest.spans.last().is_none_or(|&(_, saved)| iteration > saved));
        if let Some(span) = iterations.first().copied().zip(iterations.last().copied()) {
            self.write(
                &states.join(games_name(span)),
                &games_bytes(state, &iterations, &manifest.config),
                is_state_or_games,
            )?;
            manifest.spans.push(span);
        }
        let iteration = state.metrics().iteration;
        self.write(
            &states.join(numbered_name(iteration)),
            &state_bytes(manifest, state)?,
            is_state_or_games,
        )?;
        self.write_latest(state)?;
        let newest = (iteration, manifest.spans.clone());
        match self.committed.replace(newest.clone()) {
            Some(fallback) if fallback.0 != iteration => self.sweep(&[fallback, newest]),
            _ => Ok(()),
        }
    }

    fn write_latest(&mut self, state: &impl State) -> Result<()> {
        let (path, bytes) = (self.path.join(LATEST_FILE), state.checkpoint());
        let found = fs::read(&path).ok();
        if found.as_ref() != Some(&bytes) {
            let is_own = found.is_some() && found == self.latest;
            self.write(&path, &bytes, |_| is_own)?;
        }
        self.latest = Some(bytes);
        Ok(())
    }

    /// Writes a file. One that is already there is set aside, unless it `is_own` or has the same bytes.
    fn write(&mut self, path: &Path, bytes: &[u8], is_own: impl Fn(&Path) -> bool) -> Result<()> {
        if path.is_file() && !is_own(path) && fs::read(path).ok().as_deref() != Some(bytes) {
            self.notices.push(set_aside(path)?);
        }
        write_atomically(path, bytes)
    }

    /// Removes the states and games that none of these commits needs, and what killed writes left.
    fn sweep(&self, commits: &[(u64, Vec<Span>)]) -> Result<()> {
        let states = self.path.join(STATE_FOLDER);
        let names = |(iteration, spans): &(u64, Vec<Span>)| -> Vec<String> {
            spans.iter().copied().map(games_name).chain([numbered_name(*iteration)]).collect()
        };
        let needed: HashSet<PathBuf> = commits.iter().flat_map(names).map(|name| states.join(name)).collect();
        let is_stale =
            |file: &PathBuf| is_leftover(file) || (!needed.contains(file) && is_state_or_games(file));
        entries(&states).filter(is_stale).try_for_each(|file| remove(&file))
    }
}
