//! The Elo curve: each rated network plays the run's own earlier ones, so it has no ceiling.
//!
//! All games are fitted jointly, with `greedy` at 0. A network becomes a rung only once it is clearly
//! above the last, so few links, and thus little noise, lie between it and the anchor.

use std::sync::atomic::{AtomicBool, Ordering};

use kboo_engine::Result;
use kboo_engine::arena::{Match, MatchGame, Pairing, Player, Rating, Zero, fit_ratings, random_openings};
use kboo_engine::net::{Network, Weights};
use kboo_engine::random::derive_seed;
use serde::{Deserialize, Serialize};

use crate::Config;

/// The newest rungs, which a rated network plays.
const RUNGS: usize = 3;
/// The lead over the top rung that makes a new one.
const RUNG_ELO: f64 = 70.0;
/// The time between ratings grows by this share of the iterations done, as the curve flattens.
const SPACING: u64 = 12;
/// With fewer pairs of games against each rung, a rating waits. The last one of a run does not.
const LEAST_PAIRS: usize = 2;
const MOST_PAIRS: usize = 1000;

/// What the ladder remembers, apart from its rungs' weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Results {
    /// Player 0 is `greedy`; the others are the rated networks, in order.
    pairings: Vec<Pairing>,
    rated: usize,
    /// The players whose weights are kept, oldest first.
    pub rungs: Vec<usize>,
    /// The simulations that self-play has earned and rating has not spent.
    credit: f64,
    next_iteration: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ladder {
    pub results: Results,
    /// The weights of [`Results::rungs`].
    pub rungs: Vec<Weights>,
}

/// An iteration that may be rated.
pub(crate) struct Candidate<'a> {
    pub weights: &'a Weights,
    pub iteration: u64,
    pub is_last: bool,
    /// Its self-play's simulations, and the mean moves of those games.
    pub simulations: u64,
    pub game_length: f64,
}

impl Ladder {
    /// Rates the candidate if that is due and paid for. If `stop` gets set, the ladder must be dropped.
    pub fn rate(
        &mut self,
        config: &Config,
        candidate: &Candidate,
        stop: &AtomicBool,
    ) -> Result<Option<Rating>> {
        let (settings, results) = (&config.rating, &mut self.results);
        results.credit += settings.share * candidate.simulations as f64;
        let opponents = (self.rungs.len() + 1).min(RUNGS);
        let round_cost = 2.0 * opponents as f64 * candidate.game_length * settings.simulations as f64;
        let pairs = (results.credit / round_cost) as usize;
        let is_due = candidate.iteration >= results.next_iteration && pairs >= LEAST_PAIRS;
        if settings.share == 0.0 || !(is_due || candidate.is_last) {
            return Ok(None);
        }
        let pairs = pairs.clamp(1, MOST_PAIRS);
        results.credit = (results.credit - pairs as f64 * round_cost).min(round_cost);
        results.next_iteration = candidate.iteration + 1 + candidate.iteration / SPACING;
        results.rated += 1;

        let seat = |weights| Player::with_network("rung", Network::new(weights), settings.simulations);
        let anchor = (self.rungs.len() < RUNGS).then(|| Player::parse("greedy")).transpose()?;
        let rungs = results.rungs.iter().copied().zip(self.rungs.iter().map(seat));
        let (rules, player) = (&config.rules, seat(candidate.weights));
        for (number, opponent) in anchor.map(|anchor| (0, anchor)).into_iter().chain(rungs) {
            let seed = derive_seed(config.run.seed, "rating", &[candidate.iteration, number as u64]);
            let openings = &random_openings(rules, pairs, seed);
            let games = Match { rules, players: [&player, &opponent], openings, games: 2 * pairs, seed }
                .play(|_| !stop.load(Ordering::Relaxed))?;
            let points = games.iter().map(MatchGame::points).sum();
            results.pairings.push(Pairing {
                players: [results.rated, number],
                points,
                games: games.len() as f64,
            });
        }

        let ratings = fit_ratings(results.rated + 1, &results.pairings, Zero::First);
        let rating = ratings[results.rated];
        if results.rungs.last().is_none_or(|&top| rating.elo >= ratings[top].elo + RUNG_ELO) {
            results.rungs.push(results.rated);
            self.rungs.push(candidate.weights.clone());
            if self.rungs.len() > RUNGS {
                results.rungs.remove(0);
                self.rungs.remove(0);
            }
        }
        Ok(Some(rating))
    }
}
