//! `kboo rate`: a player's Elo on its game's scale.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use kboo_arena::{MatchBudget, MatchEnding, MatchGame, Player, PlayerSpec, Rating, RatingEstimate};
use kboo_run::find_rules;
use kboo_run::folder::names::{LATEST_FILE, is_run};
#[cfg(feature = "train")]
use kboo_train::scale_for;
use kboo_util::Result;
use serde_json::json;

use super::contest::count;
use super::options::Shared;
use super::times;
use crate::cli::progress::games_bar;
use crate::cli::terminal::{log, say, say_json, stop_on_ctrl_c};

/// Gives a player's Elo on the scale of the training curves, where greedy stands at 0
///
/// A curve rates its network at 16 simulations a move, so RUN,nodes=16 rates the same player as its last point.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kboo rate champion,nodes=16\n  kboo rate alphabeta,depth=6 --game oware"
)]
pub struct Arguments {
    /// The player to rate
    player: String,
    /// The games to play, against the reference players nearest to it
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    games: u32,
    /// Rates on this run's scale, which is the game's unless the run has a ladder [default: the player's own run]
    #[arg(long, value_name = "RUN")]
    ladder: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, shared: &Shared) -> Result<()> {
    let spec = PlayerSpec::parse(&arguments.player)?;
    let rules = &match (&arguments.ladder, shared.given_rules()?, spec.path()) {
        (Some(run), None, None) if is_run(run) => {
            find_rules(&run.join(LATEST_FILE).to_string_lossy(), "--ladder")?
        }
        _ => shared.rules(std::slice::from_ref(&spec))?,
    };
    let scale = scale_for(rules, arguments.ladder.as_deref(), spec.path())?;
    let builtin = super::options::resolve(&spec, rules)?;
    let player = Player::from(builtin.clone());
    let (bar, stop, seed) = (games_bar(arguments.games as usize), &stop_on_ctrl_c()?, shared.seed());
    let forfeits = AtomicUsize::new(0);
    let on_game = &|game: &MatchGame| {
        forfeits.fetch_add(matches!(game.ending, MatchEnding::Forfeit(..)).into(), Ordering::Relaxed);
        count(&bar, game);
    };
    let effort = MatchBudget { on_game, ..MatchBudget::games(arguments.games as usize, seed, stop) };
    let placing = scale.estimate(&player, effort);
    let (played, forfeits) = (bar.position(), forfeits.into_inner());
    bar.finish_and_clear();
    let RatingEstimate { rating: Rating { elo, low, high, .. }, scale, games, is_off_scale } = placing?;
    if played < u64::from(arguments.games) * 3 / 4 && arguments.games >= 20 {
        let cause = if stop.is_requested() { "it was stopped" } else { "the scale's openings ran out" };
        log(format_args!("Only {played} of the {} games were played, since {cause}.", arguments.games));
    }
    if forfeits > 0 {
        log(format_args!("The player lost {forfeits} games by forfeit, which lowers its rating."));
    }
    if times::matter(&[builtin]) {
        log(times::tell(std::slice::from_ref(&player)));
    }
    if is_off_scale {
        log(
            "The player is far stronger than the strongest reference, so only the interval's lower end is sure.",
        );
    }
    if shared.json {
        say_json(json!({
            "player": player.to_string(), "elo": elo, "elo_low": low, "elo_high": high, "scale": scale, "games": games,
            "forfeits": forfeits,
        }));
    } else {
        say(format_args!("{player} at {rules}: {games} games on the scale {scale}, where greedy is 0"));
        say(format_args!("Elo {elo:.0} (95% interval {low:.0} to {high:.0})"));
    }
    Ok(())
}

#[cfg(not(feature = "train"))]
fn scale_for(
    rules: &kboo_rules::Rules,
    named: Option<&std::path::Path>,
    _checkpoint: Option<&std::path::Path>,
) -> Result<kboo_arena::Scale> {
    match named {
        Some(_) => Err(kboo_util::Error::Input("--ladder needs a build with the feature `train`".to_owned())),
        None => Ok(kboo_arena::Scale::for_rules(rules)),
    }
}
