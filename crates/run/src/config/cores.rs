//! The settings that follow the number of cores.

use kboo_util::Result;

use crate::config::{Config, changes, is_given};

/// The defaults serve up to this many cores.
const USUAL_CORES: usize = 4;
/// No recipe grows beyond that for this many cores, whose batch is the largest allowed.
const MOST_CORES: usize = 64;

/// Settles `run.cores`, and fits to it the games, the batch and the learning rate that the config leaves open.
/// A run that is resumed passes the cores that it `began` with.
pub fn fit_to_cores(config: &mut Config, began: Option<usize>) -> Result<()> {
    let follows_machine = config.run.is_timed() && config.run.recipe > 1;
    let own = if follows_machine { config.run.threads.clamp(USUAL_CORES, MOST_CORES) } else { USUAL_CORES };
    let cores = *config.run.cores.get_or_insert(began.unwrap_or(own));
    let (factor, changed) = (growth(cores), changes(&Config::default(), config)?);
    let [games, batch, rate] = ["selfplay.games", "learner.batch", "learner.learning_rate"]
        .map(|key| !is_given(config, key) && changed.iter().all(|change| change.key != key));
    if games {
        config.selfplay.games *= factor;
    }
    if batch {
        config.learner.batch *= factor;
    }
    if batch && rate {
        config.learner.learning_rate =
            (config.learner.learning_rate * (factor as f64).sqrt() * 1e5).round() / 1e5;
    }
    Ok(())
}

/// Whether the config asks for many cores, but sets the games and the batch to other values than those would give.
pub(crate) fn overrides_cores(config: &Config) -> bool {
    let (factor, usual) = (config.run.cores.map_or(1, growth), Config::default());
    factor > 1
        && ["run.cores", "selfplay.games", "learner.batch"].iter().all(|key| is_given(config, key))
        && config.selfplay.games != usual.selfplay.games * factor
        && config.learner.batch != usual.learner.batch * factor
}

/// How many times the usual games and batch so many cores get.
fn growth(cores: usize) -> usize {
    cores.min(MOST_CORES).div_ceil(USUAL_CORES)
}
