//! Openings that a search finds even, so that the players decide a game and not the seats.

use std::sync::atomic::{AtomicUsize, Ordering};

use kboo_rules::{Game, Rules};
use kboo_search::Limit;
use kboo_util::{Error, Result, in_order};

use crate::matches::openings::distinct_openings;
use crate::{Builtin, BuiltinAgent, Opening};

/// The simulations of a first look and of a closer one, each with the largest value that passes it.
const LOOKS: [(u64, f32); 2] = [(200, 0.5), (2000, 0.25)];
/// The most random openings that are looked at for each that is wanted, and at least.
const TRIES: usize = 100;
const LEAST_TRIES: usize = 5000;

/// Up to `count` of the `candidates` that the search of `judge` finds even, in their order. There are fewer
/// if the candidates run out. `found` gets the number so far now and then.
pub fn even_openings(
    rules: &Rules,
    judge: &Builtin,
    mut candidates: impl Iterator<Item = Opening>,
    count: usize,
    found: impl Fn(usize) + Sync,
) -> Result<Vec<Opening>> {
    let (mut even, passed) = (Vec::new(), AtomicUsize::new(0));
    while even.len() < count {
        let batch: Vec<Opening> = candidates.by_ref().take((count - even.len()).max(32)).collect();
        if batch.is_empty() {
            break;
        }
        let judge_one = |agent: &mut BuiltinAgent, at: usize| {
            let passes = is_even(agent, &batch[at].game(rules)?)?;
            found(count.min(passed.fetch_add(passes.into(), Ordering::Relaxed)));
            Ok::<_, Error>(Some(passes))
        };
        let passes = in_order(0..batch.len(), || BuiltinAgent::new(judge, &Game::new(rules), 0), judge_one)?;
        even.extend(batch.into_iter().zip(passes).filter_map(|(opening, passes)| passes.then_some(opening)));
    }
    even.truncate(count);
    Ok(even)
}

/// [`even_openings`] among those of a few random moves.
pub fn balanced_openings(
    rules: &Rules,
    judge: &Builtin,
    count: usize,
    seed: u64,
    found: impl Fn(usize) + Sync,
) -> Result<Vec<Opening>> {
    let candidates = distinct_openings(rules, seed).take((TRIES * count).max(LEAST_TRIES));
    even_openings(rules, judge, candidates, count, found)
}

fn is_even(agent: &mut BuiltinAgent, game: &Game) -> Result<bool> {
    agent.restart(game, 0);
    for (simulations, most) in LOOKS {
        let analysis = agent.think_until(&Limit::default().nodes(simulations))?;
        if analysis.is_none_or(|analysis| analysis.best().value.abs() > most) {
            return Ok(false);
        }
    }
    Ok(true)
}
