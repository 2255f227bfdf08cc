//! A commit as files: one that holds the state, and the files of games that it names.

use std::path::Path;

use kboo_net::TensorFile;
use kboo_rules::Record;
use kboo_util::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::manifest::Manifest;
use super::names::{GAMES_FORMAT, STATE_FOLDER, STATE_FORMAT, Span, games_name, numbered};
use crate::sources::Digests;
use crate::{Config, Given, Metrics, migrate};

const STATE_VERSION: u32 = 5;
/// The version of a file of games.
pub const GAMES_VERSION: u32 = 2;
/// The state of the largest network, with its optimiser and the ladder's rungs, stays below this.
const MAX_MEGABYTES: u64 = 4096;

/// What a trainer knows after some iterations. The folder stores it without knowing what it is made of.
pub trait State: Sized {
    /// A model that the user's program defines.
    type Model;

    /// The last iteration's line.
    fn metrics(&self) -> &Metrics;

    /// The bytes of its network's checkpoint file.
    fn checkpoint(&self) -> Vec<u8>;

    /// Puts all but its games into a state file, and gives its entries for that file's header.
    fn write(&self, file: &mut TensorFile) -> Map<String, Value>;

    /// Says how the model of a state file differs from the user's `own`, or from the built-in one.
    fn check_model(file: &TensorFile, own: Option<&Self::Model>) -> Result<(), String>;

    /// Reads what [`State::write`] wrote.
    fn read(
        file: &TensorFile,
        config: &Config,
        metrics: Metrics,
        own: Option<&Self::Model>,
    ) -> Result<Self, String>;

    /// The iterations whose games it holds, in rising order.
    fn game_iterations(&self) -> Vec<u64>;

    /// The games of one of them.
    fn games(&self, iteration: u64, config: &Config) -> Vec<u8>;

    /// One of the games that its last iteration has learned from.
    fn sample_game(&self, config: &Config) -> Option<Record>;

    /// Takes the games of some iterations back, from a file of this `version`: all of them, or none.
    fn add_games(&mut self, games: &[(u64, &[u8])], version: u32, config: &Config) -> Result<(), String>;
}

/// How a run stands, as far as that can be told without taking its folder.
pub struct StoredRun {
    /// Its settings.
    pub manifest: Manifest,
    /// Its last line.
    pub metrics: Metrics,
}

impl StoredRun {
    /// Reads the newest whole state of the run in `folder`, if there is one.
    pub fn read(folder: &Path) -> Option<Self> {
        read_newest(folder, |_, run| Ok(run)).ok()
    }
}

/// A run as it was committed.
pub struct Snapshot<S> {
    /// Its settings.
    pub manifest: Manifest,
    /// What it had learned.
    pub state: S,
}

/// The folder's entries in the header of a state file.
#[derive(Serialize, Deserialize)]
struct Header {
    changes: Vec<String>,
    metrics: Metrics,
    spans: Vec<Span>,
    /// The oldest iteration whose games are still needed.
    oldest: u64,
    /// Version 1 lacks this, and had a line for every iteration.
    lines: Option<u64>,
    /// Versions 1 to 4 lack these two.
    #[serde(default)]
    digests: Digests,
    given: Option<Given>,
}

/// The run of a state file, and its [`Header::oldest`].
fn read_header(file: &TensorFile) -> Result<(StoredRun, u64), String> {
    let config = migrate::stored_config(&file.get::<String>("config")?, file.get("format_version")?)
        .map_err(|error| error.to_string())?;
    let Header { changes, metrics, spans, oldest, lines, digests, given } =
        serde_json::from_slice(file.bytes("header")?).map_err(|error| error.to_string())?;
    let lines = lines.unwrap_or(metrics.iteration);
    Ok((StoredRun { manifest: Manifest { config, given, changes, spans, lines, digests }, metrics }, oldest))
}

