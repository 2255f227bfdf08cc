//! Growing a subtree apart from its tree, which other threads read meanwhile.

use std::sync::Arc;

use kboo_util::simd::with_wide_vectors;

use crate::mcts::CLOCK_PERIOD;
use crate::tree::Tree;
use crate::{Budget, Evaluator, Search};

/// A subtree, by the nodes and actions that lead to it, and its share of a round.
pub(crate) struct Task {
    pub path: Vec<(usize, usize)>,
    pub node: usize,
    pub simulations: u64,
}

/// The nodes of a subtree that its simulations have passed or added.
pub(crate) struct Grown {
    pub task: Task,
    pub tree: Tree,
    /// For each of them, the node that it was copied from, unless it is new.
    pub origins: Vec<Option<usize>>,
    pub simulations: u64,
}

impl Search {
    /// Does the tasks for `whole`, which is a tree of this search's game.
    pub(crate) fn grow_parts(
        &self,
        whole: &Arc<Tree>,
        tasks: Vec<Task>,
        evaluator: &mut impl Evaluator,
        budget: &Budget,
    ) -> Vec<Grown> {
        tasks.into_iter().map(|task| self.grow_part(whole, task, evaluator, budget)).collect()
    }

    /// Runs a task's simulations in a tree of their own.
    fn grow_part(
        &self,
        whole: &Arc<Tree>,
        task: Task,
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
                    part.simulate(0, None, evaluator);
                    origins.resize(part.tree.nodes.len(), None);
                    simulations += 1;
                }
            },
        );
        Grown { task, tree: part.tree, origins, simulations }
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
}
