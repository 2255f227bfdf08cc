//! The entries of all boards with one number of seeds.

use kboo_rules::{Position, Rules};
use memmap2::Mmap;

use super::ranking::Ranking;

/// What best play makes of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Verdict {
    /// The seeds of the board that the mover gets, less those that the opponent gets.
    pub net: i32,
    /// The moves before the next catch or the end, which the side that nets seeds shortens and the
    /// other draws out. It is 0 if nobody nets any.
    pub wait: u32,
}

/// How a verdict fits 16 bits: `net + seeds` in as few low bits as it takes, and `wait` above them.
/// While a level is built, the highest waits stand for an open board's count of open moves.
#[derive(Clone, Copy, Debug)]
pub(super) struct Packing {
    seeds: i32,
    shift: u32,
}

impl Packing {
    const COUNTS: u32 = 32;

    pub fn new(seeds: usize) -> Self {
        Self { seeds: seeds as i32, shift: usize::BITS - (2 * seeds).leading_zeros() }
    }

    #[inline]
    pub fn longest_wait(self) -> u32 {
        (1 << (16 - self.shift)) - Self::COUNTS - 1
    }

    #[inline]
    pub fn pack(self, Verdict { net, wait }: Verdict) -> u16 {
        (wait << self.shift | (net + self.seeds) as u32) as u16
    }

    #[inline]
    pub fn unpack(self, entry: u16) -> Verdict {
        let entry = u32::from(entry);
        Verdict { net: (entry & ((1 << self.shift) - 1)) as i32 - self.seeds, wait: entry >> self.shift }
    }

    /// An open board: the most that it nets by a catch or the end, and its other moves still open.
    #[inline]
    pub fn pack_open(self, net: i32, moves: u32) -> u16 {
        self.pack(Verdict { net, wait: self.longest_wait() + 1 + moves })
    }

    #[inline]
    pub fn unpack_open(self, entry: u16) -> Option<(i32, u32)> {
        let Verdict { net, wait } = self.unpack(entry);
        wait.checked_sub(self.longest_wait() + 1).map(|moves| (net, moves))
    }
}

/// Little-endian entries, in the order of the level's [`Ranking`].
#[derive(Debug)]
pub(super) enum Entries {
    Built(Vec<u16>),
    Mapped(Mmap),
}

#[derive(Debug)]
pub(super) struct Level {
    ranking: Ranking,
    packing: Packing,
    entries: Entries,
}

impl Level {
    pub fn new(rules: &Rules, seeds: usize, entries: Entries) -> Self {
        Self { ranking: Ranking::new(rules, seeds), packing: Packing::new(seeds), entries }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &self.entries {
            Entries::Built(entries) => bytemuck::cast_slice(entries),
            Entries::Mapped(map) => map,
        }
    }

    /// The verdict on a position whose board holds this level's seeds.
    #[inline(always)]
    pub fn verdict(&self, position: &Position) -> Verdict {
        self.verdict_at(self.ranking.rank(position))
    }

    /// The same, for the board that [`Ranking::join`] gives.
    #[inline(always)]
    pub fn verdict_of_sides(&self, near_seeds: usize, ranks: [usize; 2]) -> Verdict {
        self.verdict_at(self.ranking.join(near_seeds, ranks))
    }

    #[inline(always)]
    fn verdict_at(&self, board: usize) -> Verdict {
        self.packing.unpack(u16::from_le_bytes(self.bytes().as_chunks().0[board]))
    }
}
