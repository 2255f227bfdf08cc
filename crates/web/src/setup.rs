//! A game as a request names it.

use kboo_rules::{Game, Record, Rules};
use serde::{Deserialize, Serialize};

use crate::limits;
use crate::refusal::Refusal;

/// The rules, where the game began, and its moves.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// As rules print: `kboo`, or `kalah { houses = 3 }`.
    rules: String,
    /// Empty for the usual start.
    #[serde(default)]
    position: String,
    #[serde(default)]
    moves: String,
}

impl Setup {
    pub fn of(record: &Record) -> Self {
        let (rules, start) = (record.rules(), record.start());
        let position = if start == rules.start() { String::new() } else { rules.position_text(&start) };
        Self { rules: rules.to_string(), position, moves: kboo_rules::letters(record.moves()) }
    }

    pub fn record(&self) -> Result<Record, Refusal> {
        limits::check_moves(self.moves.len())?;
        let rules = Rules::parse(&self.rules)?;
        let start = if self.position.trim().is_empty() {
            rules.start()
        } else {
            rules.parse_position(&self.position)?
        };
        let moves = Game::from_position(&rules, start).play_moves(&self.moves)?;
        Ok(Record::new(&rules, start, moves)?)
    }
}
