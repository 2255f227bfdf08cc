//! How long players have thought, which tells whether a contest was a fair one.

use kboo_arena::{Builtin, Player};

/// A player that thinks this many times as long as another, and at least a millisecond, is pointed out.
const LARGE_GAP: f64 = 2.0;

/// Whether times are worth telling. Between other players they are left out, so that a seed gives the same output.
pub fn matter(players: &[Builtin]) -> bool {
    players.iter().any(|player| player.is_timed() || player.is_outside())
}

/// A player's mean time for a move in milliseconds, if it has moved.
pub fn milliseconds(player: &Player) -> Option<f64> {
    player.time_per_move().map(|time| time.as_micros() as f64 / 1000.0)
}

/// Each player's time, as a line.
pub fn tell(players: &[Player]) -> String {
    let of_player = |player| Some(format!("{:.1} ms for {player}", milliseconds(player)?));
    format!("thinking time a move: {}", players.iter().filter_map(of_player).collect::<Vec<_>>().join(", "))
}

/// A warning, if an outside engine takes part and the times are far apart. Its limits may not be what they seem.
pub fn warning(players: &[Player]) -> Option<String> {
    let is_outside = Player::is_outside;
    let times = || players.iter().filter_map(|player| Some((player, milliseconds(player)?)));
    let (slow, long) = times().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let (quick, short) = times().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let advice = if is_outside(slow) {
        " An engine that does not know `go nodes` ignores `nodes`; give it `ms`."
    } else {
        ""
    };
    (players.iter().any(is_outside) && long >= 1.0 && long >= LARGE_GAP * short).then(|| {
        format!("warning: the times were unequal. `{slow}` thought {long:.1} ms a move, and `{quick}` {short:.1} ms.{advice}")
    })
}
