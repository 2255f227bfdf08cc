//! The runs folder. Every file that the server reads is found here, and lies inside it.

use std::collections::BTreeMap;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use axum::http::StatusCode;
use kboo_net::{Checkpoint, ModelFile};
use kboo_rules::Rules;
use kboo_run::Config;
use kboo_run::folder::names::{
    CONFIG_FILE, HISTORY_FOLDER, IN_FORCE_FILE, LATEST_FILE, METRICS_FILE, STATE_FOLDER,
};
use kboo_util::{FromSettings, Setting, excerpt, parse_settings, read_text};

use super::file_cache::FileCache;
use crate::refusal::Refusal;

/// Runs and sweeps are looked for so many folders deep, and in so many folders at most.
const DEPTH: usize = 3;
const MOST_FOLDERS: usize = 5_000;
pub const NETWORK_SUFFIX: &str = ".safetensors";

pub struct Runs {
    folder: PathBuf,
    networks: FileCache<Result<NetworkFacts, String>>,
    configs: FileCache<Result<Arc<RunConfig>, String>>,
}

/// What a checkpoint that is whole says of itself.
#[derive(Clone)]
pub struct NetworkFacts {
    pub rules: String,
    pub iteration: u64,
    /// A model that a user's program defines has curves like any other, but cannot be played here.
    pub is_playable: bool,
}

/// The settings in force in a run.
pub struct RunConfig {
    pub rules: Option<String>,
    /// None if this release cannot read them all.
    pub config: Option<Config>,
    pub settings: BTreeMap<String, toml::Value>,
}

/// The names of all that the folder holds. A name is a path within it, and `.` is the folder itself.
#[derive(Default)]
pub struct Contents {
    pub runs: Vec<String>,
    /// The checkpoint files that are no part of a run.
    pub networks: Vec<String>,
}

impl Runs {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), networks: FileCache::default(), configs: FileCache::default() }
    }

    /// The folder as the user named it.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// What to call the run or the sweep of this name.
    pub fn title(&self, name: &str) -> String {
        let own = || Some(self.folder.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned());
        (name == ".").then(own).flatten().unwrap_or_else(|| name.to_owned())
    }

    /// The real path of something in a run, if it exists and no link leads it outside.
    pub fn find(&self, run: &str, name: impl AsRef<Path>) -> Option<PathBuf> {
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let root = self.folder.canonicalize().ok().filter(|_| Path::new(run).components().all(is_plain))?;
        let path: PathBuf = root.join(run).components().chain(name.as_ref().components()).collect();
        path.canonicalize().ok().filter(|path| path.starts_with(&root))
    }

    pub fn file(&self, run: &str, name: impl AsRef<Path>) -> Result<PathBuf, Refusal> {
        self.find(run, &name).filter(|path| path.is_file()).ok_or_else(|| {
            let reason = format!("there is no run `{}` with {}", excerpt(run), name.as_ref().display());
            Refusal(StatusCode::NOT_FOUND, reason)
        })
    }

    /// An error's text, with its paths given from the folder on.
    pub fn tell(&self, error: impl ToString) -> String {
        let root = self.folder.canonicalize().unwrap_or_else(|_| self.folder.clone());
        error.to_string().replace(&format!("{}{MAIN_SEPARATOR}", root.display()), "")
    }

    pub fn contents(&self) -> Contents {
        let (mut contents, mut folders, mut at) = (Contents::default(), vec![(".".to_owned(), 0)], 0);
        while let Some((name, depth)) = folders.get(at).cloned() {
            at += 1;
            let Some(inside) = self.find(&name, "") else { continue };
            let entries: Vec<_> = inside.read_dir().into_iter().flatten().flatten().collect();
            let is_run = [METRICS_FILE, LATEST_FILE].iter().any(|&file| {
                entries.iter().any(|entry| entry.file_name() == file) && self.file(&name, file).is_ok()
            });
            for entry in entries {
                let Ok(last) = entry.file_name().into_string() else { continue };
                let inner = if depth == 0 { last.clone() } else { format!("{name}/{last}") };
                // A sweep has a folder for each setting, such as `learner.batch=256`, and in that one for each seed.
                let is_near = depth < DEPTH || (depth < DEPTH + 2 && inner.contains('='));
                if is_run && [LATEST_FILE, HISTORY_FOLDER, STATE_FOLDER].contains(&last.as_str()) {
                    continue;
                } else if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    let has_room = contents.networks.len() < MOST_FOLDERS;
                    contents.networks.extend((has_room && last.ends_with(NETWORK_SUFFIX)).then_some(inner));
                } else if is_near && folders.len() < MOST_FOLDERS && !(is_run && last == "tensorboard") {
                    folders.push((inner, depth + 1));
                }
            }
            contents.runs.extend(is_run.then_some(name));
        }
        contents.runs.sort();
        contents.networks.sort();
        contents
    }

    /// What the checkpoint in a file that was found here is, or why it cannot be read.
    pub fn network(&self, file: &Path) -> Result<NetworkFacts, String> {
        let facts = |rules: &Rules, iteration, is_playable| NetworkFacts {
            rules: rules.to_string(),
            iteration,
            is_playable,
        };
        self.networks.get(file, || match Checkpoint::load(file) {
            Ok(checkpoint) => Ok(facts(checkpoint.weights.rules(), checkpoint.iteration, true)),
            Err(error) => {
                ModelFile::load(file, |model| Ok(facts(model.encoder.rules(), model.iteration, false)))
                    .map_err(|_| self.tell(error))
            }
        })
    }

    /// A run's settings or why they cannot be read, if it has a file of them.
    pub fn config(&self, run: &str) -> Option<Result<Arc<RunConfig>, String>> {
        let (name, file) = [IN_FORCE_FILE, CONFIG_FILE]
            .into_iter()
            .find_map(|name| Some((name, self.file(run, name).ok()?)))?;
        Some(self.configs.get(&file, || {
            let text = read_text(&file, 1).map_err(|error| self.tell(error))?;
            let settings = parse_settings(&text, name).map_err(|error| self.tell(error))?;
            let of_game: Vec<Setting> =
                settings.iter().filter(|setting| setting.key.starts_with("game.")).cloned().collect();
            let rules = Rules::from_settings("game.", &of_game).ok().filter(|_| !of_game.is_empty());
            Ok(Arc::new(RunConfig {
                config: Config::from_toml(&text).ok(),
                rules: rules.map(|rules| rules.to_string()),
                settings: settings.into_iter().map(|setting| (setting.key, setting.value)).collect(),
            }))
        }))
    }
}
