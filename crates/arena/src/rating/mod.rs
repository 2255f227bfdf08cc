//! One Elo scale for many players, fitted to all their games at once (the Bradley–Terry model).
//!
//! An interval holds the ratings at which the likelihood, with all other players fitted anew, stays
//! near its maximum (the profile likelihood). It is therefore lopsided where the games are: a player who
//! won them all is surely strong, but may be much stronger still.

pub(crate) mod derived;
pub(crate) mod ladder;
pub(crate) mod references;
pub(crate) mod scale;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use crate::PairStatistics;

/// Standard errors on each side of a 95% interval.
pub(crate) const Z95: f64 = 1.96;
const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
/// The standard deviation of the prior on each rating. It is just enough to keep a clean sweep finite.
const PRIOR_ELO: f64 = 1200.0;

/// The share of the points that a player gets who leads by this many Elo.
pub(crate) fn expected_score(lead: f64) -> f64 {
    1.0 / (1.0 + (-lead / ELO_PER_LOGIT).exp())
}

/// The games between two players, who are given by their numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pairing {
    /// The first player and the second.
    pub players: [usize; 2],
    /// The first player's results.
    pub evidence: PairStatistics,
    /// The Elo by which the real opponent is known to be stronger than the second player. It is usually 0.
    pub handicap: f64,
}

impl Pairing {
    /// A pairing without a handicap.
    pub fn new(players: [usize; 2], evidence: PairStatistics) -> Self {
        Self { players, evidence, handicap: 0.0 }
    }
}

/// A player's place on a scale.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rating {
    /// Elo above the scale's zero.
    pub elo: f64,
    /// The lower end of its 95% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// Half the width of that interval.
    pub error: f64,
}

impl Rating {
    pub(crate) fn new(elo: f64, low: f64, high: f64) -> Self {
        Self { elo, low, high, error: (high - low) / 2.0 }
    }

    /// The rating on a scale on which its own zero stands at `zero`, give or take `error`.
    pub(crate) fn shifted(self, zero: f64, error: f64) -> Self {
        let elo = zero + self.elo;
        Self::new(elo, elo - error.hypot(self.elo - self.low), elo + error.hypot(self.high - self.elo))
    }
}

/// Where a scale has its zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zero {
    /// At player 0.
    First,
    /// At the mean of all players.
    Mean,
}

/// The most likely ratings of `players` players, on the current thread pool.
pub fn fit_ratings(players: usize, pairings: &[Pairing], zero: Zero) -> Vec<Rating> {
    let model = Model { pairings, weight: dispersion(pairings).recip() };
    let best = model.climb(DVector::zeros(players), None);
    let level = model.at(&best).0 - Z95 * Z95 / 2.0;
    let rating = |player: usize| {
        if zero == Zero::First && player == 0 {
            return Rating::new(0.0, 0.0, 0.0);
        }
        let in_zero = |other| if zero == Zero::Mean { 1.0 / players as f64 } else { f64::from(other == 0) };
        let contrast = DVector::from_fn(players, |other, _| f64::from(other == player) - in_zero(other));
        let elo = |strengths: &DVector<f64>| ELO_PER_LOGIT * contrast.dot(strengths);
        let end = |sign: f64| elo(&model.climb(best.clone(), Some((&(sign * &contrast), level))));
        Rating::new(elo(&best), end(-1.0), end(1.0))
    };
    (0..players).into_par_iter().map(rating).collect()
}

/// The variance of a pair's score, as a share of a single coin flip's. Two independent games give a half.
/// Draws, and openings that favour a seat, give less. With little evidence it tends to the cautious 1.
fn dispersion(pairings: &[Pairing]) -> f64 {
    const IMAGINED: f64 = 0.25;
    let (mut found, mut of_coins) = (IMAGINED, IMAGINED);
    for Pairing { evidence: PairStatistics { pairs, score, squares }, .. } in pairings {
        found += squares;
        of_coins += (pairs - 0.5).max(0.0) * score * (1.0 - score);
    }
    found / of_coins
}

/// The likelihood of the players' strengths, which are in logits.
struct Model<'a> {
    pairings: &'a [Pairing],
    /// The coin flips that one pair is worth.
    weight: f64,
}

