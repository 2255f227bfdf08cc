//! What the games between two players are worth as evidence.
//!
//! The two games of an opening depend on each other, so the unit is the pair. A pair that repeats
//! another move for move counts towards the score, but makes it no more certain.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};

use crate::MatchGame;

/// The results of some pairs of games, for the first player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PairStatistics {
    /// How many distinct pairs there are.
    pub pairs: f64,
    /// The share of the points.
    pub score: f64,
    /// The sum, over the distinct pairs, of the squared distance between a pair's score and `score`.
    pub squares: f64,
}

impl PairStatistics {
    /// The evidence of games in the order that [`Match::play`](crate::Match::play) gives them.
    pub fn of(games: &[MatchGame]) -> Self {
        let mut tally = Tally::default();
        games.chunks(2).for_each(|pair| tally.add(pair));
        tally.evidence()
    }

    /// The evidence of independent scores from 0 to 1.
    pub fn of_scores(scores: &[f64]) -> Self {
        let single = |&score: &f64| Self { pairs: 1.0, score, squares: 0.0 };
        scores.iter().map(single).fold(Self::default(), Self::and)
    }

    /// This together with the evidence of other pairs.
    pub fn and(self, other: Self) -> Self {
        let pairs = self.pairs + other.pairs;
        if self.pairs == 0.0 {
            return other;
        }
        let gap = other.score - self.score;
        Self {
            pairs,
            score: self.score + gap * other.pairs / pairs,
            squares: self.squares + other.squares + gap * gap * self.pairs * other.pairs / pairs,
        }
    }
}

/// Gathers [`PairStatistics`] a pair at a time.
#[derive(Default)]
pub(crate) struct Tally {
    seen: HashSet<u64>,
    distinct: PairStatistics,
    games: usize,
    points: f64,
}

impl Tally {
    pub fn add(&mut self, pair: &[MatchGame]) {
        let points: f64 = pair.iter().map(MatchGame::points).sum();
        self.games += pair.len();
        self.points += points;
        let identity: Vec<_> = pair.iter().map(MatchGame::identity).collect();
        let hash = |games: &[_]| BuildHasherDefault::<DefaultHasher>::default().hash_one(games);
        if self.seen.insert(hash(&identity)) {
            // An odd match ends with a lone game, which is no news either if it began an earlier pair.
            self.seen.insert(hash(&identity[..1]));
            self.distinct = self.distinct.and(PairStatistics::of_scores(&[points / pair.len() as f64]));
        }
    }

    pub fn evidence(&self) -> PairStatistics {
        let PairStatistics { pairs, score: of_distinct, squares } = self.distinct;
        let score = self.points / self.games.max(1) as f64;
        PairStatistics { pairs, score, squares: squares + pairs * (score - of_distinct).powi(2) }
    }
}

/// Scores of pairs between players of known strength, for the tests of intervals.
#[cfg(test)]
pub(crate) mod simulated {
    use rand::{Rng, RngExt};

    use crate::rating::expected_score;

    /// A pair's score for a player who leads by this many Elo. Up to the share `draws` of the games are drawn.
    pub fn pair(lead: f64, draws: f64, rng: &mut impl Rng) -> f64 {
        let expected = expected_score(lead);
        let drawn = 2.0 * draws * expected.min(1.0 - expected);
        let mut game = || match rng.random::<f64>() {
            luck if luck < drawn => 0.5,
            luck => f64::from(luck < expected + drawn / 2.0),
        };
        (game() + game()) / 2.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evidence_adds_up_as_if_it_had_been_gathered_at_once() {
        let joined =
            PairStatistics::of_scores(&[1.0, 0.5]).and(PairStatistics::of_scores(&[0.0, 0.25, 0.75]));
        assert_eq!(joined.pairs, 5.0);
        assert!((joined.score - 0.5).abs() < 1e-12 && (joined.squares - 0.625).abs() < 1e-12, "{joined:?}");
        assert_eq!(joined.and(PairStatistics::default()), joined);
    }
}
