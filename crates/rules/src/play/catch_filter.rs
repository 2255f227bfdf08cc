//! Telling at a glance which moves cannot catch.

use crate::play::board::Board;
use crate::play::position::MAX_HOLES;
use crate::play::sowing::SowingTable;
use crate::{Capture, Options, Position, Seat};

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
                    Capture::Even | Capture::Tuzdyk => {
                        last < MAX_HOLES
                            && may_lie(false)
                            && (before == 15 || after == 3 || after.is_multiple_of(2))
                    }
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

    /// A bit for each hole whose lifting may catch.
    #[inline(always)]
    pub fn candidates(&self, position: &Position) -> u64 {
        let mut candidates = 0;
        for (entries, &seeds) in self.0.iter().zip(&position.cells).rev() {
            let Entry { last, counts } = entries[usize::from(seeds)];
            let before = position.cells[usize::from(last)].min(15);
            candidates = candidates << 1 | u64::from(counts >> before & 1);
        }
        candidates
    }
}
