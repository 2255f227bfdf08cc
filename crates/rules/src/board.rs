//! The board's geometry: where holes lie, what faces what, and the path that seeds follow.

use crate::position::{CELLS, MAX_HOLES};
use crate::{Hole, Options, Player, Rules};

pub(crate) struct Board {
    /// Holes on each side at the start.
    pub half: usize,
    /// For each mover, the cell that follows each cell on the path.
    pub next: [[u8; CELLS]; 2],
    /// For each hole, a bit for each hole of its column.
    pub column: [u64; MAX_HOLES],
    /// A bit for each hole outside the two outer rows.
    pub inner: u64,
}

impl Board {
    pub fn new(options: &Options) -> Self {
        let rows = usize::from(options.rows);
        let half = rows * usize::from(options.houses) / 2;
        let mut board = Self { half, next: [[0; CELLS]; 2], column: [0; MAX_HOLES], inner: 0 };
        let holes = 0..2 * half;
        for hole in holes.clone() {
            let (row, column) = place(options, hole);
            let in_column = holes.clone().filter(|&other| place(options, other).1 == column);
            board.column[hole] = in_column.fold(0, |mask, other| mask | 1 << other);
            board.inner |= u64::from(row != 0 && row != rows - 1) << hole;
        }
        let circuit = if rows == 4 { half } else { 2 * half };
        for player in Player::BOTH {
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
        // Without a branch, which would be mispredicted wherever the movers of many games alternate.
        let letter = b'A' + index as u8 + u8::from(index >= self.half) * (b'a' - b'A' - self.half as u8);
        Hole { index: index as u8, letter }
    }
}

/// A hole's row and column. North's side is South's turned half a circle.
fn place(options: &Options, hole: usize) -> (usize, usize) {
    let (rows, houses) = (usize::from(options.rows), usize::from(options.houses));
    let half = rows * houses / 2;
    let own = hole % half;
    let (row, column) = if own < houses { (0, own) } else { (1, 2 * houses - 1 - own) };
    if hole < half { (row, column) } else { (rows - 1 - row, houses - 1 - column) }
}

impl Rules {
    /// Every hole, in hole order.
    pub fn holes(&self) -> impl Iterator<Item = Hole> + '_ {
        (0..self.hole_count()).map(|index| self.0.board.hole(index))
    }

    /// A hole's row and column as South sees them, counted from South's near left corner.
    pub fn place(&self, hole: Hole) -> (usize, usize) {
        place(self.options(), hole.index())
    }

    /// How many actions there are. Action `i` lifts the `i`th hole counted from the mover's first
    /// (A or a); where holes change owner the count goes on round the whole board.
    #[inline]
    pub fn action_count(&self) -> usize {
        self.0.board.half << usize::from(self.options().rounds > 1)
    }

    /// The hole that an action of `player` lifts.
    #[inline]
    pub fn hole_of(&self, player: Player, action: usize) -> Option<Hole> {
        (action < self.action_count()).then(|| self.0.board.hole(self.seen_from(player, action)))
    }

    /// The action with which `player` lifts a hole, if that hole can ever be theirs.
    #[inline]
    pub fn action_of(&self, player: Player, hole: Hole) -> Option<usize> {
        let action = self.seen_from(player, hole.index());
        (hole.index() < self.hole_count() && action < self.action_count()).then_some(action)
    }

    /// Turns hole order into the order from `player`'s first hole, and back.
    #[inline]
    pub(crate) fn seen_from(&self, player: Player, index: usize) -> usize {
        let turned = index + self.0.board.half * player as usize;
        turned.min(turned.wrapping_sub(self.hole_count()))
    }
}
