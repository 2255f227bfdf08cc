//! What results and seeds are worth, on the scale from -1 to 1.

use kboo_util::tanh;

use crate::{Rules, Score, Seat, State};

/// The part of a result's value that the margin decides. It keeps play sensible in decided games.
const MARGIN_SHARE: f32 = 0.2;

/// What a finished game pays. Every earlier step pays 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reward {
    /// 1 for a win, 0 for a draw and -1 for a loss.
    #[default]
    Win,
    /// [`Rules::result_value`]: mostly the win, and a little the margin. By default the trainer learns this one.
    Shaped,
    /// [`Rules::margin_value`]: the margin alone, so that a narrow win is worth little more than a narrow loss.
    Margin,
}

impl Reward {
    /// Every reward, by the name that settings give it.
    pub const NAMED: &[(&str, Self)] =
        &[("win", Self::Win), ("shaped", Self::Shaped), ("margin", Self::Margin)];

    /// Its name in a config.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// What a game pays to a player who ended it with this margin.
    // Games end rarely, and out of line this keeps the loops of steps and searches small.
    #[inline(never)]
    pub fn of(self, rules: &Rules, margin: i32) -> f32 {
        match self {
            Self::Win => margin.signum() as f32,
            Self::Shaped => rules.result_value(margin),
            Self::Margin => rules.margin_value(margin as f32),
        }
    }
}

impl Rules {
    /// Any win has a [`Rules::result_value`] above this.
    pub const WIN_VALUE: f32 = 1.0 - MARGIN_SHARE;

    /// A margin squashed to between -1 and 1: its `tanh` in units of a quarter of the seeds.
    #[inline]
    pub fn margin_value(&self, margin: f32) -> f32 {
        tanh(4.0 * margin / self.total_seeds() as f32)
    }

    /// What a final margin is worth: 0 for a draw, and beyond ±0.8 otherwise.
    #[inline]
    pub fn result_value(&self, margin: i32) -> f32 {
        Self::WIN_VALUE * margin.signum() as f32 + MARGIN_SHARE * self.margin_value(margin as f32)
    }

    /// What a finished game is worth to `seat`.
    #[inline]
    pub fn score_value(&self, score: Score, seat: Seat) -> f32 {
        self.result_value(score.margin(seat))
    }

    /// By how many caught seeds `seat` leads, earlier rounds included. In a finished game it is the margin.
    #[inline]
    pub fn caught_lead(&self, state: &State, seat: Seat) -> i32 {
        let position = state.position();
        let has_banks = self.options().capture.properties().has_banks;
        let caught = |seat| {
            let seeds = if has_banks { position.secured(seat) } else { position.count(seat) };
            i32::from(seeds + position.earlier_sum(seat))
        };
        state.score().map_or_else(|| caught(seat) - caught(seat.opponent()), |score| score.margin(seat))
    }
}
