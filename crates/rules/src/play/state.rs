//! A position as it stands in a game: with its legal moves, or its score.

use std::fmt;

use crate::{Position, Seat};

/// A set of actions, as [`Rules::action_count`](crate::Rules::action_count) numbers them.
///
/// It iterates in rising order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Actions(pub(crate) u32);

impl Actions {
    /// The set that has these [`Actions::bits`].
    #[inline]
    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// Bit `i` is set if action `i` is in the set.
    #[inline]
    pub fn bits(self) -> u32 {
        self.0
    }

    /// Whether an action is in the set.
    #[inline]
    pub fn contains(self, action: usize) -> bool {
        action < 32 && self.0 >> action & 1 == 1
    }

    /// The action that a uniformly random number picks, or `None` if the set is empty. No action is
    /// favoured by more than a hundred-millionth.
    #[inline]
    pub fn pick(mut self, random: u32) -> Option<usize> {
        self.nth(((u64::from(random) * self.len() as u64) >> 32) as usize)
    }

    /// Whether the set has no action.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// For each byte, the places of its set bits and then their number. With it, counting a set and
/// picking from it need neither an unpredictable branch nor an instruction that old processors lack.
const SET_BITS: [[u8; 9]; 256] = {
    let mut table = [[0; 9]; 256];
    let mut at = 0;
    while at < 256 * 8 {
        let (byte, bit) = (at / 8, at % 8);
        if byte >> bit & 1 == 1 {
            table[byte][table[byte][8] as usize] = bit as u8;
            table[byte][8] += 1;
        }
        at += 1;
    }
    table
};

impl Iterator for Actions {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then(|| self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }

    #[inline]
    fn nth(&mut self, mut n: usize) -> Option<usize> {
        for (at, byte) in self.0.to_le_bytes().into_iter().enumerate() {
            let places = &SET_BITS[usize::from(byte)];
            if n < places[8].into() {
                let action = 8 * at + usize::from(places[n]);
                self.0 &= !1 << action;
                return Some(action);
            }
            n -= usize::from(places[8]);
        }
        self.0 = 0;
        None
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = SET_BITS
            .get(self.0 as usize)
            .map_or_else(|| self.0.count_ones() as usize, |places| places[8].into());
        (count, Some(count))
    }
}

impl ExactSizeIterator for Actions {}

/// The score of a finished game. It prints South's points first: `25-23`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score(pub(crate) [u16; 2]);

impl Score {
    /// A player's points.
    #[inline]
    pub fn points(self, player: Seat) -> u16 {
        self.0[player as usize]
    }

    /// A player's points less the opponent's.
    #[inline]
    pub fn margin(self, player: Seat) -> i32 {
        i32::from(self.points(player)) - i32::from(self.points(player.opponent()))
    }

    /// Who won, unless it was a draw.
    pub fn winner(self) -> Option<Seat> {
        Seat::BOTH.into_iter().find(|&player| self.margin(player) > 0)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.0[0], self.0[1])
    }
}

/// Why the last round of a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// A bank holds more than half of the seeds.
    Majority,
    /// There was no move to make.
    NoMove,
    /// A position came again.
    Repetition,
    /// The rules' limit of moves was reached.
    MoveLimit,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Majority => "a bank holds more than half of the seeds",
            Self::NoMove => "a player has no move",
            Self::Repetition => "the position has come again",
            Self::MoveLimit => "the limit of moves is reached",
        })
    }
}

/// A position to which the end-of-round rules have been applied: all of a [`Game`](crate::Game)
/// but its history, and so `Copy`. A live state always has a legal action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    pub(crate) position: Position,
    pub(crate) legal: Actions,
    /// Moves made in this round, counted only under a move limit.
    pub(crate) clock: u16,
    pub(crate) score: Score,
    pub(crate) ending: Option<Ending>,
}

impl State {
    /// The seeds, banks and owners.
    #[inline]
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Whose turn it is.
    #[inline]
    pub fn mover(&self) -> Seat {
        self.position.mover
    }

    /// The mover's legal actions; none once the game is over.
    #[inline]
    pub fn legal(&self) -> Actions {
        self.legal
    }

    /// The moves that count towards the rules' `move_limit`; always 0 if there is none.
    #[inline]
    pub fn moves_counted(&self) -> u16 {
        self.clock
    }

    /// [`Position::key`], with the moves counted mixed in.
    #[inline]
    pub fn key(&self) -> u64 {
        self.position.key() ^ u64::from(self.clock).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// Whether the rules have ended the game.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.ending.is_some()
    }

    /// The score, once the game is over.
    #[inline]
    pub fn score(&self) -> Option<Score> {
        self.ending.map(|_| self.score)
    }

    /// Why the game is over, once it is.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }
}
