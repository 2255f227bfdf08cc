//! AlphaZero's tree search.

use std::sync::Arc;

use kboo_rules::{Game, Position, State};
use rand::{Rng, RngExt};
use rand_distr::{Distribution, Gamma};

use super::edges::{Link, MAX_ACTIONS, Policy, select};
use super::tree::{Edge, Tree};
use super::{Analysis, Budget, Evaluator, Limit, MoveAnalysis, result_value, score_value};
use crate::net::with_wide_vectors;
use crate::solve::Tables;

/// The simulations between two looks at the clock.
const CLOCK_PERIOD: u64 = 16;
/// The root's visits stop here, however many searches add to them, so that no count overflows.
const MAX_VISITS: i32 = 2_000_000_000;

/// The constants of a [`Search`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchOptions {
    exploration: f32,
    first_play_penalty: f32,
    megabytes: usize,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { exploration: 1.25, first_play_penalty: 0.1, megabytes: 256 }
    }
}

impl SearchOptions {
    /// The weight of the prior against the values found, from 0 to 100: PUCT's constant.
    pub fn exploration(self, exploration: f32) -> Self {
        Self { exploration: if exploration >= 0.0 { exploration.min(100.0) } else { 0.0 }, ..self }
    }

    /// How far below its position's value an untried move is guessed to be, from -2 to 0.9.
    /// A negative penalty makes the search try every move early.
    pub fn first_play_penalty(self, penalty: f32) -> Self {
        Self { first_play_penalty: if penalty >= -2.0 { penalty.min(0.9) } else { -2.0 }, ..self }
    }

    /// The most memory for the tree, from 1 to 65,536. A full tree drops its least visited branches.
    pub fn megabytes(self, megabytes: usize) -> Self {
        Self { megabytes: megabytes.clamp(1, 1 << 16), ..self }
    }
}

/// A Monte-Carlo tree search that follows one game and keeps its tree from move to move.
///
/// It knows the game's history, so it sees repetitions as the rules do; and where it has followed
/// every line to the end, it uses exact values. A simulation allocates nothing, except that the
/// tree's arrays double until they reach their bound.
#[derive(Clone, Debug)]
pub struct Search {
    options: SearchOptions,
    game: Game,
    pub(super) tree: Tree,
    pub(super) root: Option<usize>,
    pub(super) root_visits: i32,
    tables: Option<Arc<Tables>>,
    /// The nodes and actions of the simulation under way.
    path: Vec<(u32, u32)>,
}

impl Search {
    /// A search with an empty tree, at the position of `game`.
    pub fn new(game: &Game, options: SearchOptions) -> Self {
        Self {
            options,
            game: game.clone(),
            tree: Tree::default(),
            root: None,
            root_visits: 0,
            tables: None,
            path: Vec::new(),
        }
    }

    /// Takes the exact value of a catch that leads into these tables. Internal to kboo.
    #[doc(hidden)]
    pub fn with_tables(self, tables: Option<Arc<Tables>>) -> Self {
        Self { tables, ..self }
    }

    /// A search of the same game with an empty tree, and no bound on it.
    pub(super) fn fork(&self) -> Self {
        Self::new(&self.game, self.options.megabytes(usize::MAX)).with_tables(self.tables.clone())
    }

    /// Forgets the tree and follows another game.
    pub fn restart(&mut self, game: &Game) {
        self.game.clone_from(game);
        self.root = None;
    }

    /// The game as far as the search has followed it.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Follows a move by either player, keeping what is known of the positions after it.
    /// An illegal action is an error and changes nothing.
    pub fn advance(&mut self, action: usize) -> Result<(), kboo_rules::Error> {
        self.game.play_action(action)?;
        let edge = self.root.map(|root| self.tree.edge(root, action));
        self.root = edge.and_then(|edge| edge.link.node());
        self.root_visits = edge.map_or(0, |edge| edge.visits);
        // Dead nodes are swept only once they far outnumber the live, which makes reuse nearly free.
        if let Some(root) = self.root.filter(|_| self.tree.nodes.len() / 8 > self.root_visits as usize + 64) {
            self.tree.compact(root, 0);
            self.root = Some(0);
        }
        Ok(())
    }

