//! Self-play on other machines. A job holds all that decides an iteration's games, so any part of it
//! can be played anywhere, and again after a failure, with the same bytes as the result.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use kboo_arena::PlayerSpec;
use kboo_net::{Checkpoint, Network, TensorFile};
use kboo_rules::Rules;
use kboo_run::Config;
use kboo_solve::Tables;
use kboo_util::{Error, Result, Stop};

use crate::activity::Gauge;
use crate::endgames::build_tables;
use crate::league::League;
use crate::network::InferenceModel;
use kboo_run::folder::GAMES_VERSION;

use crate::selfplay::{PlayedGame, SelfPlay};

const FORMAT: &str = "kboo self-play job";
const VERSION: u32 = 2;

/// Has games played elsewhere.
pub trait RemoteWorkers: Sync {
    /// Has [`play_job`] called for parts of `0..games`, and joins their results in order.
    /// Gives `None` if `stop` was requested first.
    fn play(&self, job: &[u8], games: usize, stop: &Stop) -> Result<Option<Vec<u8>>>;

    /// Whether they play on the very cores that the learner has.
    fn share_cores(&self) -> bool {
        false
    }
}

/// The games that this machine would play for an iteration; none if `stop` was requested first.
pub(crate) fn play_remotely(
    workers: &dyn RemoteWorkers,
    config: &Config,
    network: &InferenceModel,
    league: &League,
    tables: Option<&Tables>,
    iteration: u64,
    stop: &Stop,
) -> Result<Vec<PlayedGame>> {
    let mut config = config.clone();
    // A worker has a working folder of its own.
    let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    config.run.tables = config.run.tables.as_deref().map(absolute);
    let opponent = config.selfplay.fixed_opponent().map(PlayerSpec::parse).transpose()?;
    if let Some(path) = opponent.as_ref().and_then(PlayerSpec::path) {
        let [given, whole] = [path, &absolute(path)].map(|path| path.display().to_string());
        config.selfplay.opponent = config.selfplay.opponent.replacen(&given, &whole, 1);
    }
    let mut job = TensorFile::new(FORMAT, VERSION);
    job.set("config", config.to_toml()?);
    job.set("table_levels", tables.map_or(0, Tables::next_seeds));
    job.set_bytes("checkpoint", network.checkpoint(iteration));
    job.set("league", league.0.len());
    league.write(&mut job);
    let Some(bytes) = workers.play(&job.into_bytes(), config.selfplay.games, stop)? else {
        return Ok(Vec::new());
    };
    match PlayedGame::read_all(&bytes, &config.rules, GAMES_VERSION) {
        Ok(games) if games.len() == config.selfplay.games => Ok(games),
        _ => Err(Error::Failed(format!("the cluster did not give the games of iteration {iteration} whole"))),
    }
}

/// Plays the games of these numbers on the current thread pool.
pub fn play_job(job: &[u8], numbers: Range<usize>) -> Result<Vec<u8>> {
    let unusable = |cause| Error::Failed(format!("a worker cannot use its job: {cause}"));
    let (config, checkpoint, league, levels) = read_job(job).map_err(unusable)?;
    let mut plan = league.oppose(SelfPlay::new(&config)?.iteration(checkpoint.iteration), &config.selfplay);
    if levels > 0 {
        plan = plan.tables(tables(&config, levels)?)?;
    }
    let network = Network::new(&checkpoint.weights);
    Ok(PlayedGame::write_all(&plan.games(numbers, || network.evaluator())?, &config.rules))
}

fn read_job(job: &[u8]) -> Result<(Config, Checkpoint, League, usize), String> {
    let job = TensorFile::parse(job, FORMAT, VERSION)?;
    let (theirs, ours) = (job.get::<String>("kboo_version")?, env!("CARGO_PKG_VERSION"));
    if theirs != ours {
        return Err(format!(
            "the trainer is kboo {theirs} and the worker {ours}; install the same on every node"
        ));
    }
    let config = Config::from_toml(&job.get::<String>("config")?).map_err(|error| error.to_string())?;
    let checkpoint = Checkpoint::from_bytes(job.bytes("checkpoint")?).map_err(|error| error.to_string())?;
    let league = League::read(&job, job.get("league")?, &config.encoder(), None)?;
    Ok((config, checkpoint, league, job.get("table_levels")?))
}

/// The trainer's tables. They are too large to send, so a worker opens or builds them, and keeps them.
fn tables(config: &Config, levels: usize) -> Result<Arc<Tables>> {
    type Key = (Rules, Option<PathBuf>, usize);
    static KEPT: Mutex<Option<(Key, Arc<Tables>)>> = Mutex::new(None);
    let key = (config.rules.clone(), config.run.tables.clone(), levels);
    let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, tables)) = kept().as_ref().filter(|(of, _)| *of == key) {
        return Ok(tables.clone());
    }
    let tables = match &config.run.tables {
        Some(path) => Some(
            Tables::open(path)
                .map_err(|error| Error::Input(format!("every node needs `run.tables`: {error}")))?,
        ),
        None => build_tables(config, levels - 1, &Stop::default(), &Gauge::default())?,
    };
    let is_same =
        |tables: &Tables| tables.next_seeds() == levels && tables.check_rules(&config.rules, "").is_ok();
    let other =
        || Error::Input("a node's `run.tables` is not the trainer's; copy the file to every node".to_owned());
    let tables = Arc::new(tables.filter(is_same).ok_or_else(other)?);
    *kept() = Some((key, tables.clone()));
    Ok(tables)
}
