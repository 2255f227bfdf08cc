//! One simulation: down the tree by PUCT, a new node, and its value back up.
//!
//! Functions with the parameter `NARROW` may be told that each node has one vector of edges, as in most games.
//! Their code then has no loop over vectors.

use kboo_rules::{Position, Reward, State};

use crate::tree::edges::{Guess, Link, select};
use crate::{Evaluator, MAX_ACTIONS, Search};

impl Search {
    /// The position that the next simulation will evaluate, if it needs one.
    pub(crate) fn next_leaf(&mut self, root: usize, first: Option<usize>) -> Option<State> {
        let (node, action, link) = self.descend::<false>(root, first);
        let state = (!link.is_proven()).then(|| self.state_after(node, action))?;
        self.known_value(node, &state).is_none().then_some(state)
    }

    /// Walks down by PUCT, from the action `first` if that is given. Then it adds the position
    /// that it comes to, and carries its value back up.
    #[inline(always)]
    pub(crate) fn simulate(&mut self, root: usize, first: Option<usize>, evaluator: &mut impl Evaluator) {
        if self.tree.vectors == 1 {
            self.simulate_in::<true>(root, first, evaluator);
        } else {
            self.simulate_in::<false>(root, first, evaluator);
        }
    }

    #[inline(always)]
    fn simulate_in<const NARROW: bool>(
        &mut self,
        root: usize,
        first: Option<usize>,
        evaluator: &mut impl Evaluator,
    ) {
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
            edges.visit(lane, mean);
            if let Some(child) = link.node() {
                self.tree.choices[child] = self.choose::<NARROW>(child, visits) as u8;
            }
            if exact {
                (exact, value) = self.prove(node, action, value);
            }
        }
        self.root_visits += 1;
    }

    /// Follows the choices to the last edge, and notes the way. Gives that edge's node, action and link.
    #[inline(always)]
    pub(crate) fn descend<const NARROW: bool>(
        &mut self,
        root: usize,
        first: Option<usize>,
    ) -> (usize, usize, Link) {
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
        select(edges, self.options.exploration_term(visits), self.options.priors)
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
        let (state, mover) = (self.state_after(node, action), self.tree.nodes[node].state.mover());
        if let Some(value) = self.known_value(node, &state) {
            return (if self.options.proofs { Link::NONE.proven() } else { Link::NONE }, value);
        }
        let (child, value) = match self.start_from_twin(&state) {
            Some(added) => added,
            None => self.add_node(&state, evaluator),
        };
        let link = Link::to(child, state.mover() == mover);
        (link, link.flip_view(value))
    }

    /// Adds a node for a state that has been reached in another way, if it has. Gives its number and its value.
    #[inline(always)]
    fn start_from_twin(&mut self, state: &State) -> Option<(usize, f32)> {
        if !self.options.shares_transpositions {
            return None;
        }
        self.tree.index.update(&self.tree.keys);
        let (tree, node) = (&self.tree, self.tree.find(state)?);
        let transposition = tree.transposition(node);
        Some(self.tree.push_transposition(&transposition))
    }

    #[inline(always)]
    fn state_after(&self, node: usize, action: usize) -> State {
        self.game.rules().after_unchecked(
            &self.tree.nodes[node].state,
            action,
            #[inline(always)]
            |position| self.repeats(position),
        )
    }

    /// The exact value, for the mover at `node`, of a state that follows it, if no search is needed.
    #[inline(always)]
    fn known_value(&self, node: usize, state: &State) -> Option<f32> {
        let (rules, parent) = (self.game.rules(), &self.tree.nodes[node].state);
        if let Some(score) = state.score() {
            return Some(self.options.reward.of(rules, score.margin(parent.mover())));
        }
        // Only after a catch can no earlier position come again, which makes the oracle's margin exact.
        let oracle = self.oracle.as_ref().filter(|_| !state.position().same_era(parent.position()))?;
        let margin = match self.options.reward {
            Reward::Margin => oracle.0.exact_margin(state.position()),
            _ => oracle.0.deciding_margin(state.position()),
        };
        Some(self.options.reward.of(rules, margin?.relative(parent.mover()).0))
    }

    #[inline(always)]
    fn repeats(&self, position: &Position) -> bool {
        let key = position.key();
        let same =
            |node: usize| self.tree.keys[node] == key && self.tree.nodes[node].state.position() == position;
        self.path.iter().any(|&(node, _)| same(node as usize)) || self.game.has_seen(position)
    }

    #[inline(always)]
    pub(crate) fn add_node(&mut self, state: &State, evaluator: &mut impl Evaluator) -> (usize, f32) {
        // Worked out here, the key is shared with an evaluator's cache.
        let (key, mut logits) = (state.position().key(), [0.0; MAX_ACTIONS]);
        let value = evaluator.evaluate_padded(state, &mut logits, self.game.rules().action_count());
        let value = if value.abs() <= 1.0 { value } else { self.clamp_value(value) };
        let favourite = if self.options.fpu_inherits { value } else { 0.0 } - self.options.fpu_reduction;
        let guess = Guess { favourite, spread: self.options.fpu_spread };
        (self.tree.push(state, key, value, &logits, guess), value)
    }
}
