//! A run's endgame tables.

use std::sync::Arc;

use kboo_run::Config;
use kboo_solve::{Tables, check_room, needs_bounds, seeds_within};
use kboo_util::{Error, Result, Stop};

use crate::activity::Gauge;

/// Under a limit of time, a run builds at most this many boards for each of its minutes.
const BOARDS_PER_MINUTE: f64 = 6e6;
/// A board of bounds counts as this many, since it takes as much longer.
const COST_OF_BOUNDS: f64 = 4.0;

/// The tables of `run.tables`, if that is set.
pub(crate) fn given_tables(config: &Config) -> Result<Option<Arc<Tables>>> {
    let Some(path) = &config.run.tables else { return Ok(None) };
    let tables = Tables::open(path)?;
    tables.check_rules(&config.rules, &format!("in {}", path.display()))?;
    Ok(Some(tables.into()))
}

/// Builds the tables that the settings ask for, as far as the rules have any and `stop` allows.
/// They cover at most half of the seeds, so that self-play has something left to explore.
pub(crate) fn own_tables(config: &Config, stop: &Stop, gauge: &Gauge) -> Result<Option<Arc<Tables>>> {
    let (rules, run) = (&config.rules, &config.run);
    let cost = if needs_bounds(rules) { COST_OF_BOUNDS } else { 1.0 };
    let in_time = if run.is_timed() { BOARDS_PER_MINUTE / cost * run.minutes } else { f64::MAX };
    let most = (run.table_boards as f64).min(in_time);
    let Some(seeds) = seeds_within(rules, most) else { return Ok(None) };
    Ok(build_tables(config, seeds, stop, gauge)?.map(Arc::new))
}

/// Tables of up to `seeds`, in memory; `None` if the rules have none, or `stop` was requested first.
pub(crate) fn build_tables(
    config: &Config,
    seeds: usize,
    stop: &Stop,
    gauge: &Gauge,
) -> Result<Option<Tables>> {
    let rules = &config.rules;
    let Ok(mut tables) = Tables::new(rules) else { return Ok(None) };
    check_room(rules, seeds, None).map_err(|error| Error::Input(format!("`run.table_boards`: {error}")))?;
    let grow = |_| tables.grow(&|_| !stop.is_requested()).inspect(|_| gauge.advance()) == Ok(true);
    let is_built = gauge.during(seeds + 1, || (0..=seeds).all(grow));
    Ok(is_built.then_some(tables))
}
