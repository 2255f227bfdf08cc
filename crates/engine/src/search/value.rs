//! What results and seeds are worth, on the scale from -1 to 1.

use kboo_rules::{Capture, Player, Rules, Score, State};

use super::exp;

/// The part of a result's value that the margin decides. It keeps play sensible in decided games.
const MARGIN_SHARE: f32 = 0.2;
/// Any win is worth more than this.
pub(crate) const WON: f32 = 1.0 - MARGIN_SHARE;

/// A margin squashed to between -1 and 1: its `tanh` in units of a quarter of the seeds.
#[inline]
pub fn margin_value(rules: &Rules, margin: f32) -> f32 {
    let small = exp(-8.0 * margin.abs() / rules.total_seeds() as f32);
    ((1.0 - small) / (1.0 + small)).copysign(margin)
}

/// What a finished game is worth to `player`.
#[inline]
pub fn score_value(rules: &Rules, score: Score, player: Player) -> f32 {
    result_value(rules, score.margin(player))
}

/// What a final margin is worth: 0 for a draw, and beyond ±0.8 otherwise.
#[inline]
pub fn result_value(rules: &Rules, margin: i32) -> f32 {
    WON * margin.signum() as f32 + MARGIN_SHARE * margin_value(rules, margin as f32)
}

/// By how many caught seeds `player` leads, earlier rounds included; at the end, the margin.
#[inline]
pub fn caught_lead(rules: &Rules, state: &State, player: Player) -> i32 {
    let position = state.position();
    let caught = |player| {
        let steal = rules.options().capture == Capture::Steal;
        let seeds = if steal { position.count(player) } else { position.secured(player) };
        i32::from(seeds + position.earlier_sum(player))
    };
    state.score().map_or_else(|| caught(player) - caught(player.opponent()), |score| score.margin(player))
}

/// How many more seeds lie in `player`'s own holes than in the opponent's.
#[inline]
pub(crate) fn held_lead(state: &State, player: Player) -> i32 {
    let held = |player| i32::from(state.position().count(player) - state.position().secured(player));
    held(player) - held(player.opponent())
}