    /// Searches until the limit, or until the position is solved. Gives `None` if the game is over.
    pub fn run(&mut self, evaluator: &mut impl Evaluator, limit: &Limit) -> Option<Analysis> {
        let nodes = self.grow(evaluator, limit);
        self.analysis(nodes)
    }

    /// What the tree holds, after a search that added `nodes`. Internal to kboo.
    #[doc(hidden)]
    pub fn analysis(&self, nodes: u64) -> Option<Analysis> {
        let root = self.root?;
        let (rules, node, best) = (self.game.rules(), &self.tree.nodes[root], self.tree.best_edge(root));
        let hole =
            |state: &State, action| rules.hole_of(state.mover(), action).expect("a legal action has a hole");
        let mut edges: Vec<Edge> = self.tree.legal_edges(root).collect();
        edges.sort_by(|a, b| {
            let rank = |edge: &Edge| (edge.action == best.action, edge.visits);
            rank(b).cmp(&rank(a)).then(b.prior.total_cmp(&a.prior))
        });
        let describe = |edge: &Edge| MoveAnalysis {
            hole: hole(&node.state, edge.action),
            action: edge.action,
            visits: edge.visits as u64,
            prior: edge.prior,
            value: if edge.visits == 0 { node.value } else { edge.value.clamp(-1.0, 1.0) },
            proven: edge.link.is_proven(),
        };
        let line = std::iter::successors(Some((root, best)), |(_, edge)| {
            edge.link.node().map(|node| (node, self.tree.best_edge(node))).filter(|(_, edge)| edge.visits > 0)
        });
        let line = line.map(|(node, edge)| hole(&self.tree.nodes[node].state, edge.action)).collect();
        Some(Analysis { moves: edges.iter().map(describe).collect(), line, nodes })
    }

    /// Mixes Dirichlet noise of this `concentration` into the root's priors, as `share` of them.
    /// It does nothing unless the share is from 0 to 1 and the concentration is positive.
    pub fn add_noise(
        &mut self,
        evaluator: &mut impl Evaluator,
        share: f32,
        concentration: f32,
        rng: &mut impl Rng,
    ) {
        let (Some(root), Ok(gamma)) = (self.ensure_root(evaluator), Gamma::new(concentration, 1.0)) else {
            return;
        };
        let (legal, mut noise) = (self.game.state().legal(), [0.0; MAX_ACTIONS]);
        legal.for_each(|action| noise[action] = gamma.sample(rng));
        let sum: f32 = noise.iter().sum();
        if (0.0..=1.0).contains(&share) && sum.is_normal() {
            for action in legal {
                let (edges, lane) = self.tree.lane_mut(root, action);
                edges.priors[lane] = (1.0 - share) * edges.priors[lane] + share * noise[action] / sum;
            }
        }
    }

    /// Draws an action with a chance that grows as its visits to the power of `1 / temperature`;
    /// at temperature 0, the best. Gives `None` before [`Search::run`], or if the game is over.
    pub fn sample(&self, temperature: f32, rng: &mut impl Rng) -> Option<usize> {
        let best = self.tree.best_edge(self.root?).action;
        Some(if temperature > 0.0 { sample_action(&self.policy(), temperature, rng) } else { best })
    }

    /// What the search would teach: each action's share of the visits, or equal shares for the best
    /// moves of a solved position. Internal to kboo.
    #[doc(hidden)]
    pub fn policy(&self) -> Policy {
        let mut policy = [0.0; MAX_ACTIONS];
        let Some(root) = self.root else { return policy };
        let (solved, best) = (self.tree.nodes[root].unproven == 0, self.tree.best_edge(root));
        for edge in self.tree.legal_edges(root) {
            let refuted =
                edge.link.is_proven() && edge.value < best.value && (solved || edge.visits > best.visits);
            policy[edge.action] = match (refuted, solved, best.visits) {
                (true, _, _) => 0.0,
                (_, true, _) => 1.0,
                (_, _, 0) => edge.prior,
                _ => edge.visits as f32,
            };
        }
        let sum: f32 = policy.iter().sum();
        policy.map(|weight| weight / sum)
    }

