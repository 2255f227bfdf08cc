//! The board's geometry: where holes lie, what faces what, and the path that seeds follow.

use crate::play::position::{CELLS, MAX_HOLES};
use crate::{Hole, Options, Seat};

pub(crate) struct Board {
    /// Holes on each side at the start.
    pub half: usize,
    /// For each mover, the cell that follows each cell on the path.
    pub next: [[u8; CELLS]; 2],
    /// For each hole, a bit for each hole of its column.
    pub column: [u64; MAX_HOLES],
    /// A bit for each hole outside the two outer rows.
    pub inner: u64,
    /// For each seat, every hole in the order from its first. Whatever depends on the mover is looked up like this,
    /// since a branch on the mover is often mispredicted.
    pub seen_from: [[Hole; CELLS]; 2],
    /// For each seat, a bit for each hole that it owns at the start.
    pub sides: [u64; 2],
}

impl Board {
    pub fn new(options: &Options) -> Self {
        let rows = usize::from(options.rows);
        let half = rows * usize::from(options.houses) / 2;
        let hole = |index: usize| {
            let letter = if index < half { b'A' + index as u8 } else { b'a' + (index - half) as u8 };
            Hole { index: index as u8, letter }
        };
        let seen_from = [0, half].map(|first| std::array::from_fn(|at| hole((first + at) % (2 * half))));
        let sides = [0, half].map(|first| ((1 << half) - 1) << first);
        let mut board =
            Self { half, next: [[0; CELLS]; 2], column: [0; MAX_HOLES], inner: 0, seen_from, sides };
        let holes = 0..2 * half;
        for hole in holes.clone() {
            let (row, column) = place(options, hole);
            let in_column = holes.clone().filter(|&other| place(options, other).1 == column);
            board.column[hole] = in_column.fold(0, |mask, other| mask | 1 << other);
            board.inner |= u64::from(row != 0 && row != rows - 1) << hole;
        }
        let circuit = if rows == 4 { half } else { 2 * half };
        for player in Seat::BOTH {
            let next = &mut board.next[player as usize];
            for hole in holes.clone() {
                next[hole] = (hole / circuit * circuit + (hole + 1) % circuit) as u8;
            }
            if options.sow_bank {
                let last = half * (player as usize + 1) - 1;
                next[player.bank()] = std::mem::replace(&mut next[last], player.bank() as u8);
            }
        }
        board
    }

    #[inline]
    pub fn hole(&self, index: usize) -> Hole {
        self.seen_from[0][index]
    }
}

/// A hole's row and column. North's side is South's turned half a circle.
pub(crate) fn place(options: &Options, hole: usize) -> (usize, usize) {
    let (rows, houses) = (usize::from(options.rows), usize::from(options.houses));
    let half = rows * houses / 2;
    let own = hole % half;
    let (row, column) = if own < houses { (0, own) } else { (1, 2 * houses - 1 - own) };
    if hole < half { (row, column) } else { (rows - 1 - row, houses - 1 - column) }
}
