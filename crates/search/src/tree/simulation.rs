//! One simulation: down the tree by PUCT, a new node, and its value back up.
//!
//! Functions with the parameter `NARROW` may be told that each node has one vector of edges, as in most games.
//! Their code then has no loop over vectors.

use kboo_rules::{Position, State};

use crate::tree::edges::{Link, select};
use crate::tree::{Node, Parents};
use crate::{Evaluator, Search};

impl Search {
    /// The position that the next simulation will evaluate, if it needs one.
    pub(crate) fn next_leaf_in_tree(&mut self, root: usize, first: Option<usize>) -> Option<State> {
        let (node, action, link) = self.descend::<false>(root, first);
        let state = (!link.is_proven()).then(|| self.state_after(node, action))?;
        self.context.known_value(&self.tree.nodes[node].state, &state).is_none().then_some(state)
    }

    /// Walks down by PUCT, from the action `first` if that is given. Then it adds the position
    /// that it comes to, and carries its value back up. That is one simulation.
    #[inline(always)]
    pub(crate) fn simulate_in_tree<const NARROW: bool>(
        &mut self,
        root: usize,
        first: Option<usize>,
        evaluator: &mut impl Evaluator,
    ) -> u32 {
        let (node, action, link) = self.descend::<NARROW>(root, first);
        let (vector, lane) = self.tree.place::<NARROW>(node, action);
        // `value` is always that of the mover at the edge being updated.
        let (link, mut value) = if link.is_proven() {
            (link, self.tree.edges[vector].values[lane])
        } else {
            self.expand(node, action, evaluator)
        };
        self.tree.edges[vector].links[lane] = link;
        let mut exact = link.is_proven();
        for depth in (0..self.path.len()).rev() {
            let (node, action) = (self.path[depth].0 as usize, self.path[depth].1 as usize);
            let (vector, lane) = self.tree.place::<NARROW>(node, action);
            let edges = &mut self.tree.edges[vector];
            let (link, mean, visits) = (edges.links[lane], edges.values[lane], edges.visits[lane] + 1);
            if depth + 1 < self.path.len() {
                value = link.flip_view(value);
            }
            let mean = mean + (value - mean) / visits as f32;
            edges.visit(lane, 1, mean);
            if let Some(child) = link.node() {
                self.tree.choices[child] = self.choose::<NARROW>(child, visits) as u8;
            }
            if exact {
                (exact, value) = self.prove(node, action, value);
            }
        }
        1
    }

    /// Follows the choices to the last edge, and notes the way. Gives that edge's node, action and link.
    #[inline(always)]
    fn descend<const NARROW: bool>(&mut self, root: usize, first: Option<usize>) -> (usize, usize, Link) {
        self.path.clear();
        let mut action = match first {
            Some(action) => action,
            None => self.choose::<NARROW>(root, self.root_visits),
        };
        let mut node = root;
        loop {
            let (vector, lane) = self.tree.place::<NARROW>(node, action);
            let link = self.tree.edges[vector].links[lane];
            self.path.push((node as u32, action as u32));
            match link.open_node() {
                Some(child) => (node, action) = (child, self.tree.choices[child].into()),
                None => return (node, action, link),
            }
        }
    }

    /// The action for the next simulation through a node of this many visits.
    #[inline(always)]
    fn choose<const NARROW: bool>(&self, node: usize, visits: i32) -> usize {
        let edges =
            if NARROW { std::slice::from_ref(&self.tree.edges[node]) } else { self.tree.edges_of(node) };
        select(edges, self.context.options.exploration_term(visits), self.context.options.priors)
    }

    /// Gives an edge its exact value. Says whether the node's is now exact too, and what to carry up.
    fn prove(&mut self, node: usize, action: usize, value: f32) -> (bool, f32) {
        let (edges, lane) = self.tree.lane_mut(node, action);
        (edges.values[lane], edges.links[lane]) = (value, edges.links[lane].proven());
        self.tree.nodes[node].unproven &= !(1 << action);
        if self.tree.nodes[node].unproven == 0 {
            (true, self.tree.best_edge(node).value)
        } else {
            (false, value)
        }
    }

    /// Plays an action at the end of the path. Gives the edge's link and its value for that mover.
    #[inline(always)]
    fn expand(&mut self, node: usize, action: usize, evaluator: &mut impl Evaluator) -> (Link, f32) {
        let (state, parent) = (self.state_after(node, action), &self.tree.nodes[node].state);
        if let Some(value) = self.context.known_value(parent, &state) {
            return (self.context.link_to_result(), value);
        }
        let same_mover = state.mover() == parent.mover();
        let (child, value) = self.add_node(&state, evaluator);
        let link = Link::to(child, same_mover);
        (link, link.flip_view(value))
    }

    #[inline(always)]
    fn state_after(&self, node: usize, action: usize) -> State {
        self.context.game.rules().after_unchecked(
            &self.tree.nodes[node].state,
            action,
            #[inline(always)]
            |position| self.repeats(position),
        )
    }

    #[inline(always)]
    fn repeats(&self, position: &Position) -> bool {
        let key = position.key();
        let same =
            |node: usize| self.tree.keys[node] == key && self.tree.nodes[node].state.position() == position;
        self.path.iter().any(|&(node, _)| same(node as usize)) || self.context.game.has_seen(position)
    }

    #[inline(always)]
    pub(crate) fn add_node(&mut self, state: &State, evaluator: &mut impl Evaluator) -> (usize, f32) {
        // Worked out here, the key is shared with an evaluator's cache.
        let key = state.position().key();
        let (logits, value, guess) = self.context.evaluate::<false>(state, evaluator, &mut self.stray_value);
        (self.tree.push(&Node::new(state, value, Parents::Private), key, &logits, guess), value)
    }
}
