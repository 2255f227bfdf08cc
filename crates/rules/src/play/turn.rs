//! One turn: its laps, and the ways to capture.

use crate::play::position::{CELLS, MAX_HOLES, bits};
use crate::play::sowing::next_cell;
use crate::play::work::count_long_relay;
use crate::rules::Compiled;
use crate::{Capture, LastSeed, Position, Seat};

/// Is told all that happens in a turn. `()` is the watcher of the fast path.
pub(crate) trait Watcher {
    /// Whether every seed of every lap is dropped by itself, with no table and no cycle skipped.
    const SEED_BY_SEED: bool;

    fn lap_begins(&mut self, _origin: usize, _hand: u8) {}
    fn seed_falls(&mut self, _cell: usize) {}
    /// `player` takes `seeds` from a hole, or from the hand.
    fn takes(&mut self, _player: Seat, _seeds: u8, _hole: Option<usize>) {}
    fn makes_weg(&mut self, _hole: usize) {}
    fn makes_tuzdyk(&mut self, _hole: usize) {}
}

impl Watcher for () {
    const SEED_BY_SEED: bool = false;
}

/// What follows a lap.
enum Next {
    End,
    /// This hole is lifted.
    Relay(usize),
    /// The holes of this mask are emptied, and sown from the same origin.
    Steal(u64),
}

/// Relays shorter than this are not worth searching for a cycle.
const FIRST_CYCLE_CHECK: u32 = 64;
/// A relay of this many laps counts as more work than a move.
const LONG_RELAY: u32 = 128;

/// Plays the turn that lifts `origin`, and hands the move to whoever is due.
#[inline(always)]
pub(crate) fn play<W: Watcher>(rules: &Compiled, position: &mut Position, origin: usize, watcher: &mut W) {
    let mover = position.mover;
    let mut turn = Sower { rules, position, mover, watcher };
    let mut last = turn.lift_and_sow(origin);
    let next = turn.after_lap(last);
    if rules.options.laps > 1 {
        last = turn.later_laps(origin, last, next);
    }
    position.mover = if last == Some(mover.bank()) { mover } else { mover.opponent() };
}

/// `sown`, once its mover has caught what a lap that ended in `last` catches.
/// What [`Capture::Fours`] catches on the way is not seen.
#[inline(always)]
pub(crate) fn after_catch(rules: &Compiled, sown: &Position, last: usize) -> Position {
    let mut position = *sown;
    Sower { rules, position: &mut position, mover: sown.mover, watcher: &mut () }.after_lap(Some(last));
    position
}

struct Sower<'a, W> {
    rules: &'a Compiled,
    position: &'a mut Position,
    mover: Seat,
    watcher: &'a mut W,
}

