//! A match's games as a score, an Elo difference and its interval.

use std::collections::HashSet;

use serde::Serialize;

use crate::rating::Z95;
use crate::{MatchEnding, MatchGame, PairStatistics};

/// The result of a match, for the first player.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Games played.
    pub games: usize,
    /// Games won.
    pub wins: usize,
    /// Games drawn.
    pub draws: usize,
    /// Games lost.
    pub losses: usize,
    /// The share of the points, a draw counting a half.
    pub score: f64,
    /// The lower end of the score's 95% interval.
    pub score_low: f64,
    /// Its upper end.
    pub score_high: f64,
    /// The score as an Elo difference. A clean sweep counts as a quarter of a point short.
    pub elo: f64,
    /// The lower end of its 95% interval.
    pub elo_low: f64,
    /// Its upper end, which after a clean sweep says only that the match could show no more.
    pub elo_high: f64,
    /// The games that differ in their start, their moves or who sat where.
    pub distinct_games: usize,
    /// The games that an agent forfeited, on either side.
    pub forfeits: usize,
    /// The pairs of games in which the same seat won both, so that each player won one.
    pub seat_decided_pairs: usize,
}

impl Summary {
    /// Sums up games in the order that [`Match::play`](crate::Match::play) gives them. Gives `None` if there are none.
    pub fn of(games: &[MatchGame]) -> Option<Self> {
        games.first()?;
        let count = |points: f64| games.iter().filter(|game| game.points() == points).count();
        let evidence = PairStatistics::of(games);
        let score = evidence.score;
        let (score_low, score_high) = score_interval(evidence);
        let is_seat_decided = |[one, other]: &&[MatchGame; 2]| {
            one.first_seat != other.first_seat && (one.points() - other.points()).abs() == 1.0
        };

        let margin = 0.25 / games.len() as f64;
        let elo = |score: f64| {
            let finite =
                if score.min(1.0 - score) < 1e-9 { score.clamp(margin, 1.0 - margin) } else { score };
            400.0 * (finite / (1.0 - finite)).log10()
        };
        Some(Self {
            games: games.len(),
            wins: count(1.0),
            draws: count(0.5),
            losses: count(0.0),
            score,
            score_low,
            score_high,
            elo: elo(score),
            elo_low: elo(score_low).min(elo(score)),
            elo_high: elo(score_high).max(elo(score)),
            distinct_games: games.iter().map(MatchGame::identity).collect::<HashSet<_>>().len(),
            forfeits: games.iter().filter(|game| matches!(game.ending, MatchEnding::Forfeit(..))).count(),
            seat_decided_pairs: games.as_chunks().0.iter().filter(is_seat_decided).count(),
        })
    }

    /// Whether the seat decided so many pairs that the match says little about the players.
    ///
    /// Some pairs are split by luck alone: between equal players who never draw, half of them. So this
    /// holds only if the seat decided at least a fifth of the pairs, and clearly more than luck explains.
    pub fn is_decided_by_seats(&self) -> bool {
        let pairs = (self.games / 2) as f64;
        let [wins, losses] = [self.wins, self.losses].map(|count| count as f64 / self.games as f64);
        let (share, by_luck) = (self.seat_decided_pairs as f64 / pairs, 2.0 * wins * losses);
        // For a given number of wins and losses, luck's share has a standard error of about itself over √pairs.
        share >= 0.2 && share >= by_luck * (1.0 + 1.5 / pairs.sqrt())
    }
}

/// The mean of independent samples from 0 to 1, then the ends of its 95% interval; `None` of none.
pub fn mean_and_interval(samples: &[f64]) -> Option<[f64; 3]> {
    let evidence = PairStatistics::of_scores(samples);
    (!samples.is_empty()).then(|| score_interval(evidence)).map(|(low, high)| [evidence.score, low, high])
}

/// The 95% interval of a score. It is Wilson's, for as many coin flips as would be as precise as these pairs.
pub fn score_interval(PairStatistics { pairs, score, squares }: PairStatistics) -> (f64, f64) {
    let coin = score * (1.0 - score);
    // Two imagined pairs as uneven as coin flips keep a few equal results from looking certain.
    let variance = (squares + 2.0 * coin) / (pairs + 1.0);
    let flips = pairs * if coin > 0.0 { coin / variance } else { 1.0 };
    let z = Z95 * Z95 / flips;
    let (middle, half) = (score + z / 2.0, (z * coin + z * z / 4.0).sqrt());
    (((middle - half) / (1.0 + z)).clamp(0.0, score), ((middle + half) / (1.0 + z)).clamp(score, 1.0))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use kboo_util::random::derive;

    #[test]
    fn the_interval_holds_the_true_score_nineteen_times_in_twenty() {
        let mut rng = derive(0, "test", &[]);
        for (truth, pairs) in [(0.5, 10), (0.7, 50), (0.95, 200)] {
            let covers = |_: &usize| {
                let mut point = || f64::from(u8::from(rng.random_bool(truth)));
                let pairs: Vec<f64> = (0..pairs).map(|_| (point() + point()) / 2.0).collect();
                let (low, high) = score_interval(PairStatistics::of_scores(&pairs));
                (low..=high).contains(&truth)
            };
            let covered = (0..2000).filter(covers).count();
            assert!((1860..1995).contains(&covered), "{covered} of 2000 at {truth}");
        }
    }
}
