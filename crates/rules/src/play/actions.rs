//! Holes, and the numbered actions that lift them.

use crate::play::board::place;
use crate::{Hole, Rules, Seat};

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
    pub fn hole_of(&self, player: Seat, action: usize) -> Option<Hole> {
        (action < self.action_count()).then(|| self.0.board.seen_from[player as usize][action])
    }

    /// The action with which `player` lifts a hole, if that hole can ever be theirs.
    #[inline]
    pub fn action_of(&self, player: Seat, hole: Hole) -> Option<usize> {
        let action = self.seen_from(player, hole.index());
        (hole.index() < self.hole_count() && action < self.action_count()).then_some(action)
    }

    /// Turns hole order into the order from `player`'s first hole, and back.
    #[inline]
    pub(crate) fn seen_from(&self, player: Seat, index: usize) -> usize {
        self.0.board.seen_from[player as usize][index].index()
    }
}
