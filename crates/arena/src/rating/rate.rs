//! Rating one player under any rules.

use kboo_rules::Rules;
use kboo_util::{Error, Result};

use crate::{Ladder, MatchBudget, Player, RatingEstimate, has_references, place, scale_or_bare};

/// Rates a player against its game's references. Where the game has none, the scale is `ladder`, with the players
/// that it is made of, or else a new ladder that is made for this player.
pub fn rate_player(
    rules: &Rules,
    player: &Player,
    ladder: Option<(Ladder, Vec<Player>)>,
    effort: MatchBudget,
) -> Result<RatingEstimate> {
    let scale = &scale_or_bare(rules);
    let placing = if has_references(rules) {
        place(scale, player, None, effort)?
    } else {
        let (ladder, mut players) = ladder.unwrap_or_else(|| {
            let mut ladder = Ladder::default();
            ladder.name_after(format!("{rules} {player} {} {}", effort.seed, effort.budget).as_bytes());
            (ladder, Vec::new())
        });
        players.push(player.clone());
        ladder.climb(scale, &players, effort)?
    };
    placing.ok_or_else(|| Error::Failed("the rating was stopped before one game had ended".to_owned()))
}
