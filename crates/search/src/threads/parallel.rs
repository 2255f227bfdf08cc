//! One search on several threads.
//!
//! A simulation takes less time than handing it to another thread would, so threads share out whole subtrees.
//! A search that picks its move by value splits the root's moves among them; see `split.rs`.
//!
//! One that picks by visits must spread them as PUCT would. In each round PUCT deals the coming simulations down the top of the tree, and every thread grows
//! some subtrees by their share. It works on copies of the nodes that it passes, which are then written back.

use std::sync::Arc;

use kboo_rules::Error;

use crate::threads::helper::Helper;
use crate::threads::parts::{Grown, Task};
use crate::tree::Tree;
use crate::tree::edges::{LANES, select};
use crate::{Analysis, Budget, Evaluator, Limit, MAX_ACTIONS, MAX_NODES, Search};

/// A smaller tree is searched on one thread.
const LEAST_VISITS: u64 = 16_000;
/// The same where the root's moves are split, and simulations are not limited, so that none are taken from the best move.
const LEAST_VISITS_BY_TIME: u64 = 500;
/// A round adds the visits so far divided by this. Within it, the top of the tree learns nothing, which costs strength.
const ROUND_SHARE: u64 = 16;
const TASKS_PER_THREAD: u64 = 2;
/// A subtree that would get fewer simulations is left to the main thread.
const LEAST_SIMULATIONS: u64 = 8;
/// A node deals out its simulations in up to this many lots.
const LOTS: u64 = 32;

