//! Self-play on other machines. An order holds all that decides an iteration's games, so any part of it
//! can be filled anywhere, and again after a failure, with the same bytes as the result.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use kboo_engine::net::{Network, TensorFile, Weights};
use kboo_engine::solve::Tables;
use kboo_engine::{Error, Result};
use kboo_rules::Rules;

use crate::Config;
use crate::endgames::build_tables;
use crate::played::PlayedGame;
use crate::selfplay::SelfPlay;

const FORMAT: &str = "kboo order of games";
const VERSION: u32 = 1;

/// Has games played elsewhere.
pub trait Farm: Sync {
    /// Has [`fill_order`] called for parts of `0..games`, and joins their results in order.
    /// Gives `None` if `stop` was set first.
    fn play(&self, order: &[u8], games: usize, stop: &AtomicBool) -> Result<Option<Vec<u8>>>;

    /// Whether it plays on the very cores that the learner has.
    fn shares_cores(&self) -> bool {
        false
    }
}

/// The games that [`SelfPlay::play`] would give for this iteration, played by a farm.
pub(crate) fn order_games(
    farm: &dyn Farm,
    config: &Config,
    (weights, tables): (&Weights, Option<&Arc<Tables>>),
    iteration: u64,
    stop: &AtomicBool,
) -> Result<Option<Vec<PlayedGame>>> {
    let mut config = config.clone();
    // A worker has a working folder of its own.
    config.run.tables = config.run.tables.map(|path| std::path::absolute(&path).unwrap_or(path));
    let mut order = TensorFile::new(FORMAT, VERSION);
    order.set("config", config.to_toml());
    order.set("iteration", iteration);
    order.set("table_levels", tables.map_or(0, |tables| tables.next_seeds()));
    order.set_layers("layers", &weights.layers);
    let Some(bytes) = farm.play(&order.into_bytes(), config.selfplay.games, stop)? else { return Ok(None) };
    match PlayedGame::read_all(&bytes, config.rules.action_count()) {
        Ok(games) if games.len() == config.selfplay.games => Ok(Some(games)),
        _ => Err(Error::Failed(format!("the cluster did not give the games of iteration {iteration} whole"))),
    }
}

/// Plays the games of these numbers on the current thread pool.
pub fn fill_order(order: &[u8], numbers: Range<usize>) -> Result<Vec<u8>> {
    let unusable = |cause| Error::Failed(format!("a worker cannot use its order: {cause}"));
    let (config, weights, iteration, levels) = read_order(order).map_err(unusable)?;
    let tables = if levels == 0 { None } else { Some(tables(&config, levels)?) };
    let (settings, network, seed) = (&config.selfplay, &Network::new(&weights), config.run.seed);
    let self_play = SelfPlay { settings, network, tables: tables.as_ref(), seed, iteration };
    Ok(PlayedGame::write_all(&self_play.play(numbers, &AtomicBool::new(false))?.expect("nothing stops it")))
}

fn read_order(order: &[u8]) -> Result<(Config, Weights, u64, usize), String> {
    let order = TensorFile::parse(order, FORMAT, VERSION)?;
    let (theirs, ours) = (order.get::<String>("kboo_version")?, env!("CARGO_PKG_VERSION"));
    if theirs != ours {
        return Err(format!(
            "the trainer is kboo {theirs} and the worker {ours}; install the same on every node"
        ));
    }
    let config = Config::from_toml(&order.get::<String>("config")?).map_err(|error| error.to_string())?;
    let layers = order.layers("layers", &Weights::widths(&config.rules, &config.network.hidden))?;
    let weights = Weights { rules: config.rules.clone(), layers };
    Ok((config, weights, order.get("iteration")?, order.get("table_levels")?))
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
        None => build_tables(&config.rules, levels - 1, &AtomicBool::new(false))?,
    };
    let is_same =
        |tables: &Tables| tables.next_seeds() == levels && tables.check_rules(&config.rules, "").is_ok();
    let other =
        || Error::Input("a node's `run.tables` is not the trainer's; copy the file to every node".to_owned());
    let tables = Arc::new(tables.filter(is_same).ok_or_else(other)?);
    *kept() = Some((key, tables.clone()));
    Ok(tables)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Run;

    /// Fills each order in parts of three games.
    struct Here;

    impl Farm for Here {
        fn play(&self, order: &[u8], games: usize, _: &AtomicBool) -> Result<Option<Vec<u8>>> {
            let parts = (0..games).step_by(3).map(|first| fill_order(order, first..games.min(first + 3)));
            Ok(Some(parts.collect::<Result<Vec<_>>>()?.concat()))
        }
    }

    #[test]
    fn a_farm_gives_the_weights_of_one_machine() {
        let [alone, farmed] = [None, Some(&Here as &dyn Farm)].map(|farm| {
            let folder = tempfile::tempdir().unwrap();
            let mut config =
                Config::from_toml("[run]\niterations = 3\ntable_boards = 20000\n[selfplay]\ngames = 8")
                    .unwrap();
            config.run.dir = folder.path().join("run");
            Run::open(config, |_| {}).unwrap().train(farm, &AtomicBool::new(false), |_| {}).unwrap();
            std::fs::read(folder.path().join("run/latest.safetensors")).unwrap()
        });
        assert!(alone == farmed);
    }
}