    /// The mover's value of the position: that of the best move. Internal to kboo.
    #[doc(hidden)]
    pub fn value(&self) -> Option<f32> {
        let (root, best) = (self.root?, self.tree.best_edge(self.root?));
        Some(if best.visits == 0 { self.tree.nodes[root].value } else { best.value })
    }

    /// [`Search::run`] without the report; gives the simulations that it added. Internal to kboo.
    #[doc(hidden)]
    pub fn grow(&mut self, evaluator: &mut impl Evaluator, limit: &Limit) -> u64 {
        self.grow_within(evaluator, &limit.start())
    }

    /// The position that [`Search::step`] will evaluate, if it needs one, so that a caller can gather
    /// those of many searches. The tree must not be bounded. Internal to kboo.
    #[doc(hidden)]
    pub fn next_leaf(&mut self) -> Option<State> {
        let Some(root) = self.root else { return Some(*self.game.state()).filter(|state| !state.is_over()) };
        if self.tree.nodes[root].unproven == 0 {
            return None;
        }
        let (node, last) = self.descend(root, None);
        let state = (!last.link.is_proven()).then(|| self.state_after(node, last.action))?;
        self.known_value(node, &state).is_none().then_some(state)
    }

    /// Evaluates the root, or else runs one simulation. Says whether any more could tell something new.
    /// Internal to kboo.
    #[doc(hidden)]
    pub fn step(&mut self, evaluator: &mut impl Evaluator) -> bool {
        match self.root {
            None => drop(self.ensure_root(evaluator)),
            Some(_) => drop(self.grow(evaluator, &Limit::default().nodes(1))),
        }
        self.root.is_some_and(|root| self.tree.nodes[root].unproven != 0)
    }

    pub(super) fn grow_within(&mut self, evaluator: &mut impl Evaluator, budget: &Budget) -> u64 {
        let Some(mut root) = self.ensure_root(evaluator) else { return 0 };
        let mut done = 0;
        with_wide_vectors(
            #[inline(always)]
            || {
                while !budget.is_spent(done, CLOCK_PERIOD)
                    && self.tree.nodes[root].unproven != 0
                    && self.root_visits < MAX_VISITS
                {
                    root = self.simulate_within_bound(root, None, evaluator);
                    done += 1;
                }
            },
        );
        done
    }

    /// One simulation, through the action `first` if that is given. Gives the root, which may have moved.
    #[inline(always)]
    pub(super) fn simulate_within_bound(
        &mut self,
        mut root: usize,
        first: Option<usize>,
        evaluator: &mut impl Evaluator,
    ) -> usize {
        let nodes = self.tree.nodes.len();
        if (nodes + 1) * self.tree.node_bytes() > self.options.megabytes.saturating_mul(1 << 20) {
            root = self.make_room(root, nodes / 2);
        }
        self.simulate(root, first, evaluator);
        root
    }

    /// The nodes that fill the tree.
    pub(super) fn most_nodes(&self) -> usize {
        self.options.megabytes.saturating_mul(1 << 20) / self.tree.node_bytes()
    }

    /// The weight of the priors at a node of this many visits.
    #[inline]
    pub(super) fn boldness(&self, visits: i32) -> f32 {
        self.options.exploration * (visits as f32).sqrt()
    }

    #[cold]
    pub(super) fn make_room(&mut self, mut root: usize, nodes: usize) -> usize {
        let mut least_visits = 1;
        while self.tree.nodes.len() > nodes {
            self.tree.compact(root, least_visits);
            (root, least_visits) = (0, least_visits.saturating_mul(2));
        }
        self.root = Some(root);
        root
    }

    pub(super) fn ensure_root(&mut self, evaluator: &mut impl Evaluator) -> Option<usize> {
        if self.root.is_none() && !self.game.is_over() {
            self.tree.clear(self.game.rules().action_count());
            let state = *self.game.state();
            (self.root, self.root_visits) = (Some(self.add_node(&state, evaluator).0), 1);
        }
        self.root
    }

