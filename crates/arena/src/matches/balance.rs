//! Openings that a search finds even, so that the players decide a game and not the seats.
//!
//! The judge follows from the rules alone: it is the champion, or else the linear value of the game's scale.

use std::sync::atomic::{AtomicUsize, Ordering};

use kboo_rules::{Game, Rules, relay_work};
use kboo_search::Limit;
use kboo_util::{Error, Result, Stop, in_order};
use rayon::prelude::*;

use crate::matches::openings::distinct_openings;
use crate::players::linear::LinearAgent;
use crate::rating::derived::Derived;
use crate::{Builtin, BuiltinAgent, Opening, champion};

/// The simulations that each of the champion's ever closer looks adds, with the largest value that passes it. In relay
/// games most openings are decided, and fail early.
const LOOKS: [(u64, f32); 4] = [(20, 0.7), (180, 0.45), (400, 0.33), (1600, 0.25)];
/// The work of the linear value's look.
const LINEAR_WORK: u64 = 4000;
/// For more openings than these, the looks are shorter, so that all take about as long.
const THOROUGH: usize = 1000;
/// The most balanced openings of a match.
const MOST_BALANCED: usize = 20_000;
/// The champion looks at so many random openings for each that is wanted, at most.
const TRIES: usize = 100;
/// The linear value keeps one of so many.
const KEEPS_ONE_IN: usize = 4;

/// Up to `count` even openings of a few random moves. There are fewer if the game has too few, or after a `stop`.
/// `found` gets the number so far now and then.
pub fn balanced_openings(
    rules: &Rules,
    count: usize,
    seed: u64,
    stop: &Stop,
    found: impl Fn(usize) + Sync,
) -> Result<Vec<Opening>> {
    let count = count.min(MOST_BALANCED);
    let candidates = distinct_openings(rules, seed).take(TRIES * count.max(50));
    if champion(rules).is_some() {
        return even_openings(rules, candidates, count, stop, found);
    }
    let work = shortened(LINEAR_WORK, count);
    Ok(most_even(rules, &Derived::of(rules).judge(work), until(stop, candidates), count, work))
}

/// The effort of a look at each of so many openings.
fn shortened(effort: u64, count: usize) -> u64 {
    effort * THOROUGH as u64 / count.max(THOROUGH) as u64
}

/// The first candidate, and the others until a stop.
fn until(stop: &Stop, candidates: impl Iterator<Item = Opening>) -> impl Iterator<Item = Opening> {
    candidates.enumerate().take_while(|(at, _)| *at == 0 || !stop.is_requested()).map(|(_, opening)| opening)
}

/// The same among some `candidates`, whose order they keep.
pub fn even_openings(
    rules: &Rules,
    candidates: impl Iterator<Item = Opening>,
    count: usize,
    stop: &Stop,
    found: impl Fn(usize) + Sync,
) -> Result<Vec<Opening>> {
    let mut candidates = until(stop, candidates);
    let Some(network) = champion(rules) else {
        let judge = Derived::of(rules).judge(shortened(LINEAR_WORK, count));
        let is_even = |opening: &Opening| opening.game(rules).is_ok_and(|game| judge.finds_even(&game));
        return Ok(candidates.filter(is_even).take(count).collect());
    };
    let (judge, looks) = (
        Builtin::with_network("judge", network, 0),
        LOOKS.map(|(nodes, most)| (shortened(nodes, count), most)),
    );
    let (mut even, passed) = (Vec::new(), AtomicUsize::new(0));
    while even.len() < count {
        let batch: Vec<Opening> = candidates.by_ref().take((count - even.len()).max(16)).collect();
        if batch.is_empty() {
            break;
        }
        let judge_one = |agent: &mut BuiltinAgent, at: usize| {
            let passes = stop.is_requested() || is_even(agent, &batch[at].game(rules)?, looks)?;
            found(count.min(passed.fetch_add(passes.into(), Ordering::Relaxed)));
            Ok::<_, Error>(Some(passes))
        };
        let passes = in_order(0..batch.len(), || BuiltinAgent::new(&judge, &Game::new(rules), 0), judge_one)?;
        even.extend(batch.into_iter().zip(passes).filter_map(|(opening, passes)| passes.then_some(opening)));
    }
    even.truncate(count);
    Ok(even)
}

fn is_even(agent: &mut BuiltinAgent, game: &Game, looks: [(u64, f32); LOOKS.len()]) -> Result<bool> {
    agent.restart(game, 0);
    for (simulations, most) in looks {
        let analysis = agent.think_until(&Limit::default().nodes(simulations))?;
        if analysis.is_none_or(|analysis| analysis.best().value.abs() > most) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The `count` most even of some candidates, or the more even half if they run out. Long relays can make each look far
/// more `work` than is usual, and then it takes fewer.
pub(crate) fn most_even(
    rules: &Rules,
    judge: &LinearAgent,
    candidates: impl Iterator<Item = Opening>,
    count: usize,
    work: u64,
) -> Vec<Opening> {
    let looks = KEEPS_ONE_IN * count;
    let most_work = relay_work() + 4 * work * looks as u64;
    let lead = |opening: &Opening| opening.game(rules).map_or(f32::MAX, |game| judge.lead(&game).abs());
    let candidates = candidates.take(looks).enumerate();
    let judged = |(at, opening): (usize, Opening)| (lead(&opening), at, opening);
    // The work of relays is counted on this thread. Outside a pool, rayon would start its global one.
    let mut judged: Vec<_> = if rules.options().laps == 1 && rayon::current_thread_index().is_some() {
        candidates.collect::<Vec<_>>().into_par_iter().map(judged).collect()
    } else {
        candidates.take_while(|(at, _)| *at == 0 || relay_work() < most_work).map(judged).collect()
    };
    judged.sort_by(|a, b| a.0.total_cmp(&b.0));
    judged.truncate(count.min(judged.len().div_ceil(2)));
    judged.sort_by_key(|&(_, at, _)| at);
    judged.into_iter().map(|(.., opening)| opening).collect()
}
