//! A search on several threads, each of which takes some of the root's moves.
//!
//! The main thread keeps to the best move. Every other thread grows a tree of its own, for the next best move or for
//! all the rest. So below the root, each move is searched just as one thread would, and gets at least as many
//! simulations. Now and then the trees are joined, and the moves are ranked and dealt anew.

use std::cmp::Reverse;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use kboo_rules::Error;

use crate::mcts::CLOCK_PERIOD;
use crate::tree::edges::{ILLEGAL, Link};
use crate::{Analysis, Budget, Evaluator, Limit, MAX_NODES, Search, Simulations};

/// A smaller tree is searched on one thread.
const LEAST_VISITS: u64 = 16_000;
/// The same where simulations are not limited, so that none are taken from the best move.
const LEAST_VISITS_BY_TIME: u64 = 500;

impl Search {
    /// [`Search::try_run`] with a thread for each evaluator. Under a limit of nodes, the result depends on their
    /// number but not on timing. A search that picks its move by visits needs them spread as PUCT would, and so
    /// uses the first evaluator alone.
    ///
    /// # Errors
    /// [`Error::OtherRules`] if an evaluator or the oracle was made for other rules.
    ///
    /// # Panics
    /// If there is no evaluator.
    pub fn run_on_threads(
        &mut self,
        evaluators: &mut [impl Evaluator + Send],
        limit: &Limit,
    ) -> Result<Option<Analysis>, Error> {
        evaluators.iter().try_for_each(|evaluator| self.check_rules(evaluator.rules()))?;
        let (budget, (own, others)) =
            (&Budget::start(limit), evaluators.split_first_mut().expect("there is an evaluator"));
        let least = if budget.nodes() == MAX_NODES { LEAST_VISITS_BY_TIME } else { LEAST_VISITS };
        let alone = match others.is_empty() || self.options.caution.is_none() {
            true => budget.nodes(),
            false => {
                least.saturating_sub(self.root.map_or(0, |_| self.root_visits as u64)).min(budget.nodes())
            }
        };
        let done = self.grow(own, &budget.with_nodes(alone));
        let is_over = done < alone || done >= budget.nodes();
        let nodes = if is_over { done } else { self.grow_by_moves(done, own, others, budget) };
        Ok(self.report(nodes))
    }

    /// Adds to `done` simulations until the budget is spent, and gives the new total.
    fn grow_by_moves(
        &mut self,
        mut done: u64,
        own: &mut impl Evaluator,
        others: &mut [impl Evaluator + Send],
        budget: &Budget,
    ) -> u64 {
        while let Some(root) = self.root.filter(|_| done < budget.nodes() && !budget.is_late(0, 1)) {
            let ranked = self.open_moves(root);
            let helpers = others.len().min(ranked.len().saturating_sub(1));
            // The trees of the other threads must fit a quarter of the room.
            let most = (self.root_visits as u64).min(self.most_nodes as u64 / (8 * helpers as u64 + 1));
            let each = most.min((budget.nodes() - done) / (helpers as u64 + 1));
            let added = if helpers == 0 || each == 0 {
                0
            } else {
                self.grow_apart(root, &ranked, each, own, &mut others[..helpers], budget)
            };
            done += added;
            if added == 0 {
                return done + self.grow(own, &budget.with_nodes(budget.nodes() - done));
            }
        }
        done
    }

    /// The actions whose values are not exact, the most promising first.
    fn open_moves(&self, root: usize) -> Vec<usize> {
        let best = self.tree.best_edge(root).action;
        let mut edges: Vec<_> = self.tree.legal_edges(root).filter(|edge| !edge.link.is_proven()).collect();
        edges.sort_by_key(|edge| Reverse((edge.action == best, edge.visits)));
        edges.iter().map(|edge| edge.action).collect()
    }

    /// Has each thread add about `each` simulations, and gives their sum.
    fn grow_apart(
        &mut self,
        root: usize,
        ranked: &[usize],
        each: u64,
        own: &mut impl Evaluator,
        others: &mut [impl Evaluator + Send],
        budget: &Budget,
    ) -> u64 {
        let (alone, rest) = ranked[1..].split_at(others.len() - 1);
        let shares: Vec<&[usize]> = alone.chunks(1).chain([rest]).collect();
        // Under a limit of nodes, timing must play no part. Otherwise nobody need wait for the slowest.
        let (is_timed, has_finished) = (budget.nodes() == MAX_NODES, &AtomicBool::new(false));
        std::thread::scope(|scope| {
            let mut threads = Vec::new();
            for (actions, evaluator) in shares.iter().zip(others) {
                let (mut part, most) =
                    (self.part_for(root, actions, shares.len()), if is_timed { 2 * each } else { each });
                threads.push(
                    scope.spawn(move || (part.grow_until(has_finished, most, evaluator, budget), part)),
                );
            }
            let mut added = self.simulate_all(Simulations::through(ranked[0], each), 0, own, budget);
            has_finished.store(is_timed, Relaxed);
            for (thread, actions) in threads.into_iter().zip(&shares) {
                let (done, part) = thread.join().expect("a search does not panic");
                self.take_in(&part, actions);
                (self.root_visits, added) = (self.root_visits + done as i32, added + done);
            }
            added
        })
    }

    /// Adds at most `most` simulations until a flag is set, and gives their number.
    fn grow_until(
        &mut self,
        flag: &AtomicBool,
        most: u64,
        evaluator: &mut impl Evaluator,
        budget: &Budget,
    ) -> u64 {
        let (mut done, mut before) = (0, None);
        while !flag.load(Relaxed) && before.replace(done) != Some(done) {
            done = self.simulate_all(
                Simulations::by_puct(CLOCK_PERIOD.min(most - done)),
                done,
                evaluator,
                budget,
            );
        }
        done
    }

    /// A search of the same game, with a copy of what lies behind these actions of the root. It tries no others.
    fn part_for(&self, root: usize, actions: &[usize], parts: usize) -> Self {
        let mut part = Self::new(&self.game, self.options);
        (part.oracle, part.root, part.root_visits) = (self.oracle.clone(), Some(0), self.root_visits);
        part.most_nodes = self.most_nodes / (4 * parts);
        part.tree.clear(self.game.rules().action_count());
        part.tree.push_copy(&self.tree, root);
        for action in self.game.state().legal().filter(|action| !actions.contains(action)) {
            let (edges, lane) = part.tree.lane_mut(0, action);
            (edges.values[lane], edges.links[lane]) = (ILLEGAL, Link::NONE);
            part.tree.nodes[0].unproven &= !(1 << action);
        }
        part.tree.copy_below(0, &self.tree, root, actions);
        part
    }

    /// Replaces what lies behind these actions of the root by what a part has made of them.
    fn take_in(&mut self, part: &Self, actions: &[usize]) {
        let mut root = self.root.expect("the root has been evaluated");
        if self.tree.nodes.len() + part.tree.nodes.len() > self.most_nodes {
            root = self.make_room(root, self.most_nodes / 2);
        }
        for &action in actions {
            let (found, (edges, lane)) = (part.tree.edge(0, action), self.tree.lane_mut(root, action));
            (edges.values[lane], edges.visits[lane]) = (found.value, found.visits);
            edges.links[lane] = found.link.moved(None);
            self.tree.nodes[root].unproven &= part.tree.nodes[0].unproven | !(1 << action);
        }
        self.tree.copy_below(root, &part.tree, 0, actions);
    }
}