impl Model<'_> {
    /// The logarithm of the likelihood times the prior, its gradient, and its negated Hessian.
    fn at(&self, strengths: &DVector<f64>) -> (f64, DVector<f64>, DMatrix<f64>) {
        let precision = (ELO_PER_LOGIT / PRIOR_ELO).powi(2);
        let mut height = -precision * strengths.norm_squared() / 2.0;
        let mut slope = -precision * strengths;
        let mut curvature = DMatrix::from_diagonal_element(strengths.len(), strengths.len(), precision);
        for &Pairing { players: [first, second], evidence, handicap } in self.pairings {
            let flips = self.weight * evidence.pairs;
            let lead = strengths[first] - strengths[second] - handicap / ELO_PER_LOGIT;
            let odds_against = (-lead).exp();
            let expected = 1.0 / (1.0 + odds_against);
            height -= flips * (odds_against.ln_1p() + (1.0 - evidence.score) * lead);
            let information = flips * expected * (1.0 - expected);
            for (own, other, sign) in [(first, second, 1.0), (second, first, -1.0)] {
                slope[own] += sign * flips * (evidence.score - expected);
                curvature[(own, own)] += information;
                curvature[(own, other)] -= information;
            }
        }
        (height, slope, curvature)
    }

    /// Newton's method. It goes to the maximum, or with an `edge`, as far in that direction as the
    /// logarithm stays at that level (after Venzon and Moolgavkar, 1988).
    fn climb(&self, mut strengths: DVector<f64>, edge: Option<(&DVector<f64>, f64)>) -> DVector<f64> {
        for _ in 0..200 {
            let (height, slope, curvature) = self.at(&strengths);
            let curvature = curvature.cholesky().expect("the prior makes it positive");
            let mut step = curvature.solve(&slope);
            if let Some((direction, level)) = edge {
                let outwards = curvature.solve(direction);
                let room = (height + slope.dot(&step) / 2.0 - level).max(0.0);
                step += (2.0 * room / direction.dot(&outwards)).sqrt() * outwards;
            }
            // A cap on each step keeps it from overshooting.
            let largest = step.amax();
            strengths += step / (2.0 * largest).max(1.0);
            if largest < 1e-5 {
                break;
            }
        }
        strengths
    }
}

#[cfg(test)]
mod tests {
    use kboo_util::random::derive;
    use rand::RngExt;

    use super::*;
    use crate::matches::pairs::simulated;

    /// The share of intervals that hold the truth, in round robins of 20 games a pair.
    fn coverage(players: usize, draws: f64, spread: impl Fn(f64) -> f64 + Sync) -> f64 {
        let tournaments = 4000 / players;
        let covered = |number: usize| {
            let mut rng = derive(0, "test", &[players as u64, number as u64]);
            let spread = spread(rng.random());
            let elos: Vec<f64> =
                (0..players).map(|at| spread * (at as f64 / (players - 1) as f64 - 0.5)).collect();
            let mut pairings = Vec::new();
            for (first, second) in
                (0..players).flat_map(|first| (0..first).map(move |second| (first, second)))
            {
                let scores = [(); 10].map(|()| simulated::pair(elos[first] - elos[second], draws, &mut rng));
                pairings.push(Pairing::new([first, second], PairStatistics::of_scores(&scores)));
            }
            let ratings = fit_ratings(players, &pairings, Zero::Mean);
            ratings.iter().zip(&elos).filter(|(rating, elo)| (rating.low..=rating.high).contains(elo)).count()
        };
        (0..tournaments).into_par_iter().map(covered).sum::<usize>() as f64 / (tournaments * players) as f64
    }

    #[test]
    fn a_tournaments_intervals_hold_the_truth_nineteen_times_in_twenty() {
        for (players, draws) in
            [2, 3, 5, 10, 20].into_iter().flat_map(|players| [(players, 0.0), (players, 0.3)])
        {
            // A few players who are far apart nearly always sweep each other. Then no interval can miss
            // just one time in twenty, so for them the upper bound is held only over a mix of spreads.
            let mixed = coverage(players, draws, |luck| 2000.0 * luck * luck);
            let fixed = [0.0, 400.0, 1000.0, 2000.0].map(|spread| coverage(players, draws, |_| spread));
            println!(
                "{players} players, draws {draws}: {mixed:.3} over all spreads; {fixed:.3?} at 0, 400, 1000, 2000"
            );
            assert!((0.92..=0.98).contains(&mixed));
            assert!(fixed.iter().all(|&share| share >= 0.92 && (share <= 0.98 || players < 10)));
        }
    }

    #[test]
    fn a_ladder_adds_up_and_its_errors_grow() {
        let link = PairStatistics { pairs: 10_000.0, score: 0.7597, squares: 10_000.0 * 0.7597 * 0.2403 };
        let pairings: Vec<_> = (0..20).map(|at| Pairing::new([at + 1, at], link)).collect();
        let ratings = fit_ratings(21, &pairings, Zero::First);
        assert!((ratings[20].elo - 4000.0).abs() < 4.0, "a score of 0.7597 is 200 Elo: {ratings:?}");
        let one_link = Z95 * ELO_PER_LOGIT / link.squares.sqrt();
        assert!((ratings[16].error / one_link - 4.0).abs() < 0.01);
    }

    #[test]
    fn a_clean_sweep_is_finite_and_open_upwards() {
        let sweep = Pairing::new([1, 0], PairStatistics::of_scores(&[1.0; 50]));
        let Rating { elo, low, high, .. } = fit_ratings(2, &[sweep], Zero::First)[1];
        assert!(
            (500.0..600.0).contains(&low) && (1000.0..1300.0).contains(&elo) && high > 3000.0,
            "{low} {elo} {high}"
        );
    }
}
