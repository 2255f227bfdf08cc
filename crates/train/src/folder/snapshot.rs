//! A run's state as files: one that commits an iteration, and the files of games that it names.

use std::path::Path;
use std::sync::Arc;

use kboo_arena::{Ladder, Player, has_references};
use kboo_env::Encoder;
use kboo_net::TensorFile;
use kboo_net::run_files::{STATE_FOLDER, STATE_FORMAT, numbered};
use kboo_rules::Rules;
use kboo_run::Config;
use kboo_util::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::Metrics;
use crate::league::League;
use crate::learner::Learner;
use crate::model::{SharedModel, describe};
use crate::network::Frozen;
use crate::rating::{Ledger, Rater};
use crate::records::Cursor;
use crate::replay::Chunk;
use crate::selfplay::{GAMES_VERSION, PlayedGame, SelfPlayData};
use crate::sources::Digests;
use crate::state::RunState;

pub(super) const GAMES_FORMAT: &str = "kboo file of games";
const STATE_VERSION: u32 = 5;
/// The state of the largest network, with its optimiser and the ladder's rungs, stays below this.
const MAX_MEGABYTES: u64 = 4096;

/// The first and last iteration whose games a file holds.
pub(crate) type Span = (u64, u64);

pub(crate) fn games_name((first, last): Span) -> String {
    format!("games-{first:06}-{last:06}.safetensors")
}

/// What a commit says about a run, besides its state.
pub(crate) struct Record {
    pub config: Config,
    /// The settings changed on resuming, each with its iteration.
    pub changes: Vec<String>,
    /// The files that hold the games of the replay buffer and those played ahead, in order.
    pub spans: Vec<Span>,
    /// How many iterations have a line in `metrics.jsonl`.
    pub lines: u64,
    pub digests: Digests,
}

/// How a run stands, as far as that can be told without taking its folder.
pub struct StoredRun {
    /// The settings that it last trained with.
    pub config: Config,
    /// The settings changed on resuming, each as `From iteration N, key: old -> new`.
    pub changes: Vec<String>,
    /// The digest of each file that it last read, by the key that names it.
    pub digests: Digests,
    /// Its last line.
    pub metrics: Metrics,
}

impl StoredRun {
    /// Reads the newest whole state of the run in `folder`, if there is one.
    pub fn read(folder: &Path) -> Option<Self> {
        let convert = |file: TensorFile| {
            let (config, Header { changes, digests, metrics, .. }) = read_header(&file)?;
            Ok(Self { config, changes, digests, metrics })
        };
        read_newest(folder, convert).ok()
    }
}

/// A run as it was committed.
pub(crate) struct Snapshot {
    pub record: Record,
    pub state: RunState,
}

/// What a state file holds besides its tensors.
#[derive(Serialize, Deserialize)]
struct Header {
    changes: Vec<String>,
    metrics: Metrics,
    /// Versions 1 and 2 lack this. They had a ladder on a scale that no other run shared, and it is not read.
    #[serde(default)]
    rating: Ledger,
    optimiser_steps: usize,
    spans: Vec<Span>,
    /// The oldest iteration in the replay buffer.
    oldest: u64,
    /// Version 1 lacks this, and had a line for every iteration.
    lines: Option<u64>,
    /// The number of networks in the league. Versions 1 to 3 had neither a league nor records.
    #[serde(default)]
    league: usize,
    #[serde(default)]
    records: Cursor,
    /// Versions 1 to 4 lack these two.
    #[serde(default)]
    digests: Digests,
    #[serde(default)]
    inherited: u64,
}

fn read_header(file: &TensorFile) -> Result<(Config, Header), String> {
    let config = Config::from_toml(&file.get::<String>("config")?).map_err(|error| error.to_string())?;
    Ok((config, serde_json::from_slice(file.bytes("header")?).map_err(|error| error.to_string())?))
}

fn rater_in(
    file: &TensorFile,
    ledger: Ledger,
    encoder: &Encoder,
    own: Option<&SharedModel>,
) -> Result<Rater, String> {
    let network = |at| Frozen::read(file, &format!("ladder.{at}"), encoder, own);
    Ok(Rater { networks: (0..ledger.simulations.len()).map(network).collect::<Result<_, _>>()?, ledger })
}

/// What `convert` makes of the newest state in `folder` that it can read, without taking the folder.
fn read_newest<T>(folder: &Path, convert: impl Fn(TensorFile) -> Result<T, String>) -> Result<T> {
    let none = Err(Error::Input(format!("{} is not the folder of a run", folder.display())));
    let load = |path: &Path| TensorFile::load(path, MAX_MEGABYTES, STATE_FORMAT, STATE_VERSION, &convert);
    numbered(&folder.join(STATE_FOLDER))
        .iter()
        .rev()
        .fold(none, |found, (_, path)| found.or_else(|_| load(path)))
}

/// The rules of the run in `folder`, and its ladder. A run that has none is refused.
pub(crate) fn read_rater(folder: &Path, own: Option<&SharedModel>) -> Result<(Rules, Rater)> {
    let (rules, rater) = read_newest(folder, |file| {
        let (config, header) = read_header(&file)?;
        let rater = rater_in(&file, header.rating, &config.encoder(), own)?;
        Ok((config.rules, rater))
    })?;
    if !rater.ledger.ladder.name.is_empty() {
        return Ok((rules, rater));
    }
    let why = if has_references(&rules) {
        "its game has reference players"
    } else {
        "this version has not rated it"
    };
    Err(Error::Input(format!("the run in {} has no ladder, since {why}", folder.display())))
}

/// The same, with the players that the ladder is made of.
pub fn ladder_of_run(folder: &Path) -> Result<(Rules, Ladder, Vec<Player>)> {
    let (rules, rater) = read_rater(folder, None)?;
    let players = rater.players();
    Ok((rules, rater.ledger.ladder, players))
}