impl Search {
    /// [`Search::try_run`] with a thread for each evaluator. Under a limit of nodes, the result depends
    /// on their number but not on timing.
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
        let nodes = self.grow_on_threads(evaluators, limit);
        Ok(self.report(nodes))
    }

    fn grow_on_threads(&mut self, evaluators: &mut [impl Evaluator + Send], limit: &Limit) -> u64 {
        let (budget, (own, others)) =
            (&Budget::start(limit), evaluators.split_first_mut().expect("there is an evaluator"));
        if others.is_empty() {
            return self.grow(own, budget);
        }
        let splits = self.options.caution.is_some();
        let least = if splits && budget.nodes() == MAX_NODES { LEAST_VISITS_BY_TIME } else { LEAST_VISITS };
        let alone = least.saturating_sub(self.root.map_or(0, |_| self.root_visits as u64));
        let done = self.grow(own, &budget.with_nodes(alone.min(budget.nodes())));
        if done < alone || done == budget.nodes() {
            return done;
        } else if splits {
            return self.grow_by_moves(done, own, others, budget);
        }
        let mut blank = Self::new(&self.game, self.options);
        blank.oracle.clone_from(&self.oracle);
        std::thread::scope(|scope| {
            let helpers = others.iter_mut().map(|evaluator| Helper::spawn(scope, &blank, evaluator, budget));
            let helpers: Vec<Helper> = helpers.collect();
            self.grow_in_rounds(done, own, &helpers, budget)
        })
    }

    /// Adds rounds to `done` simulations until the budget is spent, and gives the new total.
    fn grow_in_rounds(
        &mut self,
        mut done: u64,
        own: &mut impl Evaluator,
        helpers: &[Helper],
        budget: &Budget,
    ) -> u64 {
        while let Some(mut root) = self.root.filter(|_| done < budget.nodes() && !budget.is_late(0, 1)) {
            let round = (self.root_visits as u64 / ROUND_SHARE)
                .min(self.most_nodes as u64 / 16)
                .min(budget.nodes() - done);
            // A round's nodes take room twice, and the copies beside them about as much again.
            if self.tree.nodes.len() + 4 * round as usize > self.most_nodes {
                root = self.make_room(root, self.most_nodes / 2);
            }
            let (mut tasks, most) = (Vec::new(), round / (TASKS_PER_THREAD * (helpers.len() as u64 + 1)));
            self.deal(
                Task { path: Vec::new(), node: root, simulations: round },
                self.root_visits,
                most.max(LOTS),
                &mut tasks,
            );
            let grown = self.work(tasks, own, helpers, budget);
            let shared: u64 = grown.iter().map(|grown| self.write_back(grown)).sum();
            // What no task took goes where plain PUCT finds it most needed.
            let asked = (round - shared).max(1).min(budget.nodes() - done - shared);
            let added = self.grow(own, &budget.with_nodes(asked));
            done += shared + added;
            if added < asked {
                break;
            }
        }
        done
    }

    /// Gives each task in turn to the thread that has least so far, which no timing can change.
    fn work(
        &mut self,
        mut tasks: Vec<Task>,
        own: &mut impl Evaluator,
        helpers: &[Helper],
        budget: &Budget,
    ) -> Vec<Grown> {
        let mut loads: Vec<(u64, Vec<Task>)> = (0..=helpers.len()).map(|_| Default::default()).collect();
        tasks.sort_by_key(|task| std::cmp::Reverse(task.simulations));
        for task in tasks {
            let load = loads.iter_mut().min_by_key(|load| load.0).expect("there is a thread");
            load.0 += task.simulations;
            load.1.push(task);
        }
        if self.options.shares_transpositions {
            self.tree.index.update(&self.tree.keys);
        }
        let whole = Arc::new(std::mem::take(&mut self.tree));
        helpers
            .iter()
            .zip(loads.drain(1..))
            .for_each(|(helper, (_, tasks))| helper.give(whole.clone(), tasks));
        let mut grown = self.grow_parts(&whole, loads.remove(0).1, own, budget);
        grown.extend(helpers.iter().flat_map(Helper::take));
        self.tree = Arc::into_inner(whole).expect("the helpers are done with it");
        grown
    }

    /// Splits a task among its node's subtrees, until none has more than `most` simulations.
    fn deal(&self, task: Task, visits: i32, most: u64, tasks: &mut Vec<Task>) {
        let (mut edges, mut shares) = (self.tree.edges_of(task.node).to_vec(), [0; MAX_ACTIONS]);
        let lots = LOTS.min(task.simulations);
        for lot in 0..lots {
            let [dealt, next] = [lot, lot + 1].map(|lot| task.simulations * lot / lots);
            let exploration = self.options.exploration_term(visits.saturating_add(dealt as i32));
            let action = select(&edges, exploration, self.options.priors);
            edges[action / LANES].visits[action % LANES] += (next - dealt) as i32;
            shares[action] += next - dealt;
        }
        for edge in self.tree.legal_edges(task.node) {
            let Some(node) = edge.link.open_node() else { continue };
            let path = [&task.path[..], &[(task.node, edge.action)]].concat();
            let part = Task { path, node, simulations: shares[edge.action] };
            if part.simulations > most && edge.visits as u64 > LOTS {
                self.deal(part, edge.visits, most, tasks);
            } else if part.simulations >= LEAST_SIMULATIONS {
                tasks.push(part);
            }
        }
    }

    /// Writes a part back, and carries what it found up to the root.
    fn write_back(&mut self, Grown { task, tree, origins, simulations }: &Grown) -> u64 {
        if *simulations == 0 {
            return 0;
        }
        let sum = |tree: &Tree, node| -> f64 {
            tree.legal_edges(node).map(|edge| f64::from(edge.visits) * f64::from(edge.value)).sum()
        };
        let mut found = (sum(tree, 0) - sum(&self.tree, task.node)) as f32;
        self.tree.graft(tree, origins);
        for &(node, action) in task.path.iter().rev() {
            let (edges, lane) = self.tree.lane_mut(node, action);
            found = edges.links[lane].flip_view(found);
            edges.visits[lane] += *simulations as i32;
            edges.values[lane] +=
                (found - *simulations as f32 * edges.values[lane]) / edges.visits[lane] as f32;
            self.choose_below(node, action);
        }
        self.root_visits += *simulations as i32;
        *simulations
    }
}
