//! The result that a record states, which other programs count in other ways.

use std::cmp::Ordering;

use crate::{Ending, Game, Position, Seat};

/// A result without its spaces and with a plain dash, or `None` if it says that there is none.
pub(super) fn normal(stated: &str) -> Option<String> {
    let stated = stated.replace(char::is_whitespace, "").replace(['–', ':'], "-");
    (!["", "*", "?"].contains(&stated.as_str())).then_some(stated)
}

/// Whether a [`normal`] result is two numbers with a dash between them.
pub(super) fn is_in_numbers(stated: &str) -> bool {
    let is_number = |side: &str| {
        side == "½" || side == "1/2" || (!side.is_empty() && side.bytes().all(|byte| byte.is_ascii_digit()))
    };
    stated.split_once('-').is_some_and(|(south, north)| is_number(south) && is_number(north))
}

/// Whether a [`normal`] result can be that of `game`. `last` is where the record's moves end, which may be later.
/// Any result fits an unfinished game, since somebody may have resigned.
pub(super) fn fits(stated: &str, game: &Game, last: &Position) -> bool {
    let Some(score) = game.score() else { return true };
    let winner = score.margin(Seat::South).cmp(&0);
    // Programs differ on who gets the seeds after a repetition, and so even on who has won.
    let is_disputed = matches!(game.state().ending(), Some(Ending::Repetition | Ending::MoveLimit));
    let is_stated = |[south, north]: [u16; 2]| {
        stated == format!("{south}-{north}") && (is_disputed || south.cmp(&north) == winner)
    };
    stated == score.to_string()
        || winner_alone(stated) == Some(winner)
        || [game.position(), last].into_iter().flat_map(other_counts).any(is_stated)
}

/// Who has won by any [`normal`] result that tells: `Greater` is South.
pub(super) fn winner(stated: &str) -> Option<Ordering> {
    let (south, north) = stated.split_once('-')?;
    winner_alone(stated)
        .or_else(|| Some(south.parse::<u16>().ok()?.cmp(&north.parse().ok()?)).filter(|_| stated != "0-0"))
}

/// Who has won by a result in game points, as chess writes it: `Greater` is South.
fn winner_alone(stated: &str) -> Option<Ordering> {
    match stated {
        "1-0" => Some(Ordering::Greater),
        "0-1" => Some(Ordering::Less),
        "1/2-1/2" | "½-½" | "0.5-0.5" => Some(Ordering::Equal),
        _ => None,
    }
}

/// What has been caught alone, with each side's own seeds, and with half of those on the board.
fn other_counts(position: &Position) -> [[u16; 2]; 3] {
    let of_both =
        |count: &dyn Fn(Seat) -> u16| Seat::BOTH.map(|seat| position.earlier_sum(seat) + count(seat));
    let half = position.seeds_on_board() as u16 / 2;
    [
        of_both(&|seat| position.secured(seat)),
        of_both(&|seat| position.count(seat)),
        of_both(&|seat| u16::from(position.bank(seat)) + half),
    ]
}
