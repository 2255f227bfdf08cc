//! A finished game of a match.

use kboo_rules::{Hole, Position, Record, Rules, Score, Seat};
use kboo_util::Result;

use crate::Player;

/// How a game of a match ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatchEnding {
    /// By the rules.
    Score(Score),
    /// The agent in this seat lost by a fault, which the text tells.
    Forfeit(Seat, String),
}

/// A finished game of a match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchGame {
    /// Where the first player sat.
    pub first_seat: Seat,
    /// The position before the opening's moves.
    pub start: Position,
    /// All moves, the opening's included.
    pub moves: Vec<Hole>,
    /// How it ended.
    pub ending: MatchEnding,
}

impl MatchGame {
    /// A game that the rules ended with this score.
    pub fn new(first_seat: Seat, start: Position, moves: Vec<Hole>, score: Score) -> Self {
        Self { first_seat, start, moves, ending: MatchEnding::Score(score) }
    }

    /// Its record, with the names of the match's first and second player in their seats.
    ///
    /// # Errors
    /// If its moves are not legal under these rules.
    pub fn record(&self, rules: &Rules, players: [&Player; 2]) -> Result<Record> {
        let mut record = Record::new(rules, self.start, self.moves.clone())?;
        for seat in Seat::BOTH {
            record.set_tag(&seat.to_string(), &players[usize::from(seat != self.first_seat)].to_string())?;
        }
        if let MatchEnding::Forfeit(seat, _) = self.ending {
            record.set_tag("Forfeit", &seat.to_string())?;
        }
        Ok(record)
    }

    /// What two games have in common if one repeats the other.
    pub(crate) fn identity(&self) -> (Seat, &Position, &[Hole]) {
        (self.first_seat, &self.start, &self.moves)
    }

    /// The first player's points: 1 for a win and a half for a draw.
    pub fn points(&self) -> f64 {
        match &self.ending {
            MatchEnding::Score(score) => f64::from(score.margin(self.first_seat).signum() + 1) / 2.0,
            MatchEnding::Forfeit(seat, _) => f64::from(u8::from(*seat != self.first_seat)),
        }
    }
}
