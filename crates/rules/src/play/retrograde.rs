//! What a builder of endgame tables needs of the rules: bare boards, half turns, and turns undone.

use crate::play::position::{CELLS, MAX_HOLES, bits};
use crate::play::sowing::next_cell;
use crate::play::turn;
use crate::{End, Position, Rules, Seat};

/// The steps of retrograde analysis under one rule table. Nothing here checks its arguments: boards
/// or actions that do not fit the rules give meaningless positions, or panic.
#[derive(Clone, Copy, Debug)]
pub struct Retrograde<'a>(pub &'a Rules);

impl Retrograde<'_> {
    /// The first round's position with these seeds on South's and North's sides, and empty banks.
    #[inline(always)]
    pub fn bare_position(self, [south, north]: [&[u8]; 2], mover: Seat) -> Position {
        let (mut cells, half) = ([0; CELLS], self.0.0.board.half);
        for hole in 0..half {
            (cells[hole], cells[half + hole]) = (south[hole], north[hole]);
        }
        let half = half as u8;
        Position { cells, wegs: 0, earlier: [0; 2], mover, round: 1, south_holes: half, half }
    }

    /// The position after a legal action, before any pass or end of the round is looked for.
    #[inline(always)]
    pub fn after_turn(self, position: &Position, action: usize) -> Position {
        let mut next = *position;
        turn::play(&self.0.0, &mut next, self.0.seen_from(position.mover, action), &mut ());
        next
    }

    /// Whether a turn falls into two parts: the mover's side alone decides what may be lifted and how
    /// many seeds cross over, and those and the other side alone decide the catch.
    pub fn sides_are_apart(self) -> bool {
        let options = self.0.options();
        (options.rows, options.laps, options.end) == (2, 1, End::Mover)
            && options.capture.properties().ignores_own_side
            && !(options.feed || options.sow_bank || options.sow_origin)
    }

    /// The first part of such a turn of South's: `position` with `origin` sown, and whether the last
    /// seed fell on North's side.
    pub fn after_sowing(self, mut position: Position, origin: usize) -> (Position, bool) {
        let last = self.0.0.sowing.sow(&mut position.cells, Seat::South, origin);
        (position, last >= self.0.0.board.half)
    }

    /// The second part: `position` with `seeds` sown along North's side, and the same after what the
    /// last of them would catch.
    pub fn after_crossing(self, mut position: Position, seeds: usize) -> [Position; 2] {
        let half = self.0.0.board.half;
        let holes = (0..seeds).map(|seed| half + seed % half);
        holes.clone().for_each(|hole| position.cells[hole] += 1);
        [
            position,
            holes.clone().next_back().map_or(position, |last| turn::after_catch(&self.0.0, &position, last)),
        ]
    }

    /// Visits each position from which South's legal single lap, catching nothing, leaves the seeds
    /// of `sown`, a bare position with South as its mover. A position comes once for each such move.
    #[inline(always)]
    pub fn for_each_unsown(self, sown: &Position, mut visit: impl FnMut(&Position)) {
        let (options, board) = (self.0.options(), &self.0.0.board);
        let needs_replay =
            options.feed || options.end == End::Either || options.capture.properties().catches_in_passing;
        let is_quiet = |before: &Position, origin: usize, last: usize| match needs_replay {
            true => self.is_legal_and_quiet(before, origin),
            false => {
                before.cells[origin] >= options.min_lift
                    && turn::after_catch(&self.0.0, sown, last).same_era(sown)
            }
        };
        // Seeds lie in the origin only if the lap came round to it, and so through all of South's holes.
        let empty = (0..board.half).fold(0, |empty, hole| empty | u64::from(sown.cells[hole] == 0) << hole);
        for origin in bits(if empty == 0 || options.sow_origin { sown.owned(Seat::South) } else { empty }) {
            let (mut before, mut cell) = (*sown, origin);
            // With `sow_origin`, an origin is left empty by a single seed, and only by that.
            let hands = match (options.sow_origin, before.cells[origin]) {
                (false, _) => 1..256,
                (true, 0) => 1..2,
                (true, _) => {
                    before.cells[origin] -= 1;
                    2..256
                }
            };
            for hand in hands {
                cell = next_cell(options, board, Seat::South, origin, cell);
                if cell >= MAX_HOLES || before.cells[cell] == 0 {
                    break;
                }
                before.cells[cell] -= 1;
                if before.cells[origin] == 0 {
                    before.cells[origin] = hand as u8;
                    if is_quiet(&before, origin, cell) {
                        visit(&before);
                    }
                    before.cells[origin] = 0;
                }
            }
        }
    }

    #[inline(never)]
    fn is_legal_and_quiet(self, position: &Position, action: usize) -> bool {
        let state = self.0.begin(*position);
        state.mover() == position.mover
            && state.legal.contains(action)
            && self.after_turn(position, action).same_era(position)
    }
}
