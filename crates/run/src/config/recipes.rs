//! The editions of the default settings.

use kboo_util::{Result, Setting, parse_settings};

/// The newest value of `run.recipe`.
pub(crate) const NEWEST_RECIPE: u32 = 2;
const RECIPE_KEY: &str = "run.recipe";

/// Every setting of recipe 1 that had a key in its time.
const FIRST_KEYS: &str = "
    network = { hidden = [192, 32] }
    replay = { share = 0.25, positions = 1_000_000 }
    learner = { batch = 512, reuse = 5, learning_rate = 0.003, weight_decay = 0.05, value_weight = 3 }
    [selfplay]
    games = 50
    simulations = 32
    exploration = 0.6
    first_play_penalty = 0.25
    gumbel = true
    gumbel_scale = 0.3
    noise = 0.25
    noise_concentration = 1
    temperature = 1
    opening_moves = 6
    sampled_moves = 200
    lambda = 0.87
";
/// What recipe 1 does where a key came later, and has another default now.
const FIRST_WITHOUT_KEYS: &str = "
    run.recipe = 1
    network.inputs = 'plain'
    selfplay.opening_tries = 1
";

/// What the settings that are `given` leave open, where their recipe's value is not today's default.
///
/// A config that names no recipe has the newest, unless it spells out every key of the first.
pub(crate) fn recipe_defaults(given: &[Setting]) -> Result<Vec<Setting>> {
    let (first_keys, find) = (parse_settings(FIRST_KEYS, "recipe 1")?, |key: &str| {
        given.iter().rfind(|setting| setting.key == key)
    });
    let is_first = match find(RECIPE_KEY) {
        Some(recipe) => recipe.integer(1..=NEWEST_RECIPE)? == 1,
        None => first_keys.iter().all(|setting| find(&setting.key).is_some()),
    };
    Ok(if is_first {
        [first_keys, parse_settings(FIRST_WITHOUT_KEYS, "recipe 1")?].concat()
    } else {
        Vec::new()
    })
}
