//! What is proven of a margin, and of a game's result.

use std::fmt;
use std::ops::{Add, Neg};

use kboo_rules::{Rules, Seat, State};
use serde::{Deserialize, Serialize};

/// How a game ends for one player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GameResult {
    /// The player's margin is below 0.
    Loss = -1,
    /// It is 0.
    Draw = 0,
    /// It is above 0.
    Win = 1,
}

impl GameResult {
    /// The result of a game that ends with this margin.
    #[inline]
    pub fn of_margin(margin: i32) -> Self {
        [Self::Loss, Self::Draw, Self::Win][(margin.signum() + 1) as usize]
    }

    /// Who wins, if this is `seat`'s result.
    pub fn winner(self, seat: Seat) -> Option<Seat> {
        [Some(seat.opponent()), None, Some(seat)][(self as i32 + 1) as usize]
    }

    /// `other`'s result, if this is `seat`'s.
    pub fn for_seat(self, seat: Seat, other: Seat) -> Self {
        if seat == other { self } else { -self }
    }
}

impl Neg for GameResult {
    type Output = Self;

    /// The opponent's result.
    fn neg(self) -> Self {
        Self::of_margin(-(self as i32))
    }
}

impl fmt::Display for GameResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["loss", "draw", "win"][(*self as i32 + 1) as usize])
    }
}

/// A margin is proven to be at least `low` and at most `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// What the player can make sure of.
    pub low: i32,
    /// What the opponent can hold the player to.
    pub high: i32,
}

impl Bounds {
    /// The most seeds whose bounds fit the two bytes of a table's entry.
    pub(crate) const MOST_SEEDS: usize = i8::MAX as usize;

    /// The bounds of a margin that is known.
    pub fn exactly(margin: i32) -> Self {
        Self { low: margin, high: margin }
    }

    /// What a result alone says of the margin in a game of one round.
    pub fn of_result(result: GameResult, rules: &Rules) -> Self {
        let (least, most) = (result as i32, result as i32 * rules.total_seeds() as i32);
        Self { low: least.min(most), high: least.max(most) }
    }

    /// What the score or the banks alone say of `seat`'s final margin.
    #[inline]
    pub(crate) fn by_banks(rules: &Rules, state: &State, seat: Seat) -> Self {
        let position = state.position();
        let (lead, open) = match (state.score(), rules.options().rounds) {
            (Some(score), _) => (score.margin(seat), 0),
            (None, 1) => (position.bank_lead(seat), position.seeds_on_board()),
            (None, rounds) => (0, usize::from(rounds) * rules.total_seeds()),
        };
        Self { low: lead - open as i32, high: lead + open as i32 }
    }

    /// The player's result, if every margin within the bounds gives the same.
    #[inline]
    pub fn result(self) -> Option<GameResult> {
        Some(GameResult::of_margin(self.low)).filter(|&result| result == GameResult::of_margin(self.high))
    }

    /// The bound that the winner is sure of, or 0 in a draw, if the result is decided.
    #[inline]
    pub fn deciding(self) -> Option<i32> {
        self.result().map(|_| 0.clamp(self.low, self.high))
    }

    /// The bounds of a player who has the choice between both.
    #[inline(always)]
    pub(crate) fn or(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.max(other.high) }
    }

    #[inline(always)]
    pub(crate) fn pack(self) -> u16 {
        u16::from_le_bytes([self.low as u8, self.high as u8])
    }

    #[inline(always)]
    pub(crate) fn unpack(entry: u16) -> Self {
        let [low, high] = entry.to_le_bytes().map(|byte| i32::from(byte as i8));
        Self { low, high }
    }
}

impl Neg for Bounds {
    type Output = Self;

    /// The opponent's bounds.
    #[inline(always)]
    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl Add<i32> for Bounds {
    type Output = Self;

    #[inline(always)]
    fn add(self, seeds: i32) -> Self {
        Self { low: self.low + seeds, high: self.high + seeds }
    }
}
