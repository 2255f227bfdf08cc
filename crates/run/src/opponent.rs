//! The player that `selfplay.opponent` names.

use kboo_arena::PlayerSpec;
use kboo_arena::{Builtin, BuiltinAgent};
use kboo_rules::Game;
use kboo_util::{Error, Result, excerpt};

use crate::Config;

/// That player, if the setting names one.
pub fn fixed_opponent(config: &Config) -> Result<Option<Builtin>> {
    let (Some(text), rules) = (config.selfplay.fixed_opponent(), &config.rules) else { return Ok(None) };
    let spec = PlayerSpec::parse(text).map_err(|error| {
        Error::Input(format!("`selfplay.opponent` is `self`, `league` or a player, but {error}"))
    })?;
    let unconfirmed = config.layers.opponent_of_file.as_ref().filter(|_| !config.layers.allows_programs);
    if let Some((_, place)) = unconfirmed.filter(|(name, _)| name == text && spec.is_outside()) {
        return Err(Error::Input(format!(
            "{place}: `selfplay.opponent` would run a program, `{}`. If you trust it, add --allow-programs, \
             or `allow_programs` in Python and Rust",
            excerpt(text)
        )));
    }
    spec.resolve(rules).map(Some).map_err(|error| match error {
        Error::OtherRules(cause) => Error::OtherRules(format!("`selfplay.opponent`: {cause}")),
        error => Error::Input(format!("`selfplay.opponent`: {error}")),
    })
}

/// Refuses an opponent that cannot be seated. Gives a notice if it is not quite what was asked for.
pub fn check_opponent(config: &Config) -> Result<Option<String>> {
    let (Some(spec), rules) = (fixed_opponent(config)?, &config.rules) else { return Ok(None) };
    BuiltinAgent::new(&spec, &Game::new(rules), 0)
        .map_err(|error| Error::Input(format!("`selfplay.opponent`: {error}")))?;
    Ok(spec
        .lacks_network()
        .then(|| format!("No network ships for {rules}, so `selfplay.opponent` is `{spec}`.")))
}
