//! Any board drawn as text, from South's seat.

use std::fmt;

use crate::{Game, Hole, Seat};

impl fmt::Display for Game {
    /// Draws the board. Each row's letters stand on the side of the nearer player.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = self.rules().options();
        let rows = usize::from(options.rows);
        writeln!(f, "{}", self.seat_line(Seat::North))?;
        for row in (0..rows).rev() {
            let mut holes: Vec<Hole> =
                self.rules().holes().filter(|&hole| self.rules().place(hole).0 == row).collect();
            holes.sort_by_key(|&hole| self.rules().place(hole).1);
            let letters: String = holes.iter().map(|hole| self.label(*hole)).collect();
            let seeds: String = holes.iter().map(|&hole| self.cell(hole)).collect();
            let (letters, seeds) = (letters.trim_end(), seeds.trim_end());
            if 2 * row + 1 >= rows {
                writeln!(f, "{letters}\n{seeds}")?;
            } else {
                writeln!(f, "{seeds}\n{letters}")?;
            }
            if rows == 4 && row == 2 {
                writeln!(f, " {}", "-".repeat(6 * holes.len() - 1))?;
            }
        }
        write!(f, "{}", self.seat_line(Seat::South))?;
        if self.position().wegs != 0 {
            write!(
                f,
                "\n[ ] is a {}: its seeds count for the player on the other side, who captured it",
                options.capture.captured_hole()
            )?;
        }
        if options.rounds > 1 {
            write!(f, "\nRound {} of {}", self.position().round, options.rounds)?;
        }
        Ok(())
    }
}

impl Game {
    fn label(&self, hole: Hole) -> String {
        let number = self.rules().number_of(hole).map(|number| number.to_string()).unwrap_or_default();
        format!("{number:>3} {hole} ")
    }

    fn cell(&self, hole: Hole) -> String {
        let seeds = self.position().seeds()[hole.index()];
        let seeds = if seeds == 0 { ".".to_owned() } else { seeds.to_string() };
        if self.position().is_weg(hole) { format!(" [{seeds:>3}]") } else { format!(" ({seeds:>3})") }
    }

    fn seat_line(&self, player: Seat) -> String {
        let (options, position) = (self.rules().options(), self.position());
        let mut line = if !options.capture.properties().has_banks {
            format!("{player}: {} seeds", position.count(player))
        } else {
            format!("{player}: bank {}", position.bank(player))
        };
        if position.round > 1 {
            line += &format!(", earlier rounds {}", position.earlier_sum(player));
        }
        if position.south_holes != position.half {
            line += ", owns ";
            line.extend(
                self.rules().holes().filter(|&hole| position.owner(hole) == player).map(Hole::letter),
            );
        }
        if player == self.mover() && !self.is_over() {
            line += "   <- to move";
        }
        line
    }
}