/// What `convert` makes of the newest state in `folder` that it can read, without taking the folder.
pub fn read_newest<T>(
    folder: &Path,
    convert: impl Fn(&TensorFile, StoredRun) -> Result<T, String>,
) -> Result<T> {
    let none = Err(Error::Input(format!("{} is not the folder of a run", folder.display())));
    let convert = |file: TensorFile| convert(&file, read_header(&file)?.0);
    let load = |path: &Path| TensorFile::load(path, MAX_MEGABYTES, STATE_FORMAT, STATE_VERSION, convert);
    numbered(&folder.join(STATE_FOLDER))
        .iter()
        .rev()
        .fold(none, |found, (_, path)| found.or_else(|_| load(path)))
}

/// The bytes of a state file.
pub(super) fn state_bytes(manifest: &Manifest, state: &impl State) -> Result<Vec<u8>> {
    let header = Header {
        changes: manifest.changes.clone(),
        metrics: state.metrics().clone(),
        spans: manifest.spans.clone(),
        oldest: state.game_iterations().first().copied().unwrap_or_default(),
        lines: Some(manifest.lines),
        digests: manifest.digests.clone(),
        given: manifest.given.clone(),
    };
    let mut file = TensorFile::new(STATE_FORMAT, STATE_VERSION);
    let Ok(Value::Object(mut entries)) = serde_json::to_value(header) else {
        unreachable!("it is plain data")
    };
    file.set("config", manifest.config.to_toml()?);
    entries.extend(state.write(&mut file));
    file.set_bytes("header", Value::Object(entries).to_string().into_bytes());
    Ok(file.into_bytes())
}

/// The bytes of a file of games. Each iteration is a tensor of bytes, named by its number.
pub(super) fn games_bytes(state: &impl State, iterations: &[u64], config: &Config) -> Vec<u8> {
    let mut file = TensorFile::new(GAMES_FORMAT, GAMES_VERSION);
    iterations
        .iter()
        .for_each(|&iteration| file.set_bytes(&iteration.to_string(), state.games(iteration, config)));
    file.into_bytes()
}

impl<S: State> Snapshot<S> {
    /// Whether a state file that cannot be loaded is whole, but of a later format or of another model.
    pub(super) fn is_foreign(path: &Path, own: Option<&S::Model>) -> bool {
        let is_foreign = |file: TensorFile| {
            Ok(file.get::<u32>("format_version")? > STATE_VERSION || S::check_model(&file, own).is_err())
        };
        TensorFile::load(path, MAX_MEGABYTES, STATE_FORMAT, u32::MAX, is_foreign).unwrap_or(false)
    }

    /// Reads a state file and the files of games beside it: all of them, or those that can be read.
    pub(super) fn load(path: &Path, own: Option<&S::Model>, needs_all_games: bool) -> Result<Self> {
        let (mut manifest, mut state, oldest) =
            TensorFile::load(path, MAX_MEGABYTES, STATE_FORMAT, STATE_VERSION, |file| {
                S::check_model(&file, own)?;
                let (StoredRun { manifest, metrics }, oldest) = read_header(&file)?;
                let state = S::read(&file, &manifest.config, metrics, own)?;
                Ok((manifest, state, oldest))
            })?;
        for span in std::mem::take(&mut manifest.spans) {
            let path = path.with_file_name(games_name(span));
            let added = TensorFile::load(&path, MAX_MEGABYTES, GAMES_FORMAT, GAMES_VERSION, |file| {
                let games = (span.0.max(oldest)..=span.1).map(|at| Ok((at, file.bytes(&at.to_string())?)));
                let games: Vec<_> = games.collect::<Result<_, String>>()?;
                state.add_games(&games, file.get("format_version")?, &manifest.config)
            });
            match added {
                Ok(()) => manifest.spans.push(span),
                Err(error) if needs_all_games => return Err(error),
                Err(_) => {}
            }
        }
        Ok(Self { manifest, state })
    }
}
