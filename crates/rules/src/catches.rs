//! What every move of either side would catch, for observations that show it.

use crate::board::Board;
use crate::position::{MAX_HOLES, bits};
use crate::sowing::SowingTable;
use crate::turn::{self, Watcher};
use crate::{Capture, Options, Position, Rules, Seat};

/// A hole that becomes a weg holds this many seeds.
const WEG_SEEDS: i32 = 4;

/// Rules out most moves without playing them. It has an entry for each hole and each count of seeds in it.
pub(crate) struct CatchFilter(Vec<[Entry; 256]>);

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The cell where the first lap ends.
    last: u8,
    /// Bit `n` is set if the move may catch when that cell holds `n` seeds beforehand. Bit 15 stands for all higher counts.
    counts: u16,
}

impl CatchFilter {
    pub fn new(options: &Options, board: &Board, sowing: &SowingTable) -> Self {
        let entry = |origin: usize, seeds: usize| {
            let side = origin / board.half;
            let (last, added) = sowing.end(Seat::BOTH[side], origin, seeds);
            // Where holes change owner, either seat may own any.
            let may_lie = |on_own_side| options.rounds > 1 || (last / board.half == side) == on_own_side;
            let may_catch = |before: u8| {
                let after = if last == origin { added } else { before.saturating_add(added) };
                match options.capture {
                    _ if options.laps > 1 => true,
                    Capture::Chain => last < MAX_HOLES && may_lie(false) && options.counts.contains(&after),
                    Capture::Facing => last < MAX_HOLES && may_lie(true) && after == 1,
                    Capture::Fours | Capture::Weg | Capture::Steal => true,
                }
            };
            Entry {
                last: last as u8,
                counts: (0..16).fold(0, |mask, before| mask | u16::from(may_catch(before)) << before),
            }
        };
        let liftable = usize::from(options.min_lift)..=options.total_seeds();
        let of_hole = |origin| {
            std::array::from_fn(|seeds| {
                if liftable.contains(&seeds) { entry(origin, seeds) } else { Entry::default() }
            })
        };
        Self((0..2 * board.half).map(of_hole).collect())
    }
}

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
    #[doc(hidden)]
    #[inline(always)]
    pub fn each_catch(&self, position: &Position, viewer: Seat, mut each: impl FnMut(usize, i32)) {
        let mut candidates = 0u64;
        for (entries, &seeds) in self.0.catches.0.iter().zip(&position.cells).rev() {
            let Entry { last, counts } = entries[usize::from(seeds)];
            let before = position.cells[usize::from(last)].min(15);
            candidates = candidates << 1 | u64::from(counts >> before & 1);
        }
        for hole in bits(candidates & !u64::from(position.wegs)) {
            let mover = position.owner_of(hole);
            let mut tally = Tally { mover, seeds: 0 };
            turn::play(&self.0, &mut Position { mover, ..*position }, hole, &mut tally);
            if tally.seeds != 0 {
                each(self.seen_from(viewer, hole), tally.seeds);
            }
        }
    }
}