    /// Walks down by PUCT, adds the position that it comes to, and carries its value back up.
    #[inline(always)]
    fn simulate(&mut self, root: usize, first: Option<usize>, evaluator: &mut impl Evaluator) {
        let (node, last) = self.descend(root, first);
        // `value` is always that of the mover at the edge being updated.
        let (link, mut value) = if last.link.is_proven() {
            (last.link, last.value)
        } else {
            self.expand(node, last.action, evaluator)
        };
        let (edges, lane) = self.tree.lane_mut(node, last.action);
        edges.links[lane] = link;
        let mut exact = link.is_proven();
        for depth in (0..self.path.len()).rev() {
            let (node, action) = (self.path[depth].0 as usize, self.path[depth].1 as usize);
            let (edges, lane) = self.tree.lane_mut(node, action);
            if depth + 1 < self.path.len() {
                value = edges.links[lane].bring_back(value);
            }
            let mean = edges.values[lane];
            edges.visit(lane, mean + (value - mean) / (edges.visits[lane] + 1) as f32);
            self.choose_below(node, action);
            if exact {
                (exact, value) = self.prove(node, action, value);
            }
        }
        self.root_visits += 1;
    }

    /// Follows the choices to the last edge and its node, and notes the way.
    #[inline(always)]
    fn descend(&mut self, root: usize, first: Option<usize>) -> (usize, Edge) {
        self.path.clear();
        let (mut node, mut action) = (root, first.unwrap_or_else(|| self.choose(root, self.root_visits)));
        loop {
            let edge = self.tree.edge(node, action);
            self.path.push((node as u32, action as u32));
            match edge.link.open_node() {
                Some(child) => (node, action) = (child, self.tree.choices[child].into()),
                None => return (node, edge),
            }
        }
    }

    /// Chooses ahead for the node behind an edge that has changed. Choices made on the way down would
    /// each wait for the one before; those on the way back run side by side.
    #[inline(always)]
    pub(super) fn choose_below(&mut self, node: usize, action: usize) {
        let edge = self.tree.edge(node, action);
        if let Some(child) = edge.link.node() {
            self.tree.choices[child] = self.choose(child, edge.visits) as u8;
        }
    }

    #[inline(always)]
    fn choose(&self, node: usize, visits: i32) -> usize {
        match self.tree.vectors {
            // With the length known, the common case becomes straight code.
            1 => select(&self.tree.edges[node..][..1], self.boldness(visits)),
            _ => select(self.tree.edges_of(node), self.boldness(visits)),
        }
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
            return (Link::NONE.proven(), value);
        }
        let (child, value) = self.add_node(&state, evaluator);
        let link = Link::to(child, state.mover() == mover);
        (link, link.bring_back(value))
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
            return Some(score_value(rules, score, parent.mover()));
        }
        // After a catch no earlier position can come again, so the tables' margin is exact.
        let margin = self.tables.as_ref()?.margin(state.position(), parent.mover())?;
        (!state.position().same_era(parent.position())).then(|| result_value(rules, margin))
    }

    #[inline(always)]
    fn repeats(&self, position: &Position) -> bool {
        let key = position.key();
        let same =
            |node: usize| self.tree.keys[node] == key && self.tree.nodes[node].state.position() == position;
        self.path.iter().any(|&(node, _)| same(node as usize)) || self.game.has_seen(position)
    }

    #[inline(always)]
    fn add_node(&mut self, state: &State, evaluator: &mut impl Evaluator) -> (usize, f32) {
        let mut logits = [0.0; MAX_ACTIONS];
        let value = evaluator.evaluate_padded(state, &mut logits, self.game.rules().action_count());
        let value = if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) };
        (self.tree.push(state, value, &logits, value - self.options.first_play_penalty), value)
    }
}

/// Draws an action with a chance that grows as its share of `policy` to the power of `1 / temperature`.
pub fn sample_action(policy: &Policy, temperature: f32, rng: &mut impl Rng) -> usize {
    let most = policy.iter().copied().fold(0.0, f32::max);
    let weights =
        policy.map(|share| if share > 0.0 { (share / most).powf(temperature.recip()) } else { 0.0 });
    let mut left = rng.random::<f32>() * weights.iter().sum::<f32>();
    let mut chosen = 0;
    for (action, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
        (chosen, left) = (action, left - weight);
        if left < 0.0 {
            break;
        }
    }
    chosen
}

#[cfg(test)]
#[path = "mcts_tests.rs"]
mod tests;
