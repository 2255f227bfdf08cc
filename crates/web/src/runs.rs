//! The runs folder. Every file that the server reads is found here, and lies inside it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use axum::http::StatusCode;
use kboo_input::{FromSettings, Setting, excerpt, parse_settings, read_text};
use kboo_net::run_files::{
    CONFIG_FILE, HISTORY_FOLDER, IN_FORCE_FILE, LATEST_FILE, METRICS_FILE, history_file, numbered,
};
use kboo_net::{Checkpoint, ModelFile};
use kboo_rules::Rules;
use serde_json::{Value, json};

use crate::refusal::Refusal;

/// Runs are looked for so many folders deep, and in so many folders at most.
const DEPTH: usize = 3;
const MOST_FOLDERS: usize = 5_000;

/// The length of a file and the time of its last change.
type Stamp = Option<(u64, SystemTime)>;

pub struct Runs {
    folder: PathBuf,
    /// What was said of each run, and the state of its files then.
    known: Mutex<HashMap<String, ([Stamp; 3], Value)>>,
}

impl Runs {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), known: Mutex::default() }
    }

    /// The real path of something in a run, if it exists and no link leads it outside.
    fn find(&self, run: &str, name: impl AsRef<Path>) -> Option<PathBuf> {
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let root = self.folder.canonicalize().ok().filter(|_| Path::new(run).components().all(is_plain))?;
        root.join(run).join(name).canonicalize().ok().filter(|path| path.starts_with(&root))
    }

    fn file(&self, run: &str, name: impl AsRef<Path>) -> Result<PathBuf, Refusal> {
        self.find(run, &name).filter(|path| path.is_file()).ok_or_else(|| {
            let reason = format!("there is no run `{}` with {}", excerpt(run), name.as_ref().display());
            Refusal(StatusCode::NOT_FOUND, reason)
        })
    }

    pub fn metrics(&self, run: &str) -> Result<PathBuf, Refusal> {
        self.file(run, METRICS_FILE)
    }

    /// A run's checkpoint of some iteration, or its latest.
    pub fn load(&self, run: &str, iteration: Option<u64>) -> Result<Checkpoint, Refusal> {
        let kept = iteration.map(|iteration| self.file(run, history_file(Path::new(""), iteration)));
        match kept {
            Some(Ok(file)) => Ok(Checkpoint::load(&file)?),
            missing => {
                let latest = Checkpoint::load(&self.file(run, LATEST_FILE)?)?;
                match missing {
                    Some(Err(refusal)) if iteration != Some(latest.iteration) => Err(refusal),
                    _ => Ok(latest),
                }
            }
        }
    }

    /// The iterations in a run's history, the newest first.
    pub fn checkpoints(&self, run: &str) -> Result<Value, Refusal> {
        self.file(run, CONFIG_FILE).or_else(|_| self.file(run, LATEST_FILE))?;
        let kept = self.find(run, HISTORY_FOLDER).map(|folder| numbered(&folder)).unwrap_or_default();
        Ok(kept.iter().rev().map(|kept| kept.0).collect())
    }

    /// Every run, by name.
    pub fn list(&self) -> Value {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let mut before = std::mem::take(&mut *known);
        let entry = |name: String| {
            let stamps = [CONFIG_FILE, IN_FORCE_FILE, LATEST_FILE].map(|file| self.stamp(&name, file));
            let same = before.remove(&name).filter(|old| old.0 == stamps);
            let mut entry = same.map_or_else(|| self.describe(&name), |old| old.1);
            known.insert(name.clone(), (stamps, entry.clone()));
            let metrics = self.stamp(&name, METRICS_FILE);
            entry["stamp"] = format!("{metrics:?}").into();
            entry["age"] = json!(metrics.map(|(_, time)| time.elapsed().unwrap_or_default().as_secs()));
            entry
        };
        let runs: Vec<Value> = self.names().into_iter().map(entry).collect();
        json!({ "folder": self.folder.to_string_lossy(), "runs": runs })
    }

    fn names(&self) -> Vec<String> {
        let (mut names, mut folders, mut at) = (Vec::new(), vec![(".".to_owned(), 0)], 0);
        while let Some((name, depth)) = folders.get(at).cloned() {
            at += 1;
            if [METRICS_FILE, LATEST_FILE].iter().any(|file| self.file(&name, file).is_ok()) {
                names.push(name);
            } else if let Some(inside) = self.find(&name, "").filter(|_| depth < DEPTH) {
                let entries = inside.read_dir().into_iter().flatten().flatten();
                let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
                let inner = inner.filter_map(|entry| entry.file_name().into_string().ok());
                let inner = inner.map(|last| if depth == 0 { last } else { format!("{name}/{last}") });
                folders.extend(inner.take(MOST_FOLDERS - folders.len()).map(|name| (name, depth + 1)));
            }
        }
        names.sort();
        names
    }

    fn stamp(&self, run: &str, name: &str) -> Stamp {
        let file = self.file(run, name).ok()?.metadata().ok()?;
        Some((file.len(), file.modified().ok()?))
    }

    fn describe(&self, run: &str) -> Value {
        let settings = self.settings(run);
        let latest = self.load(run, None).map(|latest| (latest.weights.rules().clone(), latest.iteration));
        // The run of a user's own model has curves like any other, though it cannot be played here.
        let latest = latest.or_else(|refusal| {
            ModelFile::load(&self.file(run, LATEST_FILE)?, |file| {
                Ok((file.encoder.rules().clone(), file.iteration))
            })
            .map_err(|_| refusal)
        });
        let problem = [latest.as_ref().err(), settings.as_ref().err()].into_iter().flatten();
        // A file that is not there yet is no fault.
        let problem =
            problem.filter(|refusal| refusal.0 != StatusCode::NOT_FOUND).map(|refusal| &refusal.1).next();
        let settings = settings.as_deref().unwrap_or_default();
        // The history may be whole where the latest checkpoint is not.
        let of_game: Vec<Setting> =
            settings.iter().filter(|setting| setting.key.starts_with("game.")).cloned().collect();
        let configured = || Rules::from_settings("game.", &of_game).ok().filter(|_| !of_game.is_empty());
        let rules = latest.as_ref().ok().map(|(rules, _)| rules.clone()).or_else(configured);
        let texts: BTreeMap<_, _> =
            settings.iter().map(|setting| (&setting.key, setting.value.to_string())).collect();
        json!({
            "name": run,
            "rules": rules.map(|rules| rules.to_string()),
            "iteration": latest.as_ref().ok().map(|(_, iteration)| iteration),
            "problem": problem,
            "settings": texts,
        })
    }

    fn settings(&self, run: &str) -> Result<Vec<Setting>, Refusal> {
        let name = if self.file(run, IN_FORCE_FILE).is_ok() { IN_FORCE_FILE } else { CONFIG_FILE };
        Ok(parse_settings(&read_text(&self.file(run, name)?, 1)?, name)?)
    }
}
