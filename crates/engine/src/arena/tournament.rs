//! A round robin, and one Elo scale for all its players.

use kboo_rules::{Game, Rules};

use super::{Agent, Match, MatchGame, Opening, Pairing, Player, Rating, Zero, fit_ratings};
use crate::Result;
use crate::random::derive_seed;

/// The plan of a tournament, in which every two players play a [`Match`].
#[derive(Clone, Copy, Debug)]
pub struct Tournament<'a> {
    /// The game played.
    pub rules: &'a Rules,
    /// Two or more.
    pub players: &'a [Player],
    /// The openings of every match.
    pub openings: &'a [Opening],
    /// The games of each match.
    pub games: usize,
    /// Without limits of time, the same seed gives the same games.
    pub seed: u64,
}

/// How a player did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// Its Elo above the mean of all players.
    pub rating: Rating,
    /// Its share of the points in its games.
    pub score: f64,
}

impl Tournament<'_> {
    /// The games of all matches.
    pub fn total_games(&self) -> usize {
        self.games * self.players.len() * (self.players.len() - 1) / 2
    }

    /// Plays on the current thread pool, and gives the standings in the order of the players.
    /// `seen` gets each game as it ends.
    pub fn play(&self, seen: impl Fn(&MatchGame) + Sync) -> Result<Vec<Standing>> {
        let Self { rules, players, openings, games, seed } = *self;
        // A player that cannot be seated is refused before any game is played.
        players.iter().try_for_each(|player| Agent::new(player, &Game::new(rules), seed).map(drop))?;
        let (mut pairings, mut totals) = (Vec::new(), vec![0.0; players.len()]);
        for (first, second) in
            (0..players.len()).flat_map(|second| (0..second).map(move |first| (first, second)))
        {
            let seed = derive_seed(seed, "tournament", &[first as u64, second as u64]);
            let plan = Match { rules, players: [&players[first], &players[second]], openings, games, seed };
            let played = plan.play(|game| {
                seen(game);
                true
            })?;
            let points: f64 = played.iter().map(MatchGame::points).sum();
            totals[first] += points;
            totals[second] += games as f64 - points;
            pairings.push(Pairing { players: [first, second], points, games: games as f64 });
        }
        let each = (games * (players.len() - 1)) as f64;
        let ratings = fit_ratings(players.len(), &pairings, Zero::Mean);
        Ok(ratings
            .into_iter()
            .zip(totals)
            .map(|(rating, points)| Standing { rating, score: points / each })
            .collect())
    }
}