impl<W: Watcher> Sower<'_, W> {
    /// Plays the laps after the first, and gives the cell where the last one ended.
    #[inline(always)]
    fn later_laps(&mut self, mut origin: usize, mut last: Option<usize>, mut next: Next) -> Option<usize> {
        let limit = u32::from(self.rules.options.laps);
        let mut marked = None;
        let (mut lap, mut skipped) = (1, 0);
        while lap < limit {
            last = match next {
                Next::End => break,
                Next::Relay(hole) => {
                    origin = hole;
                    self.lift_and_sow(origin)
                }
                Next::Steal(holes) => {
                    let hand = bits(holes).map(|hole| self.lift_for(self.mover, hole)).sum();
                    self.sow_by_seed(origin, hand)
                }
            };
            lap += 1;
            // Brent's cycle search: an endless relay skips all the whole cycles that it has left.
            if !W::SEED_BY_SEED && lap >= FIRST_CYCLE_CHECK {
                let now = (last, origin, self.position.cells);
                match marked {
                    Some((then, at)) if then == now => {
                        let cycles = (limit - lap) - (limit - lap) % (lap - at);
                        (lap, skipped) = (lap + cycles, skipped + cycles);
                        marked = None;
                    }
                    _ if lap.is_power_of_two() => marked = Some((now, lap)),
                    _ => {}
                }
            }
            next = self.after_lap(last);
        }
        if lap - skipped >= LONG_RELAY {
            count_long_relay(lap - skipped);
        }
        last
    }

    /// Plays a lap from `origin`, and gives the cell of its last seed unless it was cut short.
    #[inline(always)]
    fn lift_and_sow(&mut self, origin: usize) -> Option<usize> {
        if !W::SEED_BY_SEED {
            let cells = &mut self.position.cells;
            if !self.rules.options.capture.properties().catches_in_passing {
                return Some(self.rules.sowing.sow(cells, self.mover, origin));
            }
            if self.rules.options.capture == Capture::Tuzdyk {
                let last = self.rules.sowing.sow(cells, self.mover, origin);
                empty_tuzdyks(self.rules, self.position);
                return Some(last);
            }
            let mut sown = *cells;
            let last = self.rules.sowing.sow(&mut sown, self.mover, origin);
            if sown[origin] < 4 && !reaches_four(cells, &sown) {
                *cells = sown;
                return Some(last);
            }
        }
        let hand = std::mem::take(&mut self.position.cells[origin]);
        self.sow_by_seed(origin, hand)
    }

    fn sow_by_seed(&mut self, origin: usize, hand: u8) -> Option<usize> {
        let Compiled { options, board, .. } = self.rules;
        self.watcher.lap_begins(origin, hand);
        let mut cell = origin;
        for left in (0..hand).rev() {
            let stays = options.sow_origin && left > 0 && left + 1 == hand;
            if !stays {
                cell = next_cell(options, board, self.mover, origin, cell);
            }
            self.position.cells[cell] += 1;
            self.watcher.seed_falls(cell);
            if options.capture == Capture::Tuzdyk && u64::from(self.position.wegs) >> cell & 1 == 1 {
                self.catch(self.position.owner_of(cell).opponent(), cell);
            }
            let passing_four = left > 0 && cell < MAX_HOLES && self.position.cells[cell] == 4;
            if options.capture == Capture::Fours
                && passing_four
                && self.catch_four(self.position.owner_of(cell), cell, left)
            {
                return None;
            }
        }
        Some(cell)
    }

    /// Applies the capture rule where a lap ended.
    #[inline(always)]
    fn after_lap(&mut self, last: Option<usize>) -> Next {
        let Some(hole) = last.filter(|&cell| cell < MAX_HOLES) else { return Next::End };
        let seeds = self.position.cells[hole];
        let theirs = self.rules.owned(self.position, self.mover.opponent());
        let is_theirs = theirs >> hole & 1 == 1;
        let is_weg = || self.position.wegs >> hole & 1 == 1;
        let facing = || self.rules.board.column[hole] & theirs;
        match self.rules.options.capture {
            Capture::Chain if is_theirs & self.chain_catches(seeds) => self.catch_chain(hole, theirs),
            Capture::Facing if !is_theirs && seeds == 1 => return self.catch_facing(hole, facing()),
            Capture::Fours if seeds == 4 => drop(self.catch_four(self.mover, hole, 0)),
            Capture::Weg if is_weg() && is_theirs => {}
            Capture::Weg if is_weg() => self.take_toll(hole),
            Capture::Weg if is_theirs && seeds == 4 => {
                self.position.wegs |= 1 << hole;
                self.watcher.makes_weg(hole);
            }
            Capture::Steal
                if seeds >= 2
                    && self.rules.board.inner >> hole & 1 == 1
                    && bits(facing()).all(|hole| self.position.cells[hole] > 0) =>
            {
                return Next::Steal(facing());
            }
            Capture::Even | Capture::Tuzdyk if is_theirs && seeds.is_multiple_of(2) => {
                self.catch(self.mover, hole)
            }
            Capture::Tuzdyk if is_theirs && seeds == 3 && why_no_tuzdyk(self.position, hole).is_none() => {
                self.catch(self.mover, hole);
                self.position.wegs |= 1 << hole;
                self.watcher.makes_tuzdyk(hole);
            }
            Capture::Chain
            | Capture::Facing
            | Capture::Fours
            | Capture::Weg
            | Capture::Steal
            | Capture::Even
            | Capture::Tuzdyk => {
                if seeds >= 2 {
                    return Next::Relay(hole);
                }
            }
        }
        Next::End
    }

    #[inline(always)]
    fn chain_catches(&self, seeds: u8) -> bool {
        self.rules.chain_counts >> seeds.min(15) & 1 == 1
    }

    #[inline]
    fn catch_chain(&mut self, last: usize, theirs: u64) {
        let holes = 2 * self.rules.board.half;
        let before = |hole: usize| if hole == 0 { holes - 1 } else { hole - 1 };
        let (mut chain, mut hole) = (0, last);
        while theirs >> hole & 1 == 1 && self.chain_catches(self.position.cells[hole]) {
            chain |= 1 << hole;
            hole = before(hole);
        }
        if self.rules.options.grand_slam || self.position.sum(theirs & !chain) > 0 {
            let end = hole;
            hole = last;
            while hole != end {
                self.catch(self.mover, hole);
                hole = before(hole);
            }
        }
    }

    fn catch_facing(&mut self, hole: usize, facing: u64) -> Next {
        let caught = self.position.sum(facing) > 0;
        bits(facing).for_each(|hole| self.catch(self.mover, hole));
        match (self.rules.options.last_seed, caught) {
            (LastSeed::Taken, true) | (LastSeed::Always, _) => self.catch(self.mover, hole),
            (LastSeed::Onward, true) => return Next::Relay(hole),
            _ => {}
        }
        Next::End
    }

    /// Gives a four to `player`, and says whether they got the last seeds with it.
    fn catch_four(&mut self, player: Seat, hole: usize, hand: u8) -> bool {
        self.catch(player, hole);
        let sweep = self.position.seeds_on_board() + usize::from(hand) <= 4;
        if sweep {
            (0..2 * self.rules.board.half).for_each(|hole| self.catch(player, hole));
            self.position.cells[player.bank()] += hand;
            self.watcher.takes(player, hand, None);
        }
        sweep
    }

    /// The last seed fell in a weg that the opponent captured.
    fn take_toll(&mut self, weg: usize) {
        let toll = self.position.cells[weg].min(2);
        self.position.cells[weg] -= toll;
        self.position.cells[self.mover.bank()] += toll;
        self.watcher.takes(self.mover, toll, Some(weg));
    }

    #[inline]
    fn catch(&mut self, player: Seat, hole: usize) {
        self.position.cells[player.bank()] += self.lift_for(player, hole);
    }

    #[inline]
    fn lift_for(&mut self, player: Seat, hole: usize) -> u8 {
        let seeds = std::mem::take(&mut self.position.cells[hole]);
        self.watcher.takes(player, seeds, Some(hole));
        seeds
    }
}

