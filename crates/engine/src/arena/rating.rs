//! One Elo scale for many players, fitted to all their games at once (Bradley–Terry).

use serde::{Deserialize, Serialize};

use super::tally::Z95;

const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
/// Each pairing is given half a drawn game more, which keeps a clean sweep finite.
const IMAGINED_GAMES: f64 = 0.5;

/// The games between two players, who are given by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    /// The first player and the second.
    pub players: [usize; 2],
    /// The first player's points.
    pub points: f64,
    /// The games played.
    pub games: f64,
}

/// A player's place on the scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    /// Elo above the scale's zero.
    pub elo: f64,
    /// Half the width of its 95% interval.
    pub error: f64,
}

/// Where a scale has its zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zero {
    /// At player 0.
    First,
    /// At the mean of all players.
    Mean,
}

/// The most likely ratings of `players` players, whom the pairings must connect.
pub fn fit_ratings(players: usize, pairings: &[Pairing], zero: Zero) -> Vec<Rating> {
    let mut strengths = vec![0f64; players];
    let mut curvature = Cholesky(Vec::new());
    // Newton's method on a concave likelihood; a cap on each step keeps it from overshooting.
    for _ in 0..200 {
        let (mut slope, mut matrix) = (vec![0.0; players], vec![vec![0.0; players]; players]);
        for &Pairing { players: [a, b], points, games } in pairings {
            let (points, games) = (points + IMAGINED_GAMES / 2.0, games + IMAGINED_GAMES);
            let expected = 1.0 / (1.0 + (strengths[b] - strengths[a]).exp());
            let (surprise, weight) = (points - games * expected, games * expected * (1.0 - expected));
            for (own, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
                slope[own] += sign * surprise;
                matrix[own][own] += weight;
                matrix[own][other] -= weight;
            }
        }
        // Only differences matter, so a stiff spring holds player 0 at zero.
        matrix[0][0] += 1e12;
        curvature = Cholesky::new(matrix);
        let step = curvature.solve(slope);
        let largest = step.iter().fold(0f64, |largest, step| largest.max(step.abs()));
        strengths.iter_mut().zip(step).for_each(|(strength, step)| *strength += step / largest.max(1.0));
        if largest < 1e-6 {
            break;
        }
    }
    let rating = |player: usize| {
        let in_zero = |other| if zero == Zero::Mean { 1.0 / players as f64 } else { f64::from(other == 0) };
        let contrast: Vec<f64> =
            (0..players).map(|other| f64::from(other == player) - in_zero(other)).collect();
        let error = Z95 * dot(&contrast, &curvature.solve(contrast.clone())).sqrt();
        Rating { elo: ELO_PER_LOGIT * dot(&contrast, &strengths), error: ELO_PER_LOGIT * error }
    };
    (0..players).map(rating).collect()
}

/// The lower triangle `L` of a positive definite matrix `L·Lᵀ`.
struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    fn new(mut rows: Vec<Vec<f64>>) -> Self {
        for row in 0..rows.len() {
            for column in 0..=row {
                let rest = rows[row][column] - dot(&rows[row][..column], &rows[column][..column]);
                rows[row][column] =
                    if column == row { rest.max(1e-12).sqrt() } else { rest / rows[column][column] };
            }
        }
        Self(rows)
    }

    fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for (at, row) in self.0.iter().enumerate() {
            vector[at] = (vector[at] - dot(&row[..at], &vector[..at])) / row[at];
        }
        for (at, row) in self.0.iter().enumerate().rev() {
            vector[at] /= row[at];
            let solved = vector[at];
            vector[..at].iter_mut().zip(row).for_each(|(entry, factor)| *entry -= factor * solved);
        }
        vector
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ladder_adds_up_and_its_errors_grow() {
        let rung = |at: usize| Pairing { players: [at + 1, at], points: 7597.0, games: 10_000.0 };
        let ratings = fit_ratings(21, &(0..20).map(rung).collect::<Vec<_>>(), Zero::First);
        assert!((ratings[20].elo - 4000.0).abs() < 2.0, "a score of 0.7597 is 200 Elo: {ratings:?}");
        let one_rung = Z95 * ELO_PER_LOGIT / (10_000.0f64 * 0.7597 * 0.2403).sqrt();
        assert!((ratings[16].error / one_rung - 4.0).abs() < 0.01);
    }

    #[test]
    fn a_clean_sweep_is_finite() {
        let ratings =
            fit_ratings(2, &[Pairing { players: [0, 1], points: 100.0, games: 100.0 }], Zero::First);
        assert!((-1100.0..-900.0).contains(&ratings[1].elo));
    }
}