/// The bytes of a state file.
pub(crate) fn state_bytes(record: &Record, state: &RunState) -> Result<Vec<u8>> {
    let RunState { learner, network, replay, league, cursor, rater, metrics, inherited, .. } = state;
    let header = Header {
        changes: record.changes.clone(),
        metrics: metrics.clone(),
        rating: rater.ledger.clone(),
        optimiser_steps: learner.steps,
        spans: record.spans.clone(),
        oldest: replay.chunks().next().map_or(0, |chunk| chunk.iteration),
        lines: Some(record.lines),
        league: league.0.len(),
        records: *cursor,
        digests: record.digests.clone(),
        inherited: *inherited,
    };
    let mut file = TensorFile::new(STATE_FORMAT, STATE_VERSION);
    file.set("config", record.config.to_toml()?);
    if let Frozen::Burn(own) = network {
        file.set("model", describe(&*own.model));
    }
    file.set_bytes("header", serde_json::to_vec(&header).expect("the header is plain data"));
    learner.write(&mut file);
    league.write(&mut file);
    for (at, network) in rater.networks.iter().enumerate() {
        network.write(&mut file, &format!("ladder.{at}"));
    }
    Ok(file.into_bytes())
}

/// Says how the model of a state file differs from the user's `own`, or from the built-in one.
fn check_same_model(file: &TensorFile, own: Option<&SharedModel>) -> Result<(), String> {
    match (file.get::<String>("model").ok(), own.map(|own| describe(&**own))) {
        (held, wanted) if held == wanted => Ok(()),
        (None, _) => Err("the run trains the built-in network, and not a model of your own".to_owned()),
        (_, None) => {
            Err("the run trains a model that a Rust program defines, so only that program can resume it"
                .to_owned())
        }
        (Some(held), Some(wanted)) => {
            Err(format!("the run's model has the parameters {held}, but this one has {wanted}"))
        }
    }
}

impl Snapshot {
    /// Whether a state file that cannot be loaded is whole, but of a later format or of another model.
    pub fn is_foreign(path: &Path, own: Option<&SharedModel>) -> bool {
        let is_foreign = |file: TensorFile| {
            Ok(file.get::<u32>("format_version")? > STATE_VERSION || check_same_model(&file, own).is_err())
        };
        TensorFile::load(path, MAX_MEGABYTES, STATE_FORMAT, u32::MAX, is_foreign).unwrap_or(false)
    }

    /// Reads a state file and the files of games beside it: all of them, or those that can be read.
    pub fn load(path: &Path, own: Option<&SharedModel>, needs_all_games: bool) -> Result<Self> {
        let (mut snapshot, oldest) =
            TensorFile::load(path, MAX_MEGABYTES, STATE_FORMAT, STATE_VERSION, |file| {
                Self::from_file(&file, own)
            })?;
        let (encoder, state) = (&snapshot.record.config.encoder(), &mut snapshot.state);
        for span in std::mem::take(&mut snapshot.record.spans) {
            let path = path.with_file_name(games_name(span));
            let chunks = TensorFile::load(&path, MAX_MEGABYTES, GAMES_FORMAT, GAMES_VERSION, |file| {
                read_games(&file, encoder, span)
            });
            if chunks.is_err() && !needs_all_games {
                continue;
            }
            snapshot.record.spans.push(span);
            for chunk in chunks? {
                if chunk.iteration > state.metrics.iteration {
                    state.ahead = Some(Arc::new(chunk));
                } else if chunk.iteration >= oldest {
                    state.replay.push(Arc::new(chunk));
                }
            }
        }
        Ok(snapshot)
    }

    fn from_file(file: &TensorFile, own: Option<&SharedModel>) -> Result<(Self, u64), String> {
        check_same_model(file, own)?;
        let (config, header) = read_header(file)?;
        let lines = header.lines.unwrap_or(header.metrics.iteration);
        let learner = match file.get::<u32>("format_version")? {
            1 => Learner::read_version_1(file, &config, header.optimiser_steps)?,
            _ => Learner::read(file, &config, own, header.optimiser_steps)?,
        };
        let state = RunState {
            rater: rater_in(file, header.rating, &config.encoder(), own)?,
            league: League::read(file, header.league, &config.encoder(), own)?,
            cursor: header.records,
            inherited: header.inherited,
            metrics: header.metrics,
            ..RunState::new(learner).map_err(|error| error.to_string())?
        };
        Ok((
            Self {
                record: Record {
                    config,
                    changes: header.changes,
                    spans: header.spans,
                    lines,
                    digests: header.digests,
                },
                state,
            },
            header.oldest,
        ))
    }
}

/// The file of these chunks' games. Each iteration is a tensor of bytes, named by its number.
pub(crate) fn games_bytes(chunks: &[&Arc<Chunk>], rules: &Rules) -> Vec<u8> {
    let mut file = TensorFile::new(GAMES_FORMAT, GAMES_VERSION);
    for chunk in chunks {
        file.set_bytes(&chunk.iteration.to_string(), PlayedGame::write_all(chunk.data.games(), rules));
    }
    file.into_bytes()
}

fn read_games(file: &TensorFile, encoder: &Encoder, (first, last): Span) -> Result<Vec<Chunk>, String> {
    let chunk = |iteration: u64| {
        let games = PlayedGame::read_all(
            file.bytes(&iteration.to_string())?,
            encoder.rules(),
            file.get("format_version")?,
        )?;
        let data = SelfPlayData::new(encoder, games)?;
        if data.is_empty() {
            Err("the games have no move to learn from".to_owned())
        } else {
            Ok(Chunk { iteration, data })
        }
    };
    (first..=last).map(chunk).collect()
}
