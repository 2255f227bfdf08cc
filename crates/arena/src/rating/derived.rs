//! The scale of rules that have no reference networks. It follows from the rules alone.
//!
//! Above `greedy` stand searches over [linear values](crate::players::linear), ever deeper and ever longer learned.
//! Each plays a fixed set of games against the one below, so its rating is the same wherever it is worked out. That is
//! done when a player first comes near it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use kboo_rules::Rules;
use kboo_util::Stop;
use kboo_util::random::derive_seed;

use crate::matches::balance::most_even;
use crate::matches::openings::distinct_openings;
use crate::players::linear::{LinearAgent, LinearValue};
use crate::rating::scale::{NOVICE_NODES, Reference, greedy};
use crate::{Match, Opening, PairStatistics, Pairing, Player, Scale, Zero, fit_ratings};

/// The work of learning each value.
const LEARNING: [u64; 3] = [30_000, 500_000, 8_000_000];
/// The value that judges openings.
const JUDGE: usize = 1;
/// The value and the depth of the first references. Each further one searches a move deeper.
const FIRST: [(usize, u8); 5] = [(0, 1), (1, 1), (1, 2), (1, 3), (2, 3)];
const BOOK_SIZE: usize = 1000;
/// The work of judging each opening for the book. With much less, the seats decide more games than in a match, and
/// leads come out smaller.
const BOOK_WORK: u64 = 2000;
/// A step between two references gets the pairs of games that this work pays for, within these bounds.
const STEP_WORK: u64 = 4_000_000;
const STEP_PAIRS: [u64; 2] = [50, 400];
/// A search foresees every move of a shallower one with the same value, which a network does not play like. Against
/// networks, from 0.5 to 0.8 of its lead remained under five rule tables. The upper end fits tournaments of networks best.
const STEP_SHARE: f64 = 0.75;
/// No reference searches deeper than this, or works more for a move.
const DEEPEST: u8 = 20;
const MOST_WORK: u64 = 30_000;
/// A network's simulation takes as long as so much work.
const WORK_PER_SIMULATION: f64 = 4.0;
/// A player gets a further reference once it stands this far above the strongest. If that one already thinks longer
/// than a network on a curve, more games against it tell as much, up to the second lead.
const REACH: [f64; 2] = [100.0, 300.0];

#[derive(Debug)]
pub(crate) struct Derived {
    rules: Rules,
    values: [OnceLock<Arc<LinearValue>>; LEARNING.len()],
    /// The references above `greedy` that have been rated, each with the simulations that this and all below it took.
    rated: Mutex<Vec<(Reference, f64)>>,
}

