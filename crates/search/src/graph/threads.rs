//! A graph search on several threads, which all walk the same graph.
//!
//! The arrays of nodes cannot grow while they are shared. So the search goes in *rounds*: each adds some free nodes,
//! and ends when the threads have filled those.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use kboo_rules::Error;
use kboo_util::simd::with_wide_vectors;

use super::nodes::{BLOCK, Locked, Shared};
use super::{Nodes, Walk, Walker};
use crate::context::Context;
use crate::mcts::{CLOCK_PERIOD, MAX_VISITS};
use crate::{Analysis, Budget, Evaluator, Limit, MAX_NODES, Search};

/// In a smaller graph, the threads would mostly want the same nodes.
const LEAST_VISITS: u64 = 200;
/// A round has room for this many nodes for each thread, or for a quarter more than there are.
const ROUND_NODES: usize = 2048;

impl Search {
    /// [`Search::try_run`] with a thread for each evaluator. What they find together depends on timing. So under a
    /// limit of nodes, whose result must repeat, only the first evaluator works. So it does with [`SearchOptions::plain`].
    ///
    /// # Errors
    /// Those of [`Search::try_run`].
    ///
    /// # Panics
    /// If there is no evaluator.
    ///
    /// [`SearchOptions::plain`]: crate::SearchOptions::plain
    pub fn run_on_threads(
        &mut self,
        evaluators: &mut [impl Evaluator + Send],
        limit: &Limit,
    ) -> Result<Option<Analysis>, Error> {
        evaluators.iter().try_for_each(|evaluator| self.check_rules(evaluator.rules()))?;
        let budget = &Budget::start(limit);
        let is_shared = evaluators.len() > 1 && self.context.options.is_graph && budget.nodes() == MAX_NODES;
        let kept = self.root.map_or(0, |_| self.root_visits as u64);
        let alone = if is_shared { LEAST_VISITS.saturating_sub(kept) } else { budget.nodes() };
        let mut done = self.grow(&mut evaluators[0], &budget.with_nodes(alone));
        while let Some(root) = self.root.filter(|&root| is_shared && self.is_open(root, None)) {
            if done >= MAX_NODES || budget.is_late(0, 1) {
                break;
            }
            done += self.round(root, evaluators, budget, MAX_NODES - done);
        }
        Ok(self.report(done))
    }

    /// Adds at most about `most` simulations, and gives their number.
    fn round(
        &mut self,
        root: usize,
        evaluators: &mut [impl Evaluator + Send],
        budget: &Budget,
        most: u64,
    ) -> u64 {
        let root = self.keep_within_bound(root);
        let wanted = (ROUND_NODES * evaluators.len()).max(self.tree.nodes.len() / 4);
        let room = wanted.min(self.most_nodes / 4).next_multiple_of(BLOCK);
        let is_full = self.tree.nodes.len() + room > self.most_nodes;
        let root = if is_full { self.make_room(root, self.most_nodes / 2) } else { root };
        let (is_narrow, most) = (self.tree.vectors == 1, most.min((MAX_VISITS - self.root_visits) as u64));
        let graph = Locked::new(&mut self.tree, room);
        let round = Round { context: &self.context, graph: &graph, root, budget, most, done: 0.into() };
        let work = |evaluator| {
            if is_narrow { round.work::<true>(evaluator) } else { round.work::<false>(evaluator) }
        };
        let (own, others) = evaluators.split_first_mut().expect("there is an evaluator");
        std::thread::scope(|scope| {
            others.iter_mut().for_each(|evaluator| drop(scope.spawn(|| work(evaluator))));
            work(own);
        });
        let (done, used) = (round.done.into_inner(), graph.used());
        self.tree.truncate(used);
        self.root_visits += done as i32;
        done
    }
}

struct Round<'a, 'b> {
    context: &'a Context,
    graph: &'a Locked<'b>,
    root: usize,
    budget: &'a Budget<'a>,
    most: u64,
    done: AtomicU64,
}

impl Round<'_, '_> {
    /// One thread's part. It ends when the time, the free nodes or the root's open moves are used up.
    fn work<const NARROW: bool>(&self, evaluator: &mut impl Evaluator) {
        let (context, nodes) = (self.context, Shared::<NARROW>::new(self.graph));
        let mut walker = Walker { context, nodes, walk: &mut Walk::default(), stray_value: &mut None };
        let mut done = 0;
        with_wide_vectors(
            #[inline(always)]
            || {
                for step in 0.. {
                    if walker.walk.is_at_root() {
                        let all = self.done.fetch_add(std::mem::take(&mut done), Relaxed);
                        if all >= self.most || walker.nodes.with(self.root, |root, _| root.unproven == 0) {
                            break;
                        }
                    }
                    if self.budget.is_late(step, CLOCK_PERIOD) || !walker.nodes.reserve() {
                        break;
                    }
                    done += u64::from(walker.begin(self.root, None, u64::MAX).simulate(evaluator));
                }
            },
        );
        walker.finish();
        self.done.fetch_add(done, Relaxed);
    }
}
