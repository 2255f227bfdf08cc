//! One search on several threads.
//!
//! A simulation takes less time than handing it to another thread would, so threads share out whole
//! subtrees. In each round PUCT deals the coming simulations down the top of the tree, and every thread grows
//! some subtrees by their share. It works on copies of the nodes that it passes, which are then written back.

use std::sync::Arc;

use kboo_rules::Error;

use crate::edges::{LANES, select};
use crate::mcts::CLOCK_PERIOD;
use crate::tree::Tree;
use crate::{Analysis, Budget, Evaluator, Limit, MAX_ACTIONS, Search, with_wide_vectors};

/// A smaller tree is searched on one thread.
const LEAST_VISITS: u64 = 8_000;
/// A round adds the visits so far divided by this. Within it, the top of the tree learns nothing, which costs strength.
const ROUND_SHARE: u64 = 16;
const TASKS_PER_THREAD: u64 = 2;
/// A subtree that would get fewer simulations is left to the main thread.
const LEAST_SIMULATIONS: u64 = 8;
/// A node deals out its simulations in up to this many lots.
const LOTS: u64 = 32;

/// A subtree, by the nodes and actions that lead to it, and its share of a round.
struct Task {
    path: Vec<(usize, usize)>,
    node: usize,
    simulations: u64,
}

/// The nodes of a subtree that its simulations have passed or added.
struct Grown {
    tree: Tree,
    /// For each of them, the node that it was copied from, unless it is new.
    origins: Vec<Option<usize>>,
    simulations: u64,
}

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
        let (budget, threads, mut done) = (Budget::start(limit), evaluators.len() as u64, 0);
        if threads == 1 {
            return self.grow(&mut evaluators[0], &budget);
        }
        let mut alone = LEAST_VISITS.saturating_sub(self.root.map_or(0, |_| self.root_visits as u64));
        loop {
            let asked = alone.min(budget.nodes() - done);
            let added = self.grow(&mut evaluators[0], &budget.with_nodes(asked));
            done += added;
            if added < asked || done == budget.nodes() || budget.is_late(0, 1) {
                return done;
            }
            let Some(mut root) = self.root else { return done };
            let round = (self.root_visits as u64 / ROUND_SHARE)
                .min(self.most_nodes as u64 / 16)
                .min(budget.nodes() - done);
            // A round's nodes take room twice, and the copies beside them about as much again.
            if self.tree.nodes.len() + 4 * round as usize > self.most_nodes {
                root = self.make_room(root, self.most_nodes / 2);
            }
            let mut tasks = Vec::new();
            let whole = Task { path: Vec::new(), node: root, simulations: round };
            self.deal(whole, self.root_visits, (round / (TASKS_PER_THREAD * threads)).max(LOTS), &mut tasks);
            tasks.sort_by_key(|task| std::cmp::Reverse(task.simulations));
            let grown = self.work(&tasks, evaluators, &budget);
            let shared: u64 = grown.into_iter().map(|(task, grown)| self.write_back(task, &grown)).sum();
            done += shared;
            // What no task took goes where plain PUCT finds it most needed.
            alone = (round - shared).max(1);
        }
    }

    /// Splits a task among its node's subtrees, until none has more than `most` simulations.
    fn deal(&self, task: Task, visits: i32, most: u64, tasks: &mut Vec<Task>) {
        let (mut edges, mut shares) = (self.tree.edges_of(task.node).to_vec(), [0; MAX_ACTIONS]);
        let value = self.tree.best_edge(task.node).value;
        let lots = LOTS.min(task.simulations);
        for lot in 0..lots {
            let [dealt, next] = [lot, lot + 1].map(|lot| task.simulations * lot / lots);
            let exploration = self.options.exploration_term(visits.saturating_add(dealt as i32), value);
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

    /// Gives each task in turn to the thread that has least so far, which no timing can change.
    fn work<'a>(
        &mut self,
        tasks: &'a [Task],
        evaluators: &mut [impl Evaluator + Send],
        budget: &Budget,
    ) -> Vec<(&'a Task, Grown)> {
        let mut loads: Vec<(u64, Vec<&Task>)> = vec![Default::default(); evaluators.len().min(tasks.len())];
        for task in tasks {
            let load = loads.iter_mut().min_by_key(|load| load.0).expect("there is a thread");
            load.0 += task.simulations;
            load.1.push(task);
        }
        if self.options.shares_transpositions {
            self.tree.index.update(&self.tree.keys);
        }
        let whole = Arc::new(std::mem::take(&mut self.tree));
        let grown = std::thread::scope(|scope| {
            let (search, whole) = (&*self, &whole);
            let mut jobs = loads.into_iter().zip(evaluators).map(|((_, tasks), evaluator)| {
                move || {
                    tasks
                        .into_iter()
                        .map(|task| (task, search.grow_part(whole, task, evaluator, budget)))
                        .collect::<Vec<_>>()
                }
            });
            let (own, others) = (jobs.next(), jobs.map(|job| scope.spawn(job)).collect::<Vec<_>>());
            let theirs =
                others.into_iter().flat_map(|thread| thread.join().expect("a search does not panic"));
            own.into_iter().flat_map(|job| job()).chain(theirs).collect()
        });
        self.tree = Arc::into_inner(whole).expect("the parts are done with it");
        grown
    }

    /// Runs a task's simulations in a tree of their own.
    fn grow_part(
        &self,
        whole: &Arc<Tree>,
        task: &Task,
        evaluator: &mut impl Evaluator,
        budget: &Budget,
    ) -> Grown {
        let mut part = Self::new(&self.game, self.options);
        for &(node, action) in &task.path {
            part.advance(action).expect("the tree holds legal actions");
            part.root_visits = whole.edge(node, action).visits;
        }
        (part.oracle, part.whole) = (self.oracle.clone(), Some(whole.clone()));
        part.tree.clear(self.game.rules().action_count());
        part.tree.push_copy(whole, task.node);
        let (mut origins, mut simulations) = (vec![Some(task.node)], 0);
        with_wide_vectors(
            #[inline(always)]
            || {
                while simulations < task.simulations
                    && part.is_open(0, None)
                    && !budget.is_late(simulations, CLOCK_PERIOD)
                {
                    part.copy_next_path(whole, &mut origins);
                    if whole.vectors == 1 {
                        part.simulate::<true>(0, None, evaluator);
                    } else {
                        part.simulate::<false>(0, None, evaluator);
                    }
                    origins.resize(part.tree.nodes.len(), None);
                    simulations += 1;
                }
            },
        );
        Grown { tree: part.tree, origins, simulations }
    }

    /// Copies those nodes of `whole` that the next simulation will pass, and that this part lacks.
    #[inline(always)]
    fn copy_next_path(&mut self, whole: &Tree, origins: &mut Vec<Option<usize>>) {
        let (mut node, mut action, link) = self.descend::<false>(0, None);
        let mut origin = origins[node].filter(|_| !link.is_proven());
        while let Some(next) = origin.and_then(|origin| whole.edge(origin, action).link.open_node()) {
            let copy = self.tree.push_copy(whole, next);
            self.tree.relink(node, action, Some(copy));
            origins.push(Some(next));
            (node, action, origin) = (copy, whole.choices[next].into(), Some(next));
        }
    }

    /// Writes a part back, and carries what it found up to the root.
    fn write_back(&mut self, task: &Task, Grown { tree, origins, simulations }: &Grown) -> u64 {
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