/// Why a hole cannot become the tuzdyk of the player who does not own it, or `None` if it can.
#[inline]
pub(crate) fn why_no_tuzdyk(position: &Position, hole: usize) -> Option<&'static str> {
    let (half, tuzdyks) = (usize::from(position.half), u64::from(position.wegs));
    let number = hole % half;
    if tuzdyks & position.owned(position.owner_of(hole)) != 0 {
        Some("a side has at most one")
    } else if number == half - 1 {
        Some("the last hole of a side never is")
    } else if tuzdyks & (1 << number | 1 << (half + number)) != 0 {
        Some("the other one has the same letter")
    } else {
        None
    }
}

/// Moves what a lap has dropped into the tuzdyks to the banks of those who made them.
#[inline(always)]
fn empty_tuzdyks(rules: &Compiled, position: &mut Position) {
    for hole in bits(position.wegs.into()) {
        let maker = Seat::BOTH[usize::from(hole < rules.board.half)];
        position.cells[maker.bank()] += std::mem::take(&mut position.cells[hole]);
    }
}

/// Whether a lap took any cell to four or past it.
#[inline(always)]
fn reaches_four(before: &[u8; CELLS], after: &[u8; CELLS]) -> bool {
    before.iter().zip(after).fold(false, |any, (&before, &after)| any | (before < 4) & (after >= 4))
}
