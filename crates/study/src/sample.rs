//! Games of a player against itself, and what they say of South's chances.

use kboo_arena::{Builtin, Match, MatchGame, Opening, Summary};
use kboo_rules::{Rules, Seat};
use kboo_util::Result;
use serde::{Deserialize, Serialize};

use crate::Progress;

/// The skill of varied games: about 200 simulations a move, and good moves drawn in place of the best.
pub const VARIED_SKILL: f32 = 0.7;

/// Plays `games` from the openings in turn, with a step of progress for each.
pub fn self_play(
    rules: &Rules,
    player: &Builtin,
    openings: &[Opening],
    games: usize,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<MatchGame>> {
    let player = &player.clone().into();
    Match::new(rules, [player; 2], games).openings(openings).seed(seed).first_as_south().play_with(|_| {
        progress.step();
        true
    })
}

/// South's results in some games.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SouthResults {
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

impl SouthResults {
    pub fn of(played: &[MatchGame]) -> Self {
        let Summary { games, distinct_games, score, score_low, score_high, draws, .. } =
            Summary::of(played).expect("a study plays at least one game");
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

/// South's points by that margin.
pub fn points(margin: i32) -> f64 {
    f64::from(margin.signum() + 1) / 2.0
}
