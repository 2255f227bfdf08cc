//! What every move of either side would catch, for observations that show it.

use crate::play::position::bits;
use crate::play::turn::{self, Watcher};
use crate::{Position, Rules, Seat};

/// A hole that becomes a weg holds this many seeds.
const WEG_SEEDS: i32 = 4;

/// Counts what the mover takes, less what the opponent does.
struct Tally {
    mover: Seat,
    seeds: i32,
}

impl Watcher for Tally {
    const SEED_BY_SEED: bool = false;

    #[inline(always)]
    fn takes(&mut self, player: Seat, seeds: u8, _hole: Option<usize>) {
        self.seeds += if player == self.mover { i32::from(seeds) } else { -i32::from(seeds) };
    }

    fn makes_weg(&mut self, _hole: usize) {
        self.seeds += WEG_SEEDS;
    }
}

impl Rules {
    /// Calls `each` for every hole whose lifting would catch seeds if its owner were to move. It gets the hole's
    /// number, counted from `viewer`'s first, and the seeds that the owner would take less those that the other would.
    /// Seeds that only fall into a tuzdyk are not counted.
    #[doc(hidden)]
    #[inline(always)]
    pub fn each_catch(&self, position: &Position, viewer: Seat, mut each: impl FnMut(usize, i32)) {
        for hole in bits(self.0.catches.candidates(position) & !u64::from(position.wegs)) {
            let mover = position.owner_of(hole);
            let mut tally = Tally { mover, seeds: 0 };
            turn::play(&self.0, &mut Position { mover, ..*position }, hole, &mut tally);
            if tally.seeds != 0 {
                each(self.seen_from(viewer, hole), tally.seeds);
            }
        }
    }
}
