//! Settings that are allowed, but that other settings leave without effect.

use kboo_util::Result;

use crate::config::settings::SELF;
use crate::config::{Config, DeviceName, changes};

/// The keys that can end a run.
pub const LIMIT_KEYS: [&str; 3] = ["run.iterations", "run.simulations", "run.minutes"];

/// A sentence for each setting that differs from its default and does nothing, with the reason.
pub fn idle_settings(config: &Config) -> Result<Vec<String>> {
    Ok([config.rules.warnings(), &idle_changes(&Config::default(), config)?].concat())
}

/// The same for the settings that differ from `earlier` ones.
///
/// It is no mistake to override what a file's setting depends on, nor to give a run another kind of limit than its file has.
pub fn idle_changes(earlier: &Config, config: &Config) -> Result<Vec<String>> {
    let of_file = config.of_file();
    let is_useful_in_file =
        |key: &str| config.layers.in_file(key).is_some() && why_idle(&of_file, key).is_none();
    let is_mistake =
        |key: &&str| config.layers.overrides(key) || !(LIMIT_KEYS.contains(key) || is_useful_in_file(key));
    let sentence = |key| Some(format!("`{key}` has no effect, since {}.", why_idle(config, key)?));
    Ok(changes(earlier, config)?
        .into_iter()
        .map(|change| change.key)
        .filter(is_mistake)
        .filter_map(sentence)
        .collect())
}

/// Why a setting does nothing, if it does not.
pub fn why_idle(config: &Config, key: &str) -> Option<&'static str> {
    let Config { rules, run, network, selfplay, replay, learner, rating, .. } = config;
    Some(match key {
        "run.minutes" | "run.simulations" if run.iterations.is_some() => "`run.iterations` is the limit",
        "run.minutes" if run.simulations.is_some() => "`run.simulations` is the limit",
        "run.cores" if config.overrides_cores() => "`selfplay.games` and `learner.batch` are both set",
        "run.table_boards" if run.table_boards == 0 => return None,
        "run.table_boards" if run.tables.is_some() => "`run.tables` names the tables",
        "run.table_boards" if rules.options().why_no_bounds().is_some() => "these rules have no tables",
        "selfplay.games" | "selfplay.reward" | "selfplay.simulations" => return None,
        key if selfplay.games == 0
            && (key.starts_with("selfplay.") || ["game.start", "replay.record_passes"].contains(&key)) =>
        {
            "`selfplay.games` is 0"
        }
        "selfplay.league_size" | "selfplay.league_every" if !selfplay.has_league() => {
            "`selfplay.opponent` is not `league`"
        }
        "selfplay.exploit" if selfplay.opponent == SELF => "`selfplay.opponent` is `self`",
        "selfplay.in_flight" if run.device == DeviceName::Cpu => "`run.device` is `cpu`",
        "replay.record_passes" if replay.records.is_none() => "`replay.records` is not set",
        "learner.margin_weight" if !network.margin => "`network.margin` is false",
        "selfplay.noise" | "selfplay.noise_concentration" | "selfplay.temperature" if selfplay.gumbel => {
            "`selfplay.gumbel` is true"
        }
        "selfplay.gumbel_scale" | "selfplay.gumbel_temperature" | "selfplay.gumbel_target"
            if !selfplay.gumbel =>
        {
            "`selfplay.gumbel` is false"
        }
        "selfplay.noise_concentration" if selfplay.noise == 0.0 => "`selfplay.noise` is 0",
        "selfplay.temperature" if selfplay.sampled_moves == 0 => "`selfplay.sampled_moves` is 0",
        "learner.weight_decay" | "learner.value_weight" if learner.learning_rate == 0.0 => {
            "`learner.learning_rate` is 0"
        }
        "rating.simulations" | "rating.ladder" if rating.share == 0.0 => "`rating.share` is 0",
        _ => return None,
    })
}
