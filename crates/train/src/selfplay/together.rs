//! Many games under way at once, so that their positions can be evaluated in batches.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use kboo_search::{BatchEvaluator, decide_batch};
use kboo_util::{Error, Result};

use super::opposition::Opposition;
use super::plan::SelfPlay;
use super::played::PlayedGame;
use super::worker::{GameWorker, Turn};

/// Games that one thread plays move by move. Each worker has the number of its game, once it has begun one.
struct Group(Vec<(GameWorker, Option<usize>)>);

impl Group {
    fn new(plan: &SelfPlay, size: usize) -> Self {
        Self((0..size).map(|_| (GameWorker::new(&plan.parameters), None)).collect())
    }

    /// Makes a move in its games, and gives those that were over, with their numbers. A new game takes the place of
    /// each, as long as there are `numbers`.
    fn step(
        &mut self,
        plan: &SelfPlay,
        mut numbers: impl Iterator<Item = usize>,
        opposition: &mut Opposition,
        evaluator: &mut impl BatchEvaluator<Error: Into<Error>>,
    ) -> Result<Vec<(usize, PlayedGame)>> {
        let (mut played, mut searching, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
        for (worker, number) in &mut self.0 {
            let turn = loop {
                if let Some(number) = *number {
                    match worker.play_until_choice()? {
                        Turn::Nobody => played.push((number, worker.finish(opposition))),
                        turn => break turn,
                    }
                    plan.finished.advance();
                }
                *number = numbers.next();
                let Some(next) = *number else { break Turn::Nobody };
                worker.begin(next, opposition)?;
            };
            match turn {
                Turn::Evaluator => searching.push(worker),
                Turn::Opponent => waiting.push(worker),
                Turn::Nobody => {}
            }
        }
        // The opponents move first, so that all games are then searched together.
        if waiting.is_empty() {
            let items = searching.iter_mut().map(|worker| worker.batch_item()).collect();
            let found = decide_batch(items, evaluator, &plan.limit()).map_err(Into::into)?;
            let found = found.iter().flatten().filter(|_| !plan.parameters.stop.is_requested());
            searching.iter_mut().zip(found).try_for_each(|(worker, targets)| worker.play(targets))?;
        } else {
            GameWorker::reply(&mut waiting, opposition)?;
        }
        self.0.retain(|(_, number)| number.is_some());
        Ok(played)
    }
}

/// Plays the games of these numbers on this thread, `at_once` of them at a time.
pub(super) fn play_together(
    plan: &SelfPlay,
    mut numbers: Range<usize>,
    at_once: usize,
    evaluator: &mut impl BatchEvaluator<Error: Into<Error>>,
) -> Result<Vec<PlayedGame>> {
    let (mut group, mut played) = (Group::new(plan, at_once.min(numbers.len())), Vec::new());
    let opposition = &mut Opposition::new(&plan.parameters.opponents);
    while !group.0.is_empty() && !plan.parameters.stop.is_requested() {
        played.extend(group.step(plan, &mut numbers, opposition, evaluator)?);
    }
    played.sort_by_key(|&(number, _)| number);
    Ok(played.into_iter().map(|(_, game)| game).collect())
}

/// Games without an opponent that go on from one iteration to the next, each time with the newest network. Were all
/// played to their end, the batches would dwindle with the last few, and leave a GPU idle.
pub(crate) struct InFlight {
    games: usize,
    /// The number of groups, each with a thread.
    threads: usize,
    groups: Vec<Group>,
    next_number: AtomicUsize,
    /// The games that have ended, and that no iteration has taken yet.
    ended: Vec<PlayedGame>,
    /// The simulations of the games that have been taken.
    taken_simulations: u64,
}

impl InFlight {
    pub fn new(games: usize, threads: usize) -> Self {
        Self {
            games,
            threads: threads.min(games),
            groups: Vec::new(),
            next_number: 0.into(),
            ended: Vec::new(),
            taken_simulations: 0,
        }
    }

    /// All simulations so far, also of the games that are under way.
    pub fn simulations(&self) -> u64 {
        let under_way = self.groups.iter().flat_map(|group| &group.0).map(|(worker, _)| worker.simulations());
        self.taken_simulations + under_way.chain(self.ended.iter().map(|game| game.simulations)).sum::<u64>()
    }

    /// Plays until the plan's number of games have ended, and gives those. Each thread calls `evaluator` to get its own.
    pub fn play<E: BatchEvaluator<Error = Error>>(
        &mut self,
        plan: &SelfPlay,
        evaluator: impl Fn() -> E + Sync,
    ) -> Result<Vec<PlayedGame>> {
        let Self { games, threads, groups, next_number, ended, taken_simulations } = self;
        groups.extend((groups.len()..*threads).map(|group| Group::new(plan, (*games + group) / *threads)));
        let (wanted, shared, has_failed) =
            (plan.parameters.settings.games, Mutex::new(&mut *ended), AtomicBool::new(false));
        let so_far = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let work = |group: &mut Group| {
            let (evaluator, opposition) = (&mut evaluator(), &mut Opposition::new(&[]));
            while so_far().len() < wanted && !plan.parameters.stop.is_requested() && !has_failed.load(Relaxed)
            {
                // Where tables decide whole games, a step would otherwise never end.
                let numbers =
                    std::iter::repeat_with(|| next_number.fetch_add(1, Relaxed)).take(wanted + *games);
                let played = group.step(plan, numbers, opposition, evaluator);
                let played = played.inspect_err(|_| has_failed.store(true, Relaxed))?;
                so_far().extend(played.into_iter().map(|(_, game)| game));
            }
            Ok::<_, Error>(())
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = groups.iter_mut().map(|group| scope.spawn(|| work(group))).collect();
            let joined = threads.into_iter().map(|thread| thread.join());
            joined
                .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .fold(Ok(()), Result::and)
        })?;
        groups.retain(|group| !group.0.is_empty());
        let taken: Vec<PlayedGame> = ended.drain(..wanted.min(ended.len())).collect();
        *taken_simulations += taken.iter().map(|game| game.simulations).sum::<u64>();
        Ok(taken)
    }
}

#[cfg(test)]
mod tests {
    use kboo_net::Weights;
    use kboo_run::Config;
    use kboo_util::random::derive;

    use super::*;
    use crate::evaluator_in_burn;

    #[test]
    fn games_in_flight_are_whole_games_of_the_plan_and_none_comes_twice() {
        let mut config =
            Config::from_toml("game.houses = 3 \n selfplay = { games = 5, simulations = 4 }").unwrap();
        let evaluator =
            evaluator_in_burn(&Weights::random(&config.rules, &[8], &mut derive(0, "test", &[])).unwrap());
        let (plan, mut in_flight) = (SelfPlay::new(&config).unwrap(), InFlight::new(12, 3));
        let mut found = Vec::new();
        for iteration in 1..=4 {
            let games = in_flight.play(&plan.clone().iteration(iteration), || evaluator.clone()).unwrap();
            assert_eq!(plan.data(games.clone()).unwrap().scores().len(), 5);
            found.extend(games);
        }
        assert!(in_flight.simulations() > found.iter().map(|game| game.simulations).sum());

        config.selfplay.games = in_flight.next_number.into_inner();
        let all = SelfPlay::new(&config).unwrap().play_together(&mut evaluator.clone(), 12).unwrap();
        let mut left = Vec::from_iter(all.games().iter().map(|game| &game.actions));
        for game in &found {
            left.swap_remove(
                left.iter().position(|&actions| *actions == game.actions).expect("it is one of them"),
            );
        }
    }
}
