//! Deciding one goal: threads search in stretches, between which the solver's tables grow.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread::{Builder, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use kboo_rules::{Game, Seat};
use kboo_search::Budget;
use kboo_util::{Error, Result};

use super::attempt::{Attempt, attempt};
use super::search::{STACK_BYTES, Searcher};
use super::solver::{NODES_ALONE, ResultSolver};
use super::team::Team;
use crate::line::{Goal, Line};

const REPORT_PERIOD: Duration = Duration::from_millis(250);
const SAVE_PERIOD: Duration = Duration::from_secs(300);

impl ResultSolver<'_> {
    /// Who reaches a goal, and if that is the mover, by which actions. The search stops at `end` positions in all.
    /// With `needs_move` it searches even if the tables know the winner.
    pub(super) fn decide(
        &mut self,
        game: &Game,
        goal: Goal,
        needs_move: bool,
        budget: &Budget,
        end: u64,
        report: &impl Fn(&Attempt),
    ) -> Result<Option<(Seat, Vec<usize>)>> {
        let began = self.nodes;
        loop {
            let next_level = self.grow_tables(game, budget);
            if let Some(decided) =
                without_search(&Line::new(game, goal, self.tables())).filter(|_| !needs_move)
            {
                return Ok(Some(decided));
            }
            let (full, is_alone) = (self.make_room(), self.nodes < began + NODES_ALONE);
            let pause = [end, full, next_level, if is_alone { began + NODES_ALONE } else { u64::MAX }];
            let nodes = pause.into_iter().fold(u64::MAX, u64::min).saturating_sub(self.nodes);
            let threads = if is_alone { 1 } else { self.guides.len() };
            if let Some((winner, action)) =
                self.search(game, goal, &budget.with_nodes(nodes), threads, report)?
            {
                return Ok(Some((winner, vec![action])));
            } else if self.nodes >= end || budget.is_late(0, 1) {
                return Ok(None);
            }
        }
    }

    /// Searches on so many threads until one has decided the goal, or the budget is spent.
    fn search(
        &mut self,
        game: &Game,
        goal: Goal,
        budget: &Budget,
        threads: usize,
        report: &impl Fn(&Attempt),
    ) -> Result<Option<(Seat, usize)>> {
        let (team, mut guides) = (&Team::new(budget, threads), std::mem::take(&mut self.guides));
        team.count(0);
        let (tables, known, mut saved) = (self.tables(), &self.known, Instant::now());
        let found = std::thread::scope(|scope| {
            let (sender, receiver) = channel();
            for guide in &mut guides[..threads] {
                let (line, sender) = (Line::new(game, goal, tables), sender.clone());
                let root = line.root();
                let prove = move || {
                    Searcher::new(line, known, team, &mut **guide)
                        .prove(&root)
                        .map(|found| sender.send(found))
                };
                spawn(scope, prove).inspect_err(|_| team.stop())?;
            }
            drop(sender);
            loop {
                match receiver.recv_timeout(REPORT_PERIOD) {
                    Err(RecvTimeoutError::Timeout) => {
                        report(&attempt(Line::new(game, goal, tables), known, self.nodes + team.nodes()));
                    }
                    ended => {
                        team.stop();
                        return Ok(ended.ok());
                    }
                }
                if saved.elapsed() >= SAVE_PERIOD {
                    self.save(team.nodes());
                    saved = Instant::now();
                }
            }
        });
        (self.guides, self.nodes) = (guides, self.nodes + team.nodes());
        found
    }
}

/// Starts a thread whose stack has room for the longest line.
pub(super) fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<ScopedJoinHandle<'scope, T>> {
    let started = Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
    started.map_err(|cause| Error::Failed(format!("cannot start a thread: {cause}")))
}

/// Who reaches the goal from the game's own position, and by which actions, if the rules or the tables tell.
fn without_search(line: &Line) -> Option<(Seat, Vec<usize>)> {
    let (game, root) = (line.game, line.root());
    if let Some(winner) = line.winner_by_rules(&root) {
        return Some((winner, game.state().legal().collect()));
    }
    let (winner, choices) = (line.winner_by_tables(&root)?, line.tables?.choices(game));
    Some((winner, choices.iter().map(|choices| choices[0].action).collect()))
}
