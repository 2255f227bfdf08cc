//! Settings that are each in range, but do not go together.

use kboo_net::MAX_WEIGHTS;
use kboo_rules::{Game, Reward};
use kboo_util::{Error, Result, Setting, excerpt};

use crate::config::ValueHead;
use crate::config::settings::{Config, SELF};

/// Refuses a config whose settings contradict each other. The `given` ones say where each was written.
pub(crate) fn check_together(config: &Config, given: &[Setting]) -> Result<()> {
    let place = |key: &str| given.iter().rfind(|setting| setting.key == key).map(|setting| &*setting.place);
    if let Err(cause) = check_start(config) {
        let place = place("game.start").unwrap_or("the config");
        return Err(Error::Input(format!(
            "{place}: `game.start` cannot start a game of {}: {cause}",
            config.rules
        )));
    }
    let Some((keys, why)) = conflict(config) else { return Ok(()) };
    let tables = config.tables()?;
    let [first, second] = keys.map(|key| {
        let (table, name) = key.split_once('.').expect("a key has a table");
        let place = place(key).map(|place| format!(" ({place})")).unwrap_or_default();
        match tables[table].get(name) {
            Some(value) => format!("`{key} = {}`{place}", excerpt(&value.to_string())),
            None => format!("an unset `{key}`"),
        }
    });
    Err(Error::Input(format!("{first} and {second} do not go together: {why}")))
}

fn check_start(config: &Config) -> Result<(), String> {
    let start = config.start().map_err(|error| error.to_string())?;
    let is_over = config.game.start.is_some() && Game::from_position(&config.rules, start).is_over();
    if is_over { Err("the game is already over there".to_owned()) } else { Ok(()) }
}

/// Two keys that do not go together, and why.
fn conflict(
    Config { rules, run, network, selfplay, replay, .. }: &Config,
) -> Option<([&'static str; 2], String)> {
    let weights = network.architecture().weight_count(rules);
    let too_large = format!("that network has {weights} weights, and the limit is {MAX_WEIGHTS}");
    let (keys, why) = if network.value == ValueHead::Wdl && selfplay.reward == Reward::Margin {
        (
            ["network.value", "selfplay.reward"],
            "the chances of a win, a draw and a loss cannot express a margin; `network.margin` adds a head that does",
        )
    } else if weights > MAX_WEIGHTS {
        (["network.hidden", "network.blocks"], &*too_large)
    } else if selfplay.games == 0 && replay.records.is_none() {
        (["selfplay.games", "replay.records"], "there would be no game to learn from")
    } else if selfplay.games == 0 && run.iterations.is_none() && run.simulations.is_some() {
        (["selfplay.games", "run.simulations"], "without self-play that limit is never reached")
    } else if selfplay.teacher.is_some() && selfplay.opponent != SELF {
        (["selfplay.teacher", "selfplay.opponent"], "a teacher takes both seats")
    } else if selfplay.games < 2 && selfplay.opponent != SELF {
        (
            ["selfplay.games", "selfplay.opponent"],
            "against an opponent, an iteration needs a game for each seat",
        )
    } else {
        return None;
    };
    Some((keys, why.to_owned()))
}
