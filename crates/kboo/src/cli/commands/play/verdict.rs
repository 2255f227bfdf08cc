//! What a person is told after a game: their level, and their costliest mistake.

use kboo_arena::{Judgement, PlayerSpec, Review};
use kboo_rules::{Record, Seat};
use kboo_util::Result;

use crate::cli::progress::progress_bar;
use crate::cli::terminal::say;

/// Judges the moves of these seats, each after the given number and apart from the `hinted` ones.
/// One that never had a choice is told nothing.
pub fn tell(record: &Record, seats: &[(Seat, usize)], hinted: &[usize]) -> Result<()> {
    let (rules, moves) = (record.rules(), record.moves().len());
    if seats.iter().all(|&(_, given)| given == moves) {
        return Ok(());
    }
    let judge = PlayerSpec::champion().resolve(rules)?;
    let bar = progress_bar(moves as u64, "going over the game");
    let wanted = |number, mover| {
        seats.iter().any(|&(seat, given)| seat == mover && number > given)
            && number + Review::MOST_MOVES > moves
            && !hinted.contains(&number)
    };
    let review = Review::new(record, &judge, &kboo_arena::Levels::of(rules), wanted, || bar.inc(1))?;
    bar.finish_and_clear();
    for &(seat, _) in seats.iter().filter(|&&(seat, _)| review.estimate(seat).moves > 0) {
        let (who, whose) = if seats.len() == 1 {
            ("You".to_owned(), "Your".to_owned())
        } else {
            (seat.to_string(), format!("{seat}'s"))
        };
        say(format_args!("\n{who} played like {}.", review.estimate(seat)));
        match review.costliest(seat) {
            Some(Judgement { number, played, value, best, best_value, .. }) => say(format_args!(
                "{whose} costliest mistake was {played} at move {number}, worth {value:+.2} where {best} was worth \
                 {best_value:+.2} (from -1 lost to +1 won):\n\n{}\n",
                record.game_after(number - 1)
            )),
            None => say(format_args!("{whose} moves had no mistake worth telling of.")),
        }
    }
    Ok(())
}
