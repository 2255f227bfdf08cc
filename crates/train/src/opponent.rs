//! The player that `selfplay.opponent` names.

use kboo_arena::{BuiltinAgent, PlayerSpec};
use kboo_rules::Game;
use kboo_run::{Config, unconfirmed_opponent};
use kboo_util::{Error, Result, excerpt};

/// That player, if the setting names one.
pub(crate) fn fixed_opponent(config: &Config) -> Result<Option<PlayerSpec>> {
    let (Some(text), rules) = (config.selfplay.fixed_opponent(), &config.rules) else { return Ok(None) };
    if let Some(place) = unconfirmed_opponent(config).filter(|_| PlayerSpec::is_outside(text)) {
        return Err(Error::Input(format!(
            "{place}: `selfplay.opponent` would run a program, `{}`. If you trust it, add --allow-programs, \
             or `allow_programs` in Python and Rust",
            excerpt(text)
        )));
    }
    let spec = PlayerSpec::parse(text).map_err(|error| {
        Error::Input(format!("`selfplay.opponent` is `self`, `league` or a player, but {error}"))
    })?;
    let spec = spec.for_rules(rules);
    spec.check_rules(rules).map_err(|error| Error::OtherRules(format!("`selfplay.opponent`: {error}")))?;
    Ok(Some(spec))
}

/// Refuses an opponent that cannot be seated. Gives a notice if it is not quite what was asked for.
pub(crate) fn check_opponent(config: &Config) -> Result<Option<String>> {
    let (Some(spec), rules) = (fixed_opponent(config)?, &config.rules) else { return Ok(None) };
    BuiltinAgent::new(&spec, &Game::new(rules), 0)
        .map_err(|error| Error::Input(format!("`selfplay.opponent`: {error}")))?;
    Ok(spec
        .lacks_network()
        .then(|| format!("No network ships for {rules}, so `selfplay.opponent` is `{spec}`.")))
}
