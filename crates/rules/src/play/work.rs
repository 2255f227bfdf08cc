//! Counting the work of long relays, so that a budget of moves also bounds the time.
//!
//! Most moves take a few laps, but under some rules a move takes thousands. Each thread counts those.

use std::cell::Cell;

/// About so many laps take as long as a search needs for a position.
const LAPS_PER_MOVE: u32 = 16;

thread_local! {
    static EXTRA_MOVES: Cell<u64> = const { Cell::new(0) };
}

/// How many ordinary moves this thread could have searched in the time of the long relays that it has played.
/// The count only grows, and it is the same on every machine.
#[inline]
pub fn relay_work() -> u64 {
    EXTRA_MOVES.get()
}

#[cold]
pub(crate) fn count_long_relay(laps: u32) {
    EXTRA_MOVES.set(EXTRA_MOVES.get() + u64::from(laps / LAPS_PER_MOVE));
}
