//! The scale of rules that have no reference networks. It follows from the rules alone.
//!
//! Above `greedy` stand the stages of a [linear value](crate::players::linear), and then ever deeper searches over
//! it. Each plays a fixed set of games against the one below, so its rating is the same wherever it is worked out.
//! That is done when a player first comes near it.

use std::sync::{Arc, Mutex, PoisonError};

use kboo_rules::Rules;
use kboo_util::Stop;
use kboo_util::random::derive_seed;

use crate::matches::balance::most_even;
use crate::matches::openings::distinct_openings;
use crate::players::linear::{Learned, LinearAgent};
use crate::rating::scale::{Reference, greedy};
use crate::{Match, Opening, PairStatistics, Pairing, Player, Scale, Zero, fit_ratings};

const BOOK_SIZE: usize = 1000;
/// The work of judging each opening for the book.
const BOOK_WORK: u64 = 150;
/// A step between two references gets the pairs of games that this work pays for, within these bounds.
const STEP_WORK: u64 = 6_000_000;
const STEP_PAIRS: [u64; 2] = [24, 500];
/// No reference searches deeper than this, or works more for a move.
const DEEPEST: u8 = 16;
const MOST_WORK: u64 = 100_000;
/// A network's simulation takes as long as so much work.
const WORK_PER_SIMULATION: f64 = 6.0;
/// A player gets a further reference once it stands this far above the strongest.
const REACH: f64 = 100.0;

#[derive(Debug)]
pub(crate) struct Derived {
    rules: Rules,
    pub learned: Learned,
    book: Arc<[Opening]>,
    /// The references above `greedy` that have been rated, each with the simulations that this and all below it took.
    rated: Mutex<Vec<(Reference, f64)>>,
}

impl Derived {
    /// That of these rules. The last one is kept, for the runs of a sweep and for a program that rates many players.
    pub fn of(rules: &Rules) -> Arc<Self> {
        static LAST: Mutex<Option<Arc<Derived>>> = Mutex::new(None);
        let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = last().clone().filter(|kept| kept.rules == *rules);
        kept.unwrap_or_else(|| {
            let learned = Learned::new(rules);
            let (judge, candidates) = (learned.judge(BOOK_WORK), distinct_openings(rules, 0));
            let book = most_even(rules, &judge, candidates, BOOK_SIZE, BOOK_WORK).into();
            last()
                .insert(Self { rules: rules.clone(), learned, book, rated: Mutex::default() }.into())
                .clone()
        })
    }

    /// The scale, with only `greedy` among its references so far.
    pub fn scale(self: Arc<Self>) -> Scale {
        // Should the value ever be learned otherwise, the scale has another name.
        let weights = self
            .learned
            .agent(1)
            .value
            .weights
            .iter()
            .map(|weight| weight.to_bits().into())
            .collect::<Vec<_>>();
        let (usual, mut own) = (Rules::default().table(), self.rules.table());
        own.retain(|key, value| key != "preset" && usual.get(key) != Some(value));
        Scale {
            name: format!("rules-{:08x}", derive_seed(0, &own.to_string(), &weights) as u32),
            rules: self.rules.clone(),
            references: vec![Reference::zero()],
            book: self.book.clone(),
            derived: Some(self),
        }
    }

    /// The references up to one near `elo`, as far as so many `simulations` would pay for rating them all.
    pub fn references(&self, elo: f64, simulations: f64, stop: &Stop) -> Vec<Reference> {
        let shared = || self.rated.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut references, mut spent) = (vec![Reference::zero()], 0.0);
        while let Some(top) = references.last().filter(|top| top.elo + REACH < elo) {
            let at = references.len() - 1;
            let known = shared().get(at).cloned();
            let next = known.or_else(|| self.rate(at, top, spent, simulations, stop));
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

    /// Rates the reference of this number against the one `below`, unless there is none, it costs too much, or its
    /// games do not end.
    fn rate(
        &self,
        at: usize,
        below: &Reference,
        spent: f64,
        most: f64,
        stop: &Stop,
    ) -> Option<(Reference, f64)> {
        let stages = &self.learned.stages;
        let depth = (at + 2).saturating_sub(stages.len()).max(1) as u8;
        let agent = LinearAgent { value: stages[at.min(stages.len() - 1)].clone(), depth };
        let work =
            (depth <= DEEPEST).then(|| self.learned.work_of_move(depth)).filter(|&work| work <= MOST_WORK)?;
        let of_pair =
            self.learned.game_length.max(1) * (work + (below.simulations * WORK_PER_SIMULATION) as u64);
        let pairs =
            (STEP_WORK / of_pair.max(1)).clamp(STEP_PAIRS[0], STEP_PAIRS[1]).min(self.book.len() as u64);
        let spent =
            Some(spent + (pairs * of_pair) as f64 / WORK_PER_SIMULATION).filter(|&spent| spent <= most)?;
        let player = Player::new("reference", agent);
        let plan = Match::new(&self.rules, [&player, &below.player], 2 * pairs as usize);
        let games = plan.openings(&self.book).stop_on(stop).play().ok().filter(|_| !stop.is_requested())?;
        let step = fit_ratings(2, &[Pairing::new([1, 0], PairStatistics::of(&games))], Zero::First)[1];
        let (elo, error) = (below.elo + step.elo.round(), step.error.round());
        Some((Reference { player, simulations: work as f64 / WORK_PER_SIMULATION, elo, error }, spent))
    }
}

impl Learned {
    /// The deepest search whose work for a move is at most this.
    pub fn judge(&self, work: u64) -> LinearAgent {
        self.agent((2..=DEEPEST).take_while(|&depth| self.work_of_move(depth) <= work).last().unwrap_or(1))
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
            let references = derived.references(f64::MAX, 1e6, &Stop::default());
            let elos: Vec<f64> = references.iter().map(|reference| reference.elo).collect();
            format!("{} {elos:?}", derived.scale().name)
        };
        assert_eq!(summary("houses = 4 \n seeds = 3"), "");
        assert_eq!(summary("preset = 'ayo' \n houses = 5"), "");
    }

    #[test]
    fn what_was_rated_before_changes_nothing() {
        let (derived, stop) =
            (Derived::of(&Rules::from_toml("houses = 5 \n seeds = 2").unwrap()), &Stop::default());
        let counts = || {
            [(50.0, 1e9), (300.0, 1e9), (9000.0, 1e5)]
                .map(|(elo, most)| derived.references(elo, most, stop).len())
        };
        let before = counts();
        assert!(before[0] == 1 && derived.references(9000.0, 2e6, stop).len() > before[1].max(before[2]));
        assert_eq!(counts(), before);
    }
}