impl Derived {
    /// That of these rules. The last one is kept, for the runs of a sweep and for a program that rates many players.
    pub fn of(rules: &Rules) -> Arc<Self> {
        static LAST: Mutex<Option<Arc<Derived>>> = Mutex::new(None);
        let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|kept| kept.rules != *rules);
        let new =
            || Self { rules: rules.clone(), values: Default::default(), rated: Mutex::default() }.into();
        last.get_or_insert_with(new).clone()
    }

    fn value(&self, number: usize) -> &Arc<LinearValue> {
        self.values[number].get_or_init(|| LinearValue::learn(&self.rules, LEARNING[number]).into())
    }

    /// The deepest search of openings whose work for a move is at most this.
    pub fn judge(&self, work: u64) -> LinearAgent {
        let value = self.value(JUDGE).clone();
        let depth = (2..=DEEPEST).take_while(|&depth| value.work_of_move(depth) <= work).last().unwrap_or(1);
        LinearAgent { value, depth }
    }

    /// The scale, with only `greedy` among its references so far.
    pub fn scale(self: Arc<Self>) -> Scale {
        let (rules, judge) = (&self.rules, self.judge(BOOK_WORK));
        // Should the values ever be learned otherwise, the scale has another name.
        let weights: Vec<u64> = judge.value.weights.iter().map(|weight| weight.to_bits().into()).collect();
        let (usual, mut own) = (Rules::default().table(), rules.table());
        own.retain(|key, value| key != "preset" && usual.get(key) != Some(value));
        Scale {
            name: format!("rules-{:08x}", derive_seed(0, &own.to_string(), &weights) as u32),
            rules: rules.clone(),
            references: vec![Reference::zero()],
            book: most_even(rules, &judge, distinct_openings(rules, 0), BOOK_SIZE, BOOK_WORK).into(),
            derived: Some(self),
        }
    }

    /// The references up to one near `elo`, as far as so many `simulations` would pay for rating them all on the `book`.
    pub fn references(&self, book: &[Opening], elo: f64, simulations: f64, stop: &Stop) -> Vec<Reference> {
        let shared = || self.rated.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut references, mut spent) = (vec![Reference::zero()], 0.0);
        let reach = |top: &Reference| top.elo + REACH[usize::from(top.simulations > NOVICE_NODES as f64)];
        while let Some(top) = references.last().filter(|top| reach(top) < elo) {
            let at = references.len() - 1;
            let known = shared().get(at).cloned();
            let next = known.or_else(|| self.rate(at, top, book, [spent, simulations], stop));
            let Some(next) = next.filter(|(_, spent)| *spent <= simulations) else { break };
            let mut rated = shared();
            if rated.len() == at {
                rated.push(next.clone());
            }
            spent = next.1;
            references.push(next.0);
        }
        references
    }

    /// Rates the reference of this number against the one `below`, unless there is none, its games do not end, or
    /// what has been `spent` would pass the `most`.
    fn rate(
        &self,
        at: usize,
        below: &Reference,
        book: &[Opening],
        [spent, most]: [f64; 2],
        stop: &Stop,
    ) -> Option<(Reference, f64)> {
        let (number, depth) = FIRST[at.min(FIRST.len() - 1)];
        let depth =
            Some(depth + at.saturating_sub(FIRST.len() - 1) as u8).filter(|&depth| depth <= DEEPEST)?;
        let pay = |spent: f64, work: u64| {
            Some(spent + work as f64 / WORK_PER_SIMULATION).filter(|&spent| spent <= most)
        };
        let is_new = number != JUDGE && FIRST.iter().position(|first| first.0 == number) == Some(at);
        let spent = pay(spent, if is_new { LEARNING[number] } else { 0 })?;
        let value = self.value(number).clone();
        let work = Some(value.work_of_move(depth)).filter(|&work| work <= MOST_WORK)?;
        let of_pair = value.game_length * (work + (below.simulations * WORK_PER_SIMULATION) as u64);
        let pairs = (STEP_WORK / of_pair.max(1)).clamp(STEP_PAIRS[0], STEP_PAIRS[1]).min(book.len() as u64);
        let (spent, player) =
            (pay(spent, pairs * of_pair)?, Player::new("reference", LinearAgent { value, depth }));
        let plan = Match::new(&self.rules, [&player, &below.player], 2 * pairs as usize)
            .openings(book)
            .stop_on(stop);
        let games = plan.play().ok().filter(|_| !stop.is_requested())?;
        let step = fit_ratings(2, &[Pairing::new([1, 0], PairStatistics::of(&games))], Zero::First)[1];
        // These ratings define the scale, and are the same for all who are rated on it. So they have no error.
        let (elo, error) = (below.elo + (STEP_SHARE * step.elo).round(), 0.0);
        Some((Reference { player, simulations: work as f64 / WORK_PER_SIMULATION, elo, error }, spent))
    }
}

impl Reference {
    /// The zero of every scale.
    pub fn zero() -> Self {
        Self { player: greedy(), simulations: 0.0, elo: 0.0, error: 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If this fails, ratings that users have stored no longer mean what they did, though their scale has the same name.
    #[test]
    fn a_scale_is_the_same_on_every_machine_and_in_every_release() {
        let summary = |table: &str| {
            let derived = Derived::of(&Rules::from_toml(table).unwrap());
            let scale = derived.clone().scale();
            let references = derived.references(&scale.book, f64::MAX, 5e6, &Stop::default());
            let elos: Vec<f64> = references.iter().map(|reference| reference.elo).collect();
            format!("{} {elos:?}", scale.name)
        };
        assert_eq!(
            ["houses = 4 \n seeds = 3", "preset = 'ayo' \n houses = 5"].map(summary),
            [
                "rules-6712c174 [0.0, 151.0, 237.0, 371.0, 451.0, 459.0, 518.0, 600.0, 655.0, 708.0]",
                "rules-c59ad3cd [0.0, 55.0, 101.0, 252.0, 339.0, 343.0, 423.0, 490.0, 555.0, 608.0]"
            ]
        );
    }

    #[test]
    fn what_was_rated_before_changes_nothing() {
        let (derived, stop) =
            (Derived::of(&Rules::from_toml("houses = 5 \n seeds = 2").unwrap()), &Stop::default());
        let book = &derived.clone().scale().book;
        let counts = || {
            [(50.0, 1e9), (300.0, 1e9), (9000.0, 1e5)]
                .map(|(elo, most)| derived.references(book, elo, most, stop).len())
        };
        let before = counts();
        assert!(
            before[0] == 1 && derived.references(book, 9000.0, 4e6, stop).len() > before[1].max(before[2])
        );
        assert_eq!(counts(), before);
    }
}
