//! The sequential probability ratio test (SPRT), which ends a match as soon as its games decide a question.

use std::collections::BTreeMap;

use kboo_util::{Error, Result};

use crate::matches::pairs::Tally;
use crate::rating::expected_score;
use crate::{MatchGame, PairStatistics};

/// The chance of each of the two wrong answers.
const ERROR_RATE: f64 = 0.05;

/// A test between two claims: that the first player leads by at most `elo0`, and by at least `elo1`.
///
/// Where either is true, the other is accepted about one time in twenty. Between them, both answers can come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprt {
    elos: [f64; 2],
}

/// How a sequential test stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SprtVerdict {
    /// More games are needed.
    Undecided,
    /// The lead is taken to be `elo0` or less.
    Lower,
    /// The lead is taken to be `elo1` or more.
    Higher,
}

impl Sprt {
    /// A test between these two leads, in Elo.
    ///
    /// # Errors
    /// [`Error::Input`] unless `elo0` is below `elo1`, and both are from -1,000 to 1,000.
    pub fn new(elo0: f64, elo1: f64) -> Result<Self> {
        if -1000.0 <= elo0 && elo0 < elo1 && elo1 <= 1000.0 {
            return Ok(Self { elos: [elo0, elo1] });
        }
        Err(Error::Input(format!(
            "a sequential test needs two rising Elo differences from -1000 to 1000, not {elo0} and {elo1}"
        )))
    }

    /// `elo0` and `elo1`.
    pub fn elos(&self) -> [f64; 2] {
        self.elos
    }

    /// The log-likelihood ratio at which the test ends: above it for `elo1`, and below its negative for `elo0`.
    pub fn bound(&self) -> f64 {
        ((1.0 - ERROR_RATE) / ERROR_RATE).ln()
    }

    /// The log-likelihood ratio of a match's games.
    pub fn llr(&self, games: &[MatchGame]) -> f64 {
        self.llr_of(PairStatistics::of(games))
    }

    /// What a match's games decide.
    pub fn verdict(&self, games: &[MatchGame]) -> SprtVerdict {
        self.verdict_of(PairStatistics::of(games))
    }

    /// A pair's score is taken as normal, with the variance that fits each claim best. Two imagined coin
    /// flips keep a few equal results from looking certain.
    fn llr_of(&self, PairStatistics { pairs, score, squares }: PairStatistics) -> f64 {
        let [low, high] = self.elos.map(expected_score);
        let squares_about = |claim: f64| 0.5 + squares + pairs * (score - claim).powi(2);
        pairs / 2.0 * (squares_about(low) / squares_about(high)).ln()
    }

    fn verdict_of(&self, evidence: PairStatistics) -> SprtVerdict {
        match self.llr_of(evidence) {
            llr if llr >= self.bound() => SprtVerdict::Higher,
            llr if llr <= -self.bound() => SprtVerdict::Lower,
            _ => SprtVerdict::Undecided,
        }
    }
}

/// Follows a sequential test. It takes the pairs in the order of their numbers, and not as they end, so that
/// short games do not come first and any number of threads gives the same verdict.
pub(crate) struct Referee {
    sprt: Sprt,
    tally: Tally,
    /// The games that have been counted, and those that wait for earlier ones.
    counted: usize,
    waiting: BTreeMap<usize, MatchGame>,
    /// The games that it took to decide the test.
    pub decided_after: Option<usize>,
}

impl Referee {
    pub fn new(sprt: Sprt) -> Self {
        Self { sprt, tally: Tally::default(), counted: 0, waiting: BTreeMap::new(), decided_after: None }
    }

    /// Takes the game of this number, and says whether the test is still undecided.
    pub fn is_open_after(&mut self, number: usize, game: &MatchGame) -> bool {
        self.waiting.insert(number, game.clone());
        while self.decided_after.is_none() && self.waiting.range(..self.counted + 2).count() == 2 {
            let later = self.waiting.split_off(&(self.counted + 2));
            self.tally.add(&std::mem::replace(&mut self.waiting, later).into_values().collect::<Vec<_>>());
            self.counted += 2;
            if self.sprt.verdict_of(self.tally.evidence()) != SprtVerdict::Undecided {
                self.decided_after = Some(self.counted);
            }
        }
        self.decided_after.is_none()
    }
}

#[cfg(test)]
mod tests {
    use kboo_util::random::derive;

    use super::*;
    use crate::matches::pairs::simulated;

    #[test]
    fn each_wrong_answer_comes_about_one_time_in_twenty() {
        let mut rng = derive(0, "test", &[]);
        for (elo0, elo1, draws) in [(0.0, 20.0, 0.0), (-30.0, 30.0, 0.4), (100.0, 150.0, 0.1)] {
            let sprt = Sprt::new(elo0, elo1).unwrap();
            for (truth, wrong) in [(elo0, SprtVerdict::Higher), (elo1, SprtVerdict::Lower)] {
                let errs = |_: &usize| {
                    let mut evidence = PairStatistics::default();
                    while sprt.verdict_of(evidence) == SprtVerdict::Undecided {
                        evidence = evidence
                            .and(PairStatistics::of_scores(&[simulated::pair(truth, draws, &mut rng)]));
                    }
                    sprt.verdict_of(evidence) == wrong
                };
                let errors = (0..2000).filter(errs).count();
                println!("{errors} wrong answers of 2000 at {truth}");
                assert!((30..125).contains(&errors), "{errors} of 2000 at {truth}");
            }
        }
    }
}
