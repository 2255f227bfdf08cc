//! How much work tables take to build, known before they are built.

use kboo_rules::retrograde::Retrograde;
use kboo_rules::{Rules, Seat, relay_work};

use crate::tables::ranking::{Boards, Ranking, ways};

/// The most boards whose moves are played to judge a level, and the work after which fewer must do.
const SAMPLED_BOARDS: usize = 256;
const SAMPLING_WORK: u64 = 20_000;
/// A board without long relays takes as long as this much of [`relay_work`].
const WORK_PER_BOARD: u64 = 4;

/// The boards of exactly `seeds`. Where their moves are long relays, each counts as the boards that take as long.
pub(crate) fn level_cost(rules: &Rules, seeds: usize) -> f64 {
    let count = ways(seeds, rules.hole_count());
    if rules.options().laps == 1 {
        return count;
    }
    let (ranking, before, mut sampled) = (Ranking::new(rules, seeds), relay_work(), 0);
    let boards = Boards::new(&ranking);
    while sampled < SAMPLED_BOARDS && relay_work() - before < SAMPLING_WORK {
        // Steps of the golden ratio spread any number of samples evenly.
        let board = ((sampled as f64 * 0.618_033_988_75).fract() * count) as usize;
        let position = Retrograde(rules).bare_position(boards.sides(board), Seat::South);
        let state = rules.begin(position);
        state.legal().for_each(|action| _ = rules.after_unchecked(&state, action, |_| false));
        sampled += 1;
    }
    count * (1 + (relay_work() - before) / (WORK_PER_BOARD * sampled as u64)) as f64
}

/// The most seeds, up to half of a game's, whose tables take no more work than this many ordinary boards.
pub fn seeds_within(rules: &Rules, boards: f64) -> Option<usize> {
    let mut left = boards;
    let fits = |&seeds: &usize| {
        // A level that is too large in any case is not sampled.
        left -= if ways(seeds, rules.hole_count()) > left { f64::INFINITY } else { level_cost(rules, seeds) };
        left >= 0.0
    };
    (0..=rules.total_seeds() / 2).take_while(fits).last()
}
