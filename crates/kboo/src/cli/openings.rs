//! `--balanced`, and what is said where it would have helped.

use kboo_arena::PlayerSpec;
use kboo_arena::{Builtin, Opening, Standing, balanced_openings, champion, even_openings};
use kboo_rules::Rules;
use kboo_util::{Error, Result};

use crate::cli::progress::progress_bar;
use crate::cli::terminal::log;

/// Up to `count` openings that a search finds even: some of those `given`, or else random ones.
///
/// The search is the champion's: a weaker one passes openings that strong players win by force. Where the game has
/// no champion, it is that of the first network among `players`, and failing that a search by rollouts.
pub fn balanced(
    rules: &Rules,
    players: &[Builtin],
    given: Option<Vec<Opening>>,
    count: usize,
    seed: u64,
) -> Result<Vec<Opening>> {
    let network = champion(rules).or_else(|| players.iter().find_map(Builtin::network).cloned());
    let judge = match network {
        Some(network) => Builtin::with_network("judge", network, 0),
        None => {
            log(format_args!(
                "No network is at hand for {rules}, so rollouts judge the openings, and only roughly."
            ));
            PlayerSpec::parse("rollouts")?.resolve(rules)?
        }
    };
    let bar = progress_bar(count as u64, "{pos}/{len} {wide_msg}").with_message("looking for even openings");
    let found = |found: usize| bar.set_position(found as u64);
    let (even, among) = match given {
        Some(given) => {
            (even_openings(rules, &judge, given.into_iter(), count, found), "the openings of the file")
        }
        None => (balanced_openings(rules, &judge, count, seed, found), "random openings"),
    };
    bar.finish_and_clear();
    let even = even?;
    if even.is_empty() {
        return Err(Error::Input(format!("--balanced: the search finds none even among {among} of {rules}")));
    } else if even.len() < count {
        log(format_args!(
            "Only {} of the {count} openings wanted were found even among {among}, so they are played again.",
            even.len()
        ));
    }
    Ok(even)
}

/// What to do about games that their seats decided, if anything helps. Without relays, a few random moves leave a
/// game open, and the seat decides only between players who are nearly the same.
pub fn seat_advice(rules: &Rules, is_balanced: bool) -> Option<&'static str> {
    (rules.options().laps > 1 && !is_balanced)
        .then_some("That hides the difference between the players; --balanced plays even openings.")
}

/// What to say of a tournament in which the seats decided a good part of the matches.
pub fn seats_in_tournament(rules: &Rules, standings: &[Standing], is_balanced: bool) -> Option<String> {
    let decided = standings.iter().map(|standing| standing.seat_decided_matches).sum::<usize>() / 2;
    let matches = standings.len() * (standings.len() - 1) / 2;
    let advice = seat_advice(rules, is_balanced).filter(|_| 4 * decided >= matches)?;
    Some(format!("In {decided} of the {matches} matches, the seat decided many pairs of games. {advice}"))
}
