//! Positions and moves as text: `4-4-4-4-4-4-4-4-4-4-4-4-0-0-S` and `E`.

use std::ops::RangeInclusive;

use kboo_util::excerpt;

use crate::play::turn::why_no_tuzdyk;
use crate::{Capture, Error, Hole, Position, Rules, Seat};

impl Rules {
    /// The hole that has this letter. Whether lifting it is legal depends on the position.
    ///
    /// # Errors
    /// If the board has no such hole.
    pub fn parse_move(&self, letter: char) -> Result<Hole, Error> {
        self.holes().find(|hole| hole.letter() == letter).ok_or_else(|| {
            let letters: String = self.holes().map(Hole::letter).collect();
            Error::Move(format!("`{}` is none of the holes {letters}", letter.escape_debug()))
        })
    }

    /// Writes the counts in hole order, both banks and the mover; then, where the rules have them,
    /// the round, South's holes, both earlier sums, and the wegs or tuzdyks.
    pub fn position_text(&self, position: &Position) -> String {
        let banks = Seat::BOTH.map(|player| position.bank(player));
        let mut fields: Vec<String> = position.seeds().iter().chain(&banks).map(u8::to_string).collect();
        fields.push(["S", "N"][position.mover as usize].to_owned());
        if self.options().rounds > 1 {
            fields.extend([position.round, position.south_holes].map(|field| field.to_string()));
            fields.extend(position.earlier.map(|sum| sum.to_string()));
        }
        if self.options().capture.properties().has_wegs {
            let wegs: String = self.holes().filter(|&hole| position.is_weg(hole)).map(Hole::letter).collect();
            fields.push(if wegs.is_empty() { "_".to_owned() } else { wegs });
        }
        fields.join("-")
    }

    /// Reads what [`Rules::position_text`] writes. Spaces, commas or any dashes may part the fields.
    /// The position need not be reachable. It may also be `startpos`, or on two rows in the form of playstrategy.org.
    ///
    /// # Errors
    /// If the text is malformed, or is no position of these rules.
    pub fn parse_position(&self, text: &str) -> Result<Position, Error> {
        let text = text.trim();
        let bare = text
            .split_at_checked(4)
            .filter(|(word, _)| word.eq_ignore_ascii_case("fen "))
            .map_or(text, |parts| parts.1);
        if bare.eq_ignore_ascii_case("startpos") {
            return Ok(self.start());
        }
        self.read_fields(self.fields_of_rows(bare).as_deref().unwrap_or(bare))
            .map_err(|cause| Error::Position(format!("position `{}`: {cause}", excerpt(text))))
    }

    /// Rewrites `9S,2,t,…/… 10 0 N 1`: North's row and South's as South sees them, the banks, the mover and the move number.
    /// `9S` is a hole of nine seeds, `2` stands for two empty holes, and `t` is a tuzdyk.
    fn fields_of_rows(&self, text: &str) -> Option<String> {
        let [rows, south_bank, north_bank, mover, ..] = text.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (north, south) = rows.split_once('/').filter(|_| self.has_two_fixed_rows())?;
        let (mut fields, mut tuzdyks) = (Vec::new(), String::new());
        for (row, end) in [(Vec::from_iter(south.split(',')), 1), (north.rsplit(',').collect(), 2)] {
            for cell in row.into_iter().filter(|cell| !cell.is_empty()) {
                if cell.eq_ignore_ascii_case("t") {
                    tuzdyks.push(self.holes().nth(fields.len())?.letter());
                    fields.push("0");
                } else if let Some(seeds) = cell.strip_suffix(['S', 's']) {
                    fields.push(seeds);
                } else {
                    fields.extend(vec!["0"; cell.parse::<u8>().ok()?.into()]);
                }
            }
            (fields.len() == end * self.action_count()).then_some(())?;
        }
        fields.extend([south_bank, north_bank, mover]);
        if self.options().capture.properties().has_wegs || !tuzdyks.is_empty() {
            fields.push(if tuzdyks.is_empty() { "_" } else { &tuzdyks });
        }
        Some(fields.join("-"))
    }

