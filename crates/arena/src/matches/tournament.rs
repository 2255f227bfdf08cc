//! A round robin, and one Elo scale for all its players.

use kboo_rules::{Game, Rules};
use kboo_util::random::derive_seed;
use kboo_util::{Error, Result, Stop};

use crate::{
    GameStart, Match, MatchEnding, MatchGame, Opening, PairStatistics, Pairing, Player, Rating, Summary,
    Zero, balanced_openings, fit_ratings,
};

/// The plan of a tournament, in which every two players play a [`Match`] from the same openings.
#[derive(Clone, Copy, Debug)]
pub struct Tournament<'a> {
    rules: &'a Rules,
    players: &'a [Player],
    games: usize,
    openings: Option<&'a [Opening]>,
    seed: u64,
    stop: Option<&'a Stop>,
}

/// How a player did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// Its Elo above the mean of all players.
    pub rating: Rating,
    /// Its share of the points in its games.
    pub score: f64,
    /// The games that it lost by an error or an illegal action.
    pub forfeits: usize,
    /// Its matches that were [decided by the seats](Summary::is_decided_by_seats).
    pub seat_decided_matches: usize,
}

impl<'a> Tournament<'a> {
    /// This many games between every two players, from balanced random openings, with seed 0.
    pub fn new(rules: &'a Rules, players: &'a [Player], games: usize) -> Self {
        Self { rules, players, games, openings: None, seed: 0, stop: None }
    }

    /// Plays these openings in every match.
    pub fn openings(self, openings: &'a [Opening]) -> Self {
        Self { openings: Some(openings), ..self }
    }

    /// The seed of the random openings and of the agents.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Gives the tournament up soon after `stop` is requested. Playing it then gives an error.
    pub fn stop_on(self, stop: &'a Stop) -> Self {
        Self { stop: Some(stop), ..self }
    }

    /// The games of all matches.
    pub fn total_games(&self) -> usize {
        self.games * self.players.len() * self.players.len().saturating_sub(1) / 2
    }

    /// Plays on all threads, and gives the standings in the order of the players.
    ///
    /// # Errors
    /// If there are fewer than two players or no games, and those of [`Match::play`].
    pub fn play(&self) -> Result<Vec<Standing>> {
        self.play_with(|_| {})
    }

    /// The same, but `seen` gets each game as it ends.
    ///
    /// # Errors
    /// Those of [`Tournament::play`].
    pub fn play_with(&self, seen: impl Fn(&MatchGame) + Sync) -> Result<Vec<Standing>> {
        let Self { rules, players, games, seed, .. } = *self;
        if self.total_games() == 0 {
            return Err(Error::Input("a tournament needs at least two players and one game".to_owned()));
        }
        self.check_players()?;
        let stop = &self.stop.cloned().unwrap_or_default();
        let drawn = || balanced_openings(rules, games.div_ceil(2), seed, stop, |_| ());
        let openings = self.openings.map_or_else(drawn, |given| Ok(given.to_vec()))?;
        let mut pairings = Vec::new();
        let mut forfeits = vec![0; players.len()];
        let mut seat_decided_matches = vec![0; players.len()];
        for (first, second) in
            (0..players.len()).flat_map(|second| (0..second).map(move |first| (first, second)))
        {
            let plan = Match::new(rules, [&players[first], &players[second]], games)
                .openings(&openings)
                .stop_on(stop)
                .seed(derive_seed(seed, "tournament", &[first as u64, second as u64]));
            let played = plan.play_with(|game| {
                seen(game);
                true
            })?;
            if stop.is_requested() {
                return Err(Error::Failed("the tournament was stopped".to_owned()));
            }
            for game in played.iter().filter(|game| matches!(game.ending, MatchEnding::Forfeit(..))) {
                forfeits[if game.points() == 0.0 { first } else { second }] += 1;
            }
            if Summary::of(&played).is_some_and(|summary| summary.is_decided_by_seats()) {
                seat_decided_matches[first] += 1;
                seat_decided_matches[second] += 1;
            }
            pairings.push(Pairing::new([first, second], PairStatistics::of(&played)));
        }
        let score_in = |player: usize, pairing: &Pairing| match pairing.players {
            [first, _] if first == player => pairing.evidence.score,
            [_, second] if second == player => 1.0 - pairing.evidence.score,
            _ => 0.0,
        };
        let standing = |(player, rating)| {
            let scores: f64 = pairings.iter().map(|pairing| score_in(player, pairing)).sum();
            Standing {
                rating,
                score: scores / (players.len() - 1) as f64,
                forfeits: forfeits[player],
                seat_decided_matches: seat_decided_matches[player],
            }
        };
        Ok(fit_ratings(players.len(), &pairings, Zero::Mean).into_iter().enumerate().map(standing).collect())
    }

    /// Refuses a player that cannot be seated, before any game is played.
    fn check_players(&self) -> Result<()> {
        let game = &Game::new(self.rules);
        let opening = &Opening::new(self.rules.start(), Vec::new());
        let start = GameStart { game, opening, seed: self.seed, stop: &Stop::default() };
        self.players.iter().try_for_each(|player| player.agents().new_game(0, &start))
    }
}
