//! The fast path: a lap is one row of a table, added to the whole board at once.

use crate::play::board::Board;
use crate::play::position::CELLS;
use crate::{Options, Seat};

/// The cells that fit one vector register. On most boards a lap changes no others.
const NEAR_CELLS: usize = 16;

/// What lifting and sowing a hole does, for each mover, origin and count.
pub(crate) struct SowingTable {
    laps: Vec<Lap>,
    /// For each mover and each origin, where its laps start. Both movers have the same unless the path depends on them.
    starts: [[u32; CELLS]; 2],
    is_small: bool,
}

struct Lap {
    /// The wrapping change of every cell; the origin's includes the lift.
    change: [u8; CELLS],
    /// The cell that gets the last seed.
    last: u8,
}

impl SowingTable {
    pub fn new(options: &Options, board: &Board) -> Self {
        let is_small = 2 * board.half <= NEAR_CELLS && !options.sow_bank;
        let mut table = Self { laps: Vec::new(), starts: [[0; CELLS]; 2], is_small };
        for &mover in &Seat::BOTH[..1 + usize::from(options.sow_bank)] {
            for origin in 0..2 * board.half {
                table.starts[mover as usize..]
                    .iter_mut()
                    .for_each(|starts| starts[origin] = table.laps.len() as u32);
                let (mut change, mut cell) = ([0u8; CELLS], origin);
                for seeds in 0..=options.total_seeds() {
                    table.laps.push(Lap { change, last: cell as u8 });
                    // With `sow_origin`, two seeds go no further than one does, since one of them stays.
                    if !(options.sow_origin && seeds == 1) {
                        cell = next_cell(options, board, mover, origin, cell);
                        change[origin] = change[origin].wrapping_sub(1);
                        change[cell] = change[cell].wrapping_add(1);
                    }
                }
            }
        }
        table
    }

    #[inline(always)]
    fn lap(&self, mover: Seat, origin: usize, seeds: usize) -> &Lap {
        &self.laps[self.starts[mover as usize][origin] as usize + seeds]
    }

    /// The cell where a lap of this many seeds ends, and how many of them fall into it.
    pub fn end(&self, mover: Seat, origin: usize, seeds: usize) -> (usize, u8) {
        let Lap { change, last } = self.lap(mover, origin, seeds);
        let last = usize::from(*last);
        (last, change[last].wrapping_add(if last == origin { seeds as u8 } else { 0 }))
    }

    /// Lifts and sows `origin`, and gives the cell of the last seed.
    #[inline(always)]
    pub fn sow(&self, cells: &mut [u8; CELLS], mover: Seat, origin: usize) -> usize {
        let Lap { change, last } = self.lap(mover, origin, cells[origin].into());
        let (cells, change) = (cells.as_chunks_mut().0, change.as_chunks().0);
        add(&mut cells[0], &change[0]);
        if !self.is_small {
            add(&mut cells[1], &change[1]);
            add(&mut cells[2], &change[2]);
        }
        (*last).into()
    }
}

#[inline(always)]
fn add(cells: &mut [u8; NEAR_CELLS], change: &[u8; NEAR_CELLS]) {
    let mut sown = *cells;
    for at in 0..NEAR_CELLS {
        sown[at] = sown[at].wrapping_add(change[at]);
    }
    *cells = sown;
}

/// The cell after `cell` in a lap from `origin`.
#[inline]
pub(crate) fn next_cell(options: &Options, board: &Board, mover: Seat, origin: usize, cell: usize) -> usize {
    let path = &board.next[mover as usize];
    let next = usize::from(path[cell]);
    if options.skip_origin && next == origin { path[next].into() } else { next }
}