    fn read_fields(&self, text: &str) -> Result<Position, String> {
        let mut position = self.start();
        let example = self.position_text(&position);
        let (found, wanted) = (fields(text).count(), fields(&example).count());
        if text.contains('/') {
            return Err(format!("its rows are not those of {self}, whose positions are like {example}"));
        } else if found != wanted {
            return Err(format!(
                "it has {found} fields, but a position of {self} has {wanted}, as in {example}"
            ));
        }
        let mut fields = fields(text);
        let mut next = || fields.next().unwrap_or_default();
        let total = self.total_seeds();
        for hole in self.holes() {
            position.cells[hole.index()] = number(next(), &format!("hole {hole}"), 0..=total)? as u8;
        }
        for player in Seat::BOTH {
            position.cells[player.bank()] = number(next(), &format!("{player}'s bank"), 0..=total)? as u8;
        }
        let seeds: usize = position.cells.iter().map(|&seeds| usize::from(seeds)).sum();
        if seeds > total {
            return Err(format!("it holds {seeds} seeds, but the game has only {total}"));
        }
        position.mover = match next() {
            "S" | "s" => Seat::South,
            "N" | "n" => Seat::North,
            other => return Err(format!("the mover must be S or N, not `{}`", excerpt(other))),
        };
        if self.options().rounds > 1 {
            position.round = number(next(), "the round", 1..=self.options().rounds.into())? as u8;
            position.south_holes =
                number(next(), "the number of South's holes", 1..=self.hole_count() - 1)? as u8;
            let mut left = usize::from(position.round - 1) * total;
            for player in Seat::BOTH {
                let sum = number(next(), &format!("{player}'s sum from earlier rounds"), 0..=left)?;
                position.earlier[player as usize] = sum as u16;
                left -= sum;
            }
        }
        if self.options().capture.properties().has_wegs {
            self.read_wegs(next(), &mut position)?;
        }
        Ok(position)
    }

    fn read_wegs(&self, field: &str, position: &mut Position) -> Result<(), String> {
        let capture = self.options().capture;
        let name = capture.captured_hole();
        if field.is_empty() {
            return Err(format!("the last field must be the {name}s' letters, or _ for none"));
        }
        for letter in field.chars().filter(|_| field != "_") {
            let hole = self.parse_move(letter).map_err(|error| format!("the {name} {error}"))?;
            if position.wegs >> hole.index() != 0 {
                return Err(format!("the {name}s must stand once each, in hole order"));
            }
            let holds_seeds = (position.cells[hole.index()] > 0).then_some("it holds seeds");
            if capture == Capture::Tuzdyk
                && let Some(why) = holds_seeds.or(why_no_tuzdyk(position, hole.index()))
            {
                return Err(format!("{hole} cannot be a tuzdyk: {why}"));
            }
            position.wegs |= 1 << hole.index();
        }
        Ok(())
    }
}

/// Whether this parts the fields of a position, as a space does too. A word processor turns hyphens into other dashes.
pub(crate) fn is_separator(c: char) -> bool {
    matches!(c, '-' | ',' | '\u{2010}'..='\u{2015}' | '−')
}

/// The fields of a position. Between two separators there is an empty one.
fn fields(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator)
        .flat_map(|part| part.split_whitespace().chain(part.trim().is_empty().then_some("")))
}

fn number(field: &str, name: &str, range: RangeInclusive<usize>) -> Result<usize, String> {
    let digits = field.bytes().all(|byte| byte.is_ascii_digit());
    field.parse().ok().filter(|number| digits && range.contains(number)).ok_or_else(|| {
        format!("{name} must be a number from {} to {}, not `{}`", range.start(), range.end(), excerpt(field))
    })
}
