//! Games of a player against itself, and what they say of South's chances.

use kboo_engine::Result;
use kboo_engine::arena::{Match, MatchGame, Opening, Player, Summary, summarise};
use kboo_rules::{Player as Seat, Rules};
use serde::{Deserialize, Serialize};

use crate::Progress;

/// The skill of varied games: about 200 simulations a move, and good moves drawn in place of the best.
pub const VARIED_SKILL: f32 = 0.7;

/// Plays `games` from the openings in turn, with a step of progress for each.
pub fn self_play(
    rules: &Rules,
    player: &Player,
    openings: &[Opening],
    (games, seed): (usize, u64),
    progress: &dyn Progress,
) -> Result<Vec<MatchGame>> {
    Match { rules, players: [player; 2], openings, games, seed }.play_as_south(|_| {
        progress.step();
        true
    })
}

/// South's results in some games.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sample {
    pub games: usize,
    pub distinct_games: usize,
    pub score: f64,
    pub score_low: f64,
    pub score_high: f64,
    /// As a share of the games.
    pub draws: f64,
    /// In moves, on average.
    pub game_length: f64,
}

impl Sample {
    pub fn of(played: &[MatchGame]) -> Self {
        let Summary { games, distinct_games, score, score_low, score_high, draws, .. } = summarise(played);
        let moves: usize = played.iter().map(|game| game.moves.len()).sum();
        let [draws, game_length] = [draws, moves].map(|count| count as f64 / games as f64);
        Self { games, distinct_games, score, score_low, score_high, draws, game_length }
    }

    /// Who is ahead by more than the interval.
    pub fn favours(&self) -> Option<Seat> {
        (self.score_low > 0.5).then_some(Seat::South).or((self.score_high < 0.5).then_some(Seat::North))
    }

    /// The games, and how many of them differ.
    pub fn count(&self) -> String {
        format!("{} ({})", self.games, self.distinct_games)
    }

    pub fn interval(&self) -> [f64; 3] {
        [self.score, self.score_low, self.score_high]
    }
}

/// Who wins by South's margin.
pub fn winner(margin: i32) -> Option<Seat> {
    (margin != 0).then_some(if margin > 0 { Seat::South } else { Seat::North })
}

/// South's points by that margin.
pub fn points(margin: i32) -> f64 {
    f64::from(margin.signum() + 1) / 2.0
}
