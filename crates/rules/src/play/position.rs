//! Seats, holes and positions: plain values that know no rules.

use std::fmt;
use std::hash::{Hash, Hasher};

/// The most holes on a board: four rows of ten.
pub(crate) const MAX_HOLES: usize = 40;
/// Holes, then the two banks, padded to a whole number of vector registers.
pub(crate) const CELLS: usize = 48;

/// One of the two seats. South moves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seat {
    /// Owns the holes A, B, … at the start.
    South,
    /// Owns the holes a, b, … at the start.
    North,
}

impl Seat {
    /// South, then North.
    pub const BOTH: [Self; 2] = [Self::South, Self::North];

    /// The other player.
    #[inline]
    pub fn opponent(self) -> Self {
        match self {
            Self::South => Self::North,
            Self::North => Self::South,
        }
    }

    /// The cell of this player's bank.
    #[inline]
    pub(crate) fn bank(self) -> usize {
        MAX_HOLES + self as usize
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["South", "North"][*self as usize])
    }
}

/// A hole of the board, and so also a move: that of lifting it. It prints as its letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hole {
    pub(crate) index: u8,
    pub(crate) letter: u8,
}

impl Hole {
    /// Its place in hole order: A, B, …, then a, b, ….
    #[inline]
    pub fn index(self) -> usize {
        self.index.into()
    }

    /// Its letter, which stays with it when the owner changes.
    pub fn letter(self) -> char {
        self.letter.into()
    }
}

impl fmt::Display for Hole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.letter(), f)
    }
}

/// All that a position's text holds: seeds, banks, the mover, and the round's owners and wegs.
///
/// A position belongs to the [`Rules`](crate::Rules) that made it and means nothing under others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub(crate) cells: [u8; CELLS],
    /// A bit for each weg or tuzdyk. Boards with those have at most 30 holes.
    pub(crate) wegs: u32,
    pub(crate) earlier: [u16; 2],
    pub(crate) mover: Seat,
    pub(crate) round: u8,
    pub(crate) south_holes: u8,
    /// How many holes each side has at the start of a game.
    pub(crate) half: u8,
}

impl Position {
    /// Whose turn it is.
    #[inline]
    pub fn mover(&self) -> Seat {
        self.mover
    }

    /// The seeds in each hole, in hole order.
    #[inline]
    pub fn seeds(&self) -> &[u8] {
        &self.cells[..2 * usize::from(self.half)]
    }

    /// The seeds in eight holes from `first` on, for encoders. Those past the last hole mean nothing.
    #[doc(hidden)]
    #[inline(always)]
    pub fn eight_cells(&self, first: usize) -> [u8; 8] {
        self.cells[first..first + 8].try_into().expect("there are eight")
    }

    /// The seeds in all holes together.
    #[inline]
    pub fn seeds_on_board(&self) -> usize {
        // No sum of holes reaches 256, so no byte carries into the next.
        let words = self.cells[..MAX_HOLES].as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
        (words.sum::<u64>().wrapping_mul(u64::from_le_bytes([1; 8])) >> 56) as usize
    }

    /// The same board with empty banks.
    #[inline]
    pub fn without_banks(mut self) -> Self {
        self.cells[MAX_HOLES..].fill(0);
        self
    }

    /// The seeds in a player's bank.
    #[inline]
    pub fn bank(&self, player: Seat) -> u8 {
        self.cells[player.bank()]
    }

    /// How many more seeds `seat`'s bank holds than the opponent's.
    #[inline(always)]
    pub fn bank_lead(&self, seat: Seat) -> i32 {
        i32::from(self.bank(seat)) - i32::from(self.bank(seat.opponent()))
    }

    /// How many more seeds lie in `seat`'s own holes than in the opponent's.
    #[inline]
    pub fn held_lead(&self, seat: Seat) -> i32 {
        let held = |seat| i32::from(self.count(seat) - self.secured(seat));
        held(seat) - held(seat.opponent())
    }

    /// The round, from 1.
    #[inline]
    pub fn round(&self) -> u8 {
        self.round
    }

    /// The sum of a player's counts in earlier rounds.
    #[inline]
    pub fn earlier_sum(&self, player: Seat) -> u16 {
        self.earlier[player as usize]
    }

    /// Who owns a hole in this round.
    pub fn owner(&self, hole: Hole) -> Seat {
        self.owner_of(hole.index())
    }

    /// How many holes a player owns in this round.
    #[inline]
    pub fn holes_owned(&self, player: Seat) -> usize {
        self.owned(player).count_ones() as usize
    }

    /// Whether a hole has been captured by the player who does not own it, as a weg or as a tuzdyk.
    #[inline]
    pub fn is_weg(&self, hole: Hole) -> bool {
        u64::from(self.wegs) >> hole.index & 1 == 1
    }

    /// What a player would count if the round ended now: the bank, captured wegs and own holes.
    pub fn count(&self, player: Seat) -> u16 {
        self.secured(player) + self.sum(self.owned(player) & !u64::from(self.wegs))
    }

    /// The part of [`Position::count`] that has been caught: the bank and captured wegs.
    pub fn secured(&self, player: Seat) -> u16 {
        u16::from(self.bank(player)) + self.sum(self.owned(player.opponent()) & u64::from(self.wegs))
    }

    /// A 64-bit hash for caches and transposition tables. It may change between releases.
    #[inline]
    pub fn key(&self) -> u64 {
        let word = |at: usize| u64::from_le_bytes(self.cells[8 * at..][..8].try_into().expect("eight bytes"));
        let small = self.mover as u64 | u64::from(self.round) << 8 | u64::from(self.south_holes) << 16;
        let rounds =
            u64::from(self.wegs) << 32 | u64::from(self.earlier[0]) << 16 | u64::from(self.earlier[1]);
        let near = fold(word(0) ^ 0xa076_1d64_78bd_642f, word(1) ^ 0xe703_7ed1_a0b4_28db)
            ^ fold(word(2) ^ 0x8ebc_6af0_9c88_c6e3, word(3) ^ 0x5899_65cc_7537_4cc3);
        let far = fold(word(4) ^ 0x9e37_79b9_7f4a_7c15, rounds ^ 0xbf58_476d_1ce4_e5b9);
        fold(near ^ far, (word(5) | small << 16) ^ 0x94d0_49bb_1331_11eb)
    }

    /// Whether the banks, the wegs and the round are the same as in `earlier`. These only ever grow,
    /// so a position can repeat only an earlier one for which this is true.
    #[inline]
    pub fn same_era(&self, earlier: &Self) -> bool {
        let era =
            |position: &Self| (Seat::BOTH.map(|player| position.bank(player)), position.wegs, position.round);
        era(self) == era(earlier)
    }

    /// A bit for each hole that `player` owns. A leader gains the first of the other's holes.
    #[inline]
    pub(crate) fn owned(&self, player: Seat) -> u64 {
        let lost = self.half.saturating_sub(self.south_holes);
        let south = ((1 << self.south_holes) - 1) << lost;
        let all = (1u64 << (2 * self.half)) - 1;
        if player == Seat::South { south } else { south ^ all }
    }

    #[inline]
    pub(crate) fn owner_of(&self, hole: usize) -> Seat {
        if self.owned(Seat::South) >> hole & 1 == 1 { Seat::South } else { Seat::North }
    }

    /// The seeds in a set of holes.
    #[inline]
    pub(crate) fn sum(&self, holes: u64) -> u16 {
        bits(holes).map(|hole| u16::from(self.cells[hole])).sum()
    }
}

impl Hash for Position {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.key());
    }
}

#[inline]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// The set bits of a mask, lowest first.
#[inline]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
