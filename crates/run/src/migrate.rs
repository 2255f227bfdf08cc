//! What configs of earlier releases mean in today's keys. Every config and every stored run is read through here.
//!
//! Those releases had editions of the defaults, which `run.recipe` named.

use kboo_util::{Result, Setting, parse_settings};

use crate::Config;
use crate::config::OPPONENT;

const RECIPE: &str = "run.recipe";
/// What a stored config means by leaving out the keys that its release did not have.
const NEWER_KEYS: &str = "network.squared = false \n selfplay.gumbel_temperature = 1";
/// Where recipe 2 differs from today's defaults.
const RECIPE_2: &str = "
    network = { inputs = 'rich', hidden = [192, 32], squared = false, value = 'scalar' }
    selfplay = { simulations = 32, gumbel_temperature = 1 }
    replay = { share = 0.25, positions = 1_000_000 }
    learner.reuse = 5
";
/// Where recipe 1 differs from that.
const RECIPE_1: &str = "
    network.inputs = 'plain'
    selfplay = { games = 50, opening_moves = 6, opening_tries = 1 }
    learner = { batch = 512, learning_rate = 0.003, value_weight = 3 }
";
/// The last version of the state whose config has recipe 1 if it names none.
const LAST_STATE_WITH_RECIPES: u32 = 4;

/// The same settings without `run.recipe`.
pub(crate) fn config(mut settings: Vec<Setting>) -> Result<Vec<Setting>> {
    let Some(at) = settings.iter().position(|setting| setting.key == RECIPE) else { return Ok(settings) };
    let recipe = settings.remove(at);
    let of_recipe_2 = parse_settings(RECIPE_2, &recipe.place)?;
    if recipe.integer(1..=2)? == 2 {
        return Ok([of_recipe_2, settings].concat());
    }
    let mut settings = [of_recipe_2, parse_settings(RECIPE_1, &recipe.place)?, settings].concat();
    // It built no tables of bounds.
    if Config::each_alone(&settings)?.rules.options().why_no_tables().is_some() {
        settings.push(Setting::new("run.table_boards", 0, &recipe.place));
    }
    Ok(settings)
}

/// The defaults that the config files of those releases wrote out.
pub(crate) fn earlier_defaults() -> Result<Config> {
    Config::each_alone(&parse_settings(RECIPE_2, "recipe 2")?)
}

/// The config in a state file of this `version`.
pub(crate) fn stored_config(text: &str, version: u32) -> Result<Config> {
    let mut settings =
        [parse_settings(NEWER_KEYS, "the config")?, parse_settings(text, "the config")?].concat();
    if version <= LAST_STATE_WITH_RECIPES && settings.iter().all(|setting| setting.key != RECIPE) {
        settings.push(Setting::new(RECIPE, 1, "the config"));
    }
    // Those releases learned only one seat against an opponent.
    let is_opposed = |setting: &Setting| setting.key == OPPONENT && setting.value.as_str() != Some("self");
    if version <= LAST_STATE_WITH_RECIPES && settings.iter().any(is_opposed) {
        settings.push(Setting::new("selfplay.exploit", true, "the config"));
    }
    Config::layered(config(settings)?, Vec::new())
}
