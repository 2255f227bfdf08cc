//! The entries of all boards with one number of seeds.

use std::sync::Arc;

use kboo_rules::{Position, Relative, Rules, Seat};

use crate::bounds::Bounds;
use crate::tables::ranking::Ranking;

/// What best play makes of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BoardValue {
    /// The seeds of the board that the mover gets, less those that the opponent gets.
    pub net: i32,
    /// The distance to conversion: the moves before the next catch or the end. The side that nets seeds
    /// shortens it and the other draws it out. It is 0 if nobody nets any.
    pub distance: u32,
}

/// How a value fits 16 bits: `net + seeds` in as few low bits as it takes, and `distance` above them.
/// While a level is built, the highest distances stand for an open board's count of open moves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packing {
    seeds: i32,
    shift: u32,
}

impl Packing {
    const COUNTS: u32 = 32;

    pub fn new(seeds: usize) -> Self {
        Self { seeds: seeds as i32, shift: usize::BITS - (2 * seeds).leading_zeros() }
    }

    #[inline]
    pub fn longest_distance(self) -> u32 {
        (1 << (16 - self.shift)) - Self::COUNTS - 1
    }

    #[inline]
    pub fn pack(self, BoardValue { net, distance }: BoardValue) -> u16 {
        (distance << self.shift | (net + self.seeds) as u32) as u16
    }

    #[inline]
    pub fn unpack(self, entry: u16) -> BoardValue {
        let entry = u32::from(entry);
        BoardValue {
            net: (entry & ((1 << self.shift) - 1)) as i32 - self.seeds,
            distance: entry >> self.shift,
        }
    }

    /// An open board: the most that it nets by a catch or the end, and its other moves still open.
    #[inline]
    pub fn pack_open(self, net: i32, moves: u32) -> u16 {
        self.pack(BoardValue { net, distance: self.longest_distance() + 1 + moves })
    }

    #[inline]
    pub fn unpack_open(self, entry: u16) -> Option<(i32, u32)> {
        let BoardValue { net, distance } = self.unpack(entry);
        distance.checked_sub(self.longest_distance() + 1).map(|moves| (net, moves))
    }
}

/// Little-endian entries, in the order of the level's [`Ranking`].
pub(crate) type Entries = Arc<Vec<u16>>;

/// What the entries of a level stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A [`BoardValue`].
    Exact,
    /// [`Bounds`] of what the mover nets.
    Bounds,
}

#[derive(Debug)]
pub(crate) struct Level {
    pub kind: Kind,
    ranking: Ranking,
    packing: Packing,
    entries: Entries,
}

impl Level {
    pub fn new(rules: &Rules, seeds: usize, kind: Kind, entries: Entries) -> Self {
        Self { kind, ranking: Ranking::new(rules, seeds), packing: Packing::new(seeds), entries }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.entries)
    }

    /// Bounds of `seat`'s final margin from a position without history, whose board holds this level's seeds.
    #[inline(always)]
    pub fn bounds(&self, position: &Position, seat: Seat) -> Bounds {
        if self.kind == Kind::Exact {
            return Bounds::exactly(self.margin(position, seat));
        }
        let net = Bounds::unpack(self.entry(self.ranking.rank(position)));
        (if seat == position.mover() { net } else { -net }) + position.bank_lead(seat)
    }

    /// The value of a position whose board holds this level's seeds. The level must be exact, here and below.
    #[inline(always)]
    pub fn value(&self, position: &Position) -> BoardValue {
        self.value_at(self.ranking.rank(position))
    }

    /// `seat`'s final margin from such a position, if that has no history.
    #[inline(always)]
    pub fn margin(&self, position: &Position, seat: Seat) -> i32 {
        position.bank_lead(seat)
            + Relative(self.value(position).net).absolute(position.mover()).relative(seat).0
    }

    /// The value of the board that [`Ranking::join`] gives.
    #[inline(always)]
    pub fn value_of_sides(&self, near_seeds: usize, ranks: [usize; 2]) -> BoardValue {
        self.value_at(self.ranking.join(near_seeds, ranks))
    }

    #[inline(always)]
    fn value_at(&self, board: usize) -> BoardValue {
        self.packing.unpack(self.entry(board))
    }

    #[inline(always)]
    fn entry(&self, board: usize) -> u16 {
        u16::from_le(self.entries[board])
    }
}
