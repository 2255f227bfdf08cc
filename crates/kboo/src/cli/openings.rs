//! The openings of a match, and what is said where the seats have decided its games.

use kboo_arena::{Opening, Standing, balanced_openings, even_openings, random_openings};
use kboo_rules::Rules;
use kboo_util::{Error, Result, Stop};

use crate::cli::progress::progress_bar;
use crate::cli::terminal::log;

#[derive(clap::Args)]
pub struct Balance {
    /// Plays only openings that a search finds even, which is the default for random ones
    #[arg(long)]
    balanced: bool,
    /// Plays random openings as they come, also those that decide the game
    #[arg(long, conflicts_with = "balanced")]
    unbalanced: bool,
}

impl Balance {
    /// Whether the openings are even, if they are `given` or else random.
    pub fn is_balanced(&self, are_given: bool) -> bool {
        self.balanced || !(self.unbalanced || are_given)
    }

    /// The openings for so many games: some of those `given`, or else random ones.
    pub fn openings(
        &self,
        rules: &Rules,
        given: Option<Vec<Opening>>,
        games: usize,
        seed: u64,
    ) -> Result<Vec<Opening>> {
        let (count, stop) = (games.div_ceil(2), &Stop::default());
        if !self.is_balanced(given.is_some()) {
            return Ok(given.unwrap_or_else(|| random_openings(rules, count, seed)));
        }
        let bar =
            progress_bar(count as u64, "{pos}/{len} {wide_msg}").with_message("looking for even openings");
        let found = |found: usize| bar.set_position(found as u64);
        let even = match given {
            Some(given) => even_openings(rules, given.into_iter(), count, stop, found),
            None => balanced_openings(rules, count, seed, stop, found),
        };
        bar.finish_and_clear();
        let even = even?;
        if even.is_empty() {
            return Err(Error::Input("--balanced: the search finds none even among the openings".to_owned()));
        } else if even.len() < count {
            log(format_args!(
                "There are only {} even openings for {count} pairs of games, so they are played again.",
                even.len()
            ));
        }
        Ok(even)
    }
}

/// What to do about games that their seats decided, if anything helps. Without relays, a few random moves leave a
/// game open, and the seat decides only between players who are nearly the same.
pub fn seat_advice(rules: &Rules, is_balanced: bool) -> Option<&'static str> {
    (rules.options().laps > 1 && !is_balanced)
        .then_some("That hides the difference between the players; --balanced plays only even openings.")
}

/// What to say of a tournament in which the seats decided a good part of the matches.
pub fn seats_in_tournament(rules: &Rules, standings: &[Standing], is_balanced: bool) -> Option<String> {
    let decided = standings.iter().map(|standing| standing.seat_decided_matches).sum::<usize>() / 2;
    let matches = standings.len() * (standings.len() - 1) / 2;
    let advice = seat_advice(rules, is_balanced).filter(|_| 4 * decided >= matches)?;
    Some(format!("In {decided} of the {matches} matches, the seat decided many pairs of games. {advice}"))
}
