//! Writing a record.

use std::fmt;

use super::{FORMAT, Record};
use crate::Game;

const LINE_WIDTH: usize = 80;

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut game = Game::from_position(&self.rules, self.start);
        let mut words = Vec::new();
        for (at, &hole) in self.moves.iter().enumerate() {
            let taken = game.play_turn(hole).expect("a record holds only legal moves").taken();
            let number = if at % 2 == 0 { format!("{}. ", at / 2 + 1) } else { String::new() };
            let catch = if taken > 0 { format!("+{taken}") } else { String::new() };
            words.push(format!("{number}{hole}{catch}"));
        }
        let result = game.score().map(|score| score.to_string());

        let mut tag = |name: &str, value: &str| {
            writeln!(f, "[{name} \"{}\"]", value.replace('\\', "\\\\").replace('"', "\\\""))
        };
        tag("Variant", self.rules.preset_name())?;
        if let Some(overrides) = self.rules.overrides() {
            tag("Rules", &overrides)?;
        }
        if self.start != self.rules.start() {
            tag("FEN", &self.rules.position_text(&self.start))?;
        }
        self.tags().try_for_each(|(name, value)| tag(name, value))?;
        tag("Result", result.as_deref().unwrap_or("*"))?;
        tag("Format", &FORMAT.to_string())?;

        if words.is_empty() && result.is_none() {
            words.push("*".to_owned());
        }
        let mut column = LINE_WIDTH;
        for word in words.iter().chain(&result) {
            let wrap = column + 1 + word.len() > LINE_WIDTH;
            column = if wrap { word.len() } else { column + 1 + word.len() };
            write!(f, "{}{word}", if wrap { '\n' } else { ' ' })?;
        }
        writeln!(f)
    }
}
