//! Moves looked up side by side, for rules under which [`Retrograde::sides_are_apart`].
//!
//! A level has far fewer sides than boards. So what a lift does to the mover's side, and what the
//! seeds that cross over do to the other, is worked out once, and no board is ever laid out.

use kboo_rules::retrograde::Retrograde;
use kboo_rules::{Rules, Seat};

use crate::tables::level::Level;
use crate::tables::ranking::{Boards, Ranking};

/// A lift, seen from one of its ends.
#[derive(Clone, Copy, Debug, Default)]
struct Lift {
    /// The number of the mover's side at the other end.
    side: u32,
    /// The seeds that cross over.
    given: u8,
    /// Whether the last seed is one of them.
    ends_across: bool,
}

/// Seeds that cross over, seen from before or after.
#[derive(Clone, Copy, Debug, Default)]
struct Crossing {
    /// The number of the side that gets them: after any catch, or before they came.
    side: u32,
    /// What the last of them catches, if the lap ends with it.
    caught: u8,
}

/// Every side's lists. Those of crossings go by the number of seeds, from none.
pub(crate) struct SideMoves<'a> {
    ranking: &'a Ranking,
    /// For each count of seeds, how many sides hold fewer: the lists go by count and then by number.
    firsts: Vec<usize>,
    lifts_from: Lists<Lift>,
    /// In rising order of the seeds given.
    lifts_to: Lists<Lift>,
    crossings_from: Lists<Crossing>,
    crossings_to: Lists<Crossing>,
}

impl<'a> SideMoves<'a> {
    pub fn new(rules: &Rules, boards: &Boards<'a>) -> Self {
        let (ranking, half) = (boards.ranking, rules.hole_count() / 2);
        let (seeds, empty, mut firsts) = (ranking.seeds(), vec![0; half], vec![0]);
        (0..=seeds).for_each(|held| firsts.push(firsts[held] + boards.sides_of(held).len()));
        let sides = |held| boards.sides_of(held).zip(0..).map(move |(side, rank)| (held, side, rank));
        let count = firsts[seeds + 1];

        let lifts = || {
            let (mut from, mut to) = (Vec::new(), vec![Vec::new(); seeds + 1]);
            for (held, side, rank) in (0..=seeds).flat_map(sides) {
                let position = Retrograde(rules).bare_position([side, &empty], Seat::South);
                for origin in rules.begin(position).legal() {
                    let (sown, ends_across) = Retrograde(rules).after_sowing(position, origin);
                    let (near, far) = sown.seeds().split_at(half);
                    let (left, given) = (ranking.side_rank(near), far.iter().sum());
                    let (lift, crossing) =
                        (Lift { side: left as u32, given, ends_across }, usize::from(given));
                    from.push((firsts[held] + rank as usize, lift));
                    to[crossing].push((firsts[held - crossing] + left, Lift { side: rank, ..lift }));
                }
            }
            (Lists::new(count, &from), Lists::new(count, &to.concat()))
        };
        let crossings = || {
            let (mut from, mut to) = (Vec::new(), Vec::new());
            for given in 0..=seeds {
                for (held, side, rank) in (0..=seeds - given).flat_map(sides) {
                    let after = Retrograde(rules)
                        .after_crossing(Retrograde(rules).bare_position([&empty, side], Seat::South), given);
                    let [sown, left] = after.map(|position| ranking.side_rank(&position.seeds()[half..]));
                    let caught = after[1].bank(Seat::South);
                    from.push((firsts[held] + rank as usize, Crossing { side: left as u32, caught }));
                    to.push((firsts[held + given] + sown, Crossing { side: rank, caught }));
                }
            }
            (Lists::new(count, &from), Lists::new(count, &to))
        };
        let ((lifts_from, lifts_to), (crossings_from, crossings_to)) = rayon::join(lifts, crossings);
        Self { ranking, firsts, lifts_from, lifts_to, crossings_from, crossings_to }
    }

    /// The most that the mover nets by a catch, and the count of quiet moves; `None` if there is no move.
    #[inline(always)]
    pub fn forwards(&self, board: usize, known: &[Level]) -> Option<(i32, u32)> {
        let (seeds, (near_seeds, [near, far])) = (self.ranking.seeds(), self.ranking.split(board));
        let lifts = self.lifts_from.of(self.firsts[near_seeds] + near);
        let crossings = self.crossings_from.of(self.firsts[seeds - near_seeds] + far);
        let (mut best, mut quiet) = (-(seeds as i32), 0);
        for lift in lifts {
            let crossing = crossings[usize::from(lift.given)];
            if lift.ends_across && crossing.caught > 0 {
                let left = seeds - usize::from(crossing.caught);
                let far_seeds = left - (near_seeds - usize::from(lift.given));
                let reply =
                    known[left].value_of_sides(far_seeds, [crossing.side as usize, lift.side as usize]);
                best = best.max(i32::from(crossing.caught) - reply.net);
            } else {
                quiet += 1;
            }
        }
        (!lifts.is_empty()).then_some((best, quiet))
    }

    /// Appends the boards from which a quiet move leads to this one, once for each move.
    #[inline(always)]
    pub fn backwards(&self, board: usize, found: &mut Vec<usize>) {
        let (near_seeds, [near, far]) = self.ranking.split(board);
        let far_seeds = self.ranking.seeds() - near_seeds;
        let crossings = self.crossings_to.of(self.firsts[near_seeds] + near);
        for lift in self.lifts_to.of(self.firsts[far_seeds] + far) {
            let Some(crossing) = crossings.get(usize::from(lift.given)) else { break };
            let sides = [lift.side as usize, crossing.side as usize];
            // Taking a catch back out costs less than a branch that cannot be foreseen.
            found.push(self.ranking.join(far_seeds + usize::from(lift.given), sides));
            found.truncate(found.len() - usize::from(lift.ends_across & (crossing.caught > 0)));
        }
    }
}

/// Many short lists in one array.
struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Deals items to the lists that they name, keeping their order.
    fn new(lists: usize, named: &[(usize, T)]) -> Self {
        let (mut starts, mut items) = (vec![0; lists + 1], vec![T::default(); named.len()]);
        named.iter().for_each(|&(list, _)| starts[list] += 1);
        (0..lists).for_each(|list| starts[list + 1] += starts[list]);
        for &(list, item) in named.iter().rev() {
            starts[list] -= 1;
            items[starts[list] as usize] = item;
        }
        Self { starts, items }
    }

    #[inline(always)]
    fn of(&self, list: usize) -> &[T] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}
