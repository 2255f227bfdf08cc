//! One search on several threads.
//!
//! A simulation takes less time than handing it to another thread would, so threads share out whole
//! subtrees. In each round PUCT deals the coming simulations down the top of the tree, every thread
//! grows copies of some subtrees by their share, and the copies are written back.

use kboo_rules::Error;

use crate::edges::{LANES, select};
use crate::tree::Tree;
use crate::{Analysis, Budget, Evaluator, Limit, MAX_ACTIONS, Search};

/// A smaller tree is searched on one thread.
const LEAST_VISITS: u64 = 20_000;
/// A round adds this share of the visits so far. Within it, the top of the tree learns nothing.
const ROUND_SHARE: u64 = 3;
const TASKS_PER_THREAD: u64 = 4;
/// A subtree is copied only if it gets a simulation for this many of its visits.
const VISITS_PER_SIMULATION: u64 = 16;
/// A node deals out its simulations in this many lots.
const LOTS: u64 = 64;

/// A subtree, by the nodes and actions that lead to it, and its share of a round.
struct Task {
    path: Vec<(usize, usize)>,
    node: usize,
    simulations: u64,
}

/// A subtree's copy after its simulations, with the node that each of its first nodes came from.
struct Grown {
    tree: Tree,
    origins: Vec<usize>,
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
            // The copies take as much memory as the tree, which therefore keeps to half of its bound.
            let Some(mut root) = self.root else { return done };
            if self.tree.nodes.len() > self.most_nodes * 3 / 8 {
                root = self.make_room(root, self.most_nodes / 4);
            }
            let round = (self.root_visits as u64 / ROUND_SHARE)
                .min(self.most_nodes as u64 / 8)
                .min(budget.nodes() - done);
            let mut tasks = Vec::new();
            let whole = Task { path: Vec::new(), node: root, simulations: round - round / LOTS };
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
        let lot = task.simulations / LOTS;
        for dealt in 0..LOTS {
            let action = {
                let exploration =
                    self.options.exploration_term(visits.saturating_add((dealt * lot) as i32), value);
                select(&edges, exploration, self.options.priors)
            };
            edges[action / LANES].visits[action % LANES] += lot as i32;
            shares[action] += lot;
        }
        for edge in self.tree.legal_edges(task.node) {
            let Some(node) = edge.link.open_node() else { continue };
            let path = [&task.path[..], &[(task.node, edge.action)]].concat();
            let part = Task { path, node, simulations: shares[edge.action] };
            if part.simulations > most && edge.visits as u64 > LOTS {
                self.deal(part, edge.visits, most, tasks);
            } else if part.simulations * VISITS_PER_SIMULATION >= edge.visits as u64 {
                tasks.push(part);
            }
        }
    }

    /// Gives each task in turn to the thread that has least so far, which no timing can change.
    fn work<'a>(
        &self,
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
        std::thread::scope(|scope| {
            let threads: Vec<_> = (loads.into_iter().zip(evaluators))
                .map(|((_, tasks), evaluator)| {
                    let grow = move |task| (task, self.grow_copy(task, evaluator, budget));
                    scope.spawn(move || tasks.into_iter().map(grow).collect::<Vec<_>>())
                })
                .collect();
            threads.into_iter().flat_map(|thread| thread.join().expect("a search does not panic")).collect()
        })
    }

    fn grow_copy(&self, task: &Task, evaluator: &mut impl Evaluator, budget: &Budget) -> Grown {
        if budget.is_late(0, 1) {
            return Grown { tree: Tree::default(), origins: Vec::new(), simulations: 0 };
        }
        let mut search = self.fork();
        for &(node, action) in &task.path {
            search.advance(action).expect("the tree holds legal actions");
            search.root_visits = self.tree.edge(node, action).visits;
        }
        let origins;
        (search.tree, origins) =
            self.tree.copy_below(task.node, search.root_visits as usize + task.simulations as usize);
        search.root = Some(0);
        let simulations = search.grow(evaluator, &budget.with_nodes(task.simulations));
        Grown { tree: search.tree, origins, simulations }
    }

    /// Puts a copy in its subtree's place, and carries what it found up to the root.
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
