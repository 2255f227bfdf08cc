//! Any rule table in plain words.

use crate::{Capture, End, LastSeed, Repetition, Rules};

impl Rules {
    /// The rules in plain words, a short paragraph each for the board, the turn, the capture and the end.
    pub fn describe(&self) -> Vec<String> {
        vec![self.describe_board(), self.describe_turn(), self.describe_capture(), self.describe_end()]
    }

    fn describe_board(&self) -> String {
        let options = self.options();
        let seeds = if options.rows == 4 {
            format!("each outer hole starts with {} and the inner ones empty", 2 * options.seeds)
        } else {
            format!("each hole starts with {}", options.seeds)
        };
        let banks = if options.capture.properties().has_banks {
            " Each player also has a bank, the big pit that holds the seeds they have caught."
        } else {
            ""
        };
        let (rows, houses, total) = (options.rows, options.houses, self.total_seeds());
        format!("The board has {rows} rows of {houses} holes and {total} seeds; {seeds}.{banks}")
    }

    fn describe_turn(&self) -> String {
        let options = self.options();
        let relay = format!(
            " If the last seed falls in an occupied hole and catches nothing, lift that hole and go on, for at most {} laps.",
            options.laps
        );
        chosen(&[
            (true, "Lift all the seeds from one of your holes"),
            (options.min_lift > 1, " that holds two or more"),
            (true, ", and sow them: drop one into each hole that follows in the order of the letters"),
            (options.rows != 3, ", which is anticlockwise"),
            (options.rows == 4, ", round your own two rows"),
            (options.skip_origin, ", passing over the hole you lifted"),
            (true, "."),
            (options.sow_origin, " Of two or more seeds, the first goes back into the hole you lifted."),
            (options.sow_bank, " Sow your own bank too; if the last seed falls there, move again."),
            (options.laps > 1, &relay),
            (options.feed, " An opponent with nothing to lift must be given something."),
        ])
    }

    fn describe_capture(&self) -> String {
        let options = self.options();
        match options.capture {
            Capture::Chain => {
                let counts: Vec<String> = options.counts.iter().map(u8::to_string).collect();
                let rule = format!(
                    "If the last seed brings an opponent's hole to {}, catch it, and each such hole in an unbroken run before it.",
                    counts.join(" or ")
                );
                chosen(&[(true, &rule), (!options.grand_slam, " A catch that would take all their seeds takes none.")])
            }
            Capture::Facing => {
                let last = match options.last_seed {
                    LastSeed::Stays => "The last seed stays.",
                    LastSeed::Taken => "If there were any, the last seed is caught too.",
                    LastSeed::Always => "The last seed is caught too, even if there were none.",
                    LastSeed::Onward if options.laps == 1 => "The last seed stays.",
                    LastSeed::Onward => "If there were any, sow the last seed onward.",
                };
                format!("If the last seed falls in an empty hole of yours, catch the opponent's seeds in that column. {last}")
            }
            Capture::Fours => "If the last seed makes a four, catch it; a four made on the way goes to the hole's owner. \
                Whoever leaves four seeds or fewer in play gets those too."
                .to_owned(),
            Capture::Weg => "If the last seed brings an opponent's hole to four, it becomes your weg: nobody lifts it, \
                and its seeds count for you. A turn that ends in a weg stops, and takes up to two seeds if the opponent captured it."
                .to_owned(),
            Capture::Steal => "If the last seed falls in an occupied inner hole and both of the opponent's holes in that column \
                hold seeds, take those and sow them from where that lap began."
                .to_owned(),
            Capture::Even | Capture::Tuzdyk => chosen(&[
                (true, "If the last seed brings an opponent's hole to an even number, catch it."),
                (
                    options.capture == Capture::Tuzdyk,
                    " If it brings it to three, catch those, and the hole becomes your tuzdyk: every seed that falls into it \
                     is yours. You get only one, and it cannot be the opponent's last hole or have the letter of their tuzdyk.",
                ),
            ]),
        }
    }

    fn describe_end(&self) -> String {
        let options = self.options();
        let limit = format!(" or after move {}", options.move_limit);
        let rounds = format!(
            " The winner of a round gains holes for the next; winning them all wins the game, and otherwise the counts of {} rounds are added up.",
            options.rounds
        );
        let stuck = match options.end {
            End::Mover => "the player due to move cannot",
            End::Either => "either player could not move",
            End::Both => "neither player can move (until then, one who cannot passes)",
        };
        chosen(&[
            (options.rounds == 1, "Play ends when "),
            (options.rounds > 1, "A round ends when "),
            (options.majority, "a bank holds more than half of the seeds or "),
            (true, stuck),
            (
                true,
                "; each then counts what they caught and what lies in their own holes. It also ends when a position comes again",
            ),
            (options.move_limit > 0, &limit),
            (
                options.repetition == Repetition::Nobody,
                ", and then the seeds in their own holes do not count",
            ),
            (true, "."),
            (options.rounds > 1, &rounds),
            (true, " The higher count wins."),
        ])
    }
}

fn chosen(parts: &[(bool, &str)]) -> String {
    parts.iter().filter(|part| part.0).map(|part| part.1).collect()
}
