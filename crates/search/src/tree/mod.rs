//! The search tree: flat arrays that are reused from move to move and never outgrow their bound.

pub(crate) mod edges;
pub(crate) mod index;
pub(crate) mod simulation;
pub(crate) mod transpositions;

use kboo_rules::State;
use rand::Rng;

use crate::tree::edges::{Edges, Guess, LANES, Link, push_edges};
use crate::tree::index::Index;
use crate::{Policy, sample_action};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub state: State,
    /// The evaluator's value for the mover.
    pub value: f32,
    /// A bit for each legal action whose value is not yet exact.
    pub unproven: u32,
}

/// One action of one node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub action: usize,
    pub prior: f32,
    pub value: f32,
    pub visits: i32,
    pub link: Link,
}

/// A child always stands after its parent, which lets [`Tree::compact`] work in one pass.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    /// Each node's position key, apart so that a search for repetitions reads little memory.
    pub keys: Vec<u64>,
    /// The action that the next simulation through each node will take, unless that is the root.
    pub choices: Vec<u8>,
    pub edges: Vec<Edges>,
    /// How many [`Edges`] each node has.
    pub vectors: usize,
    /// How the move to play is chosen, as in [`SearchOptions`](crate::SearchOptions).
    pub caution: Option<f32>,
    /// Finds the first node of a position.
    pub index: Index,
    /// While compacting: for each node that stays, its parent's new number and its action there.
    parents: Vec<Option<(u32, u8)>>,
}

impl Tree {
    pub fn new(caution: Option<f32>) -> Self {
        Self { caution, ..Self::default() }
    }

    /// Empties the tree for a game of this many actions.
    pub fn clear(&mut self, actions: usize) {
        self.vectors = actions.div_ceil(LANES);
        self.truncate(0);
    }

    fn truncate(&mut self, nodes: usize) {
        self.index.clear();
        self.nodes.truncate(nodes);
        self.keys.truncate(nodes);
        self.choices.truncate(nodes);
        self.edges.truncate(nodes * self.vectors);
    }

    /// The memory that a node takes.
    pub fn node_bytes(&self) -> usize {
        size_of::<(Node, u64, u8, Option<(u32, u8)>, [u32; 4])>() + self.vectors * size_of::<Edges>()
    }

    /// Adds a node whose position has this `key`, and gives its number.
    #[inline(always)]
    pub fn push(&mut self, state: &State, key: u64, value: f32, logits: &Policy, guess: Guess) -> usize {
        let legal = state.legal().bits();
        match logits.as_chunks().0 {
            // With the length known, the common case becomes straight code.
            [only, ..] if self.vectors == 1 => push_edges(&mut self.edges, &[*only], legal, guess),
            logits => push_edges(&mut self.edges, &logits[..self.vectors], legal, guess),
        }
        self.choices.push(0);
        self.keys.push(key);
        self.nodes.push(Node { state: *state, value, unproven: legal });
        self.nodes.len() - 1
    }

    #[inline]
    pub fn edges_of(&self, node: usize) -> &[Edges] {
        &self.edges[node * self.vectors..][..self.vectors]
    }

    /// The vector that holds an action of a node, and the action's lane in it.
    #[inline]
    pub fn lane_mut(&mut self, node: usize, action: usize) -> (&mut Edges, usize) {
        let (vector, lane) = self.place::<false>(node, action);
        (&mut self.edges[vector], lane)
    }

    /// The same, with the vector's number. With `NARROW`, each node has one vector.
    #[inline(always)]
    pub fn place<const NARROW: bool>(&self, node: usize, action: usize) -> (usize, usize) {
        (if NARROW { node } else { node * self.vectors + action / LANES }, action % LANES)
    }

    #[inline]
    pub fn edge(&self, node: usize, action: usize) -> Edge {
        let (vector, lane) = self.place::<false>(node, action);
        let Edges { priors, values, visits, links } = &self.edges[vector];
        Edge { action, prior: priors[lane], value: values[lane], visits: visits[lane], link: links[lane] }
    }

    /// The edges of a node's legal actions.
    pub fn legal_edges(&self, node: usize) -> impl Iterator<Item = Edge> + Clone + '_ {
        self.nodes[node].state.legal().map(move |action| self.edge(node, action))
    }

    /// The edge to play: the most promising, unless exact values show another to be better.
    pub fn best_edge(&self, node: usize) -> Edge {
        let edges = self.legal_edges(node);
        let by_visits = |a: &Edge, b: &Edge| {
            a.visits.cmp(&b.visits).then(a.value.total_cmp(&b.value)).then(a.prior.total_cmp(&b.prior))
        };
        let by_value = |a: &Edge, b: &Edge| a.value.total_cmp(&b.value).then(by_visits(a, b));
        let proven = edges.clone().filter(|edge| edge.link.is_proven()).max_by(by_value);
        // The lower end of what a mean of so few values may stand for.
        let bound = |edge: &Edge| {
            self.caution.map_or(0.0, |caution| edge.value - caution / (edge.visits as f32).sqrt())
        };
        let by_bound = |a: &Edge, b: &Edge| bound(a).total_cmp(&bound(b)).then(by_visits(a, b));
        let open = edges.filter(|edge| !edge.link.is_proven()).max_by(by_bound);
        match (proven, open) {
            // A proven win is never given up for a hope that the search has looked at less.
            (Some(proven), Some(open)) if proven.value > 0.0 && proven.visits > open.visits => proven,
            (Some(proven), Some(open)) if open.value > proven.value => open,
            _ => proven.or(open).expect("a node has a legal action"),
        }
    }

    /// Each action's share of a node's visits, or equal shares for the best moves of a solved node.
    /// A move that is proven worse than the best gets none, unless the best has had as many visits.
    pub fn visit_shares(&self, node: usize) -> Policy {
        let mut policy = Policy::default();
        let is_solved = self.nodes[node].unproven == 0;
        let best = self.best_edge(node);
        for edge in self.legal_edges(node) {
            let is_refuted =
                edge.link.is_proven() && edge.value < best.value && (is_solved || edge.visits > best.visits);
            policy[edge.action] = match (is_refuted, is_solved, best.visits) {
                (true, _, _) => 0.0,
                (_, true, _) => 1.0,
                (_, _, 0) => edge.prior,
                _ => edge.visits as f32,
            };
        }
        let sum: f32 = policy.iter().sum();
        policy.map(|weight| weight / sum)
    }

    /// Draws a node's action by its visits; at temperature 0, the best.
    pub fn sample(&self, node: usize, temperature: f32, rng: &mut (impl Rng + ?Sized)) -> usize {
        if temperature > 0.0 {
            sample_action(&self.visit_shares(node), temperature, rng)
        } else {
            self.best_edge(node).action
        }
    }

    /// Keeps the subtree of `root`, which becomes node 0, less what lies behind edges of fewer than
    /// `least_visits`. Those edges keep their counts and values.
    pub fn compact(&mut self, root: usize, least_visits: i32) {
        self.parents.clear();
        self.parents.resize(self.nodes.len() - root, None);
        let mut kept = 0;
        for old in root..self.nodes.len() {
            match self.parents[old - root] {
                Some((parent, action)) => self.relink(parent as usize, action.into(), Some(kept)),
                None if old == root => {}
                None => continue,
            }
            (self.nodes[kept], self.keys[kept], self.choices[kept]) =
                (self.nodes[old], self.keys[old], self.choices[old]);
            self.edges.copy_within(old * self.vectors..(old + 1) * self.vectors, kept * self.vectors);
            for action in self.nodes[kept].state.legal() {
                let edge = self.edge(kept, action);
                match edge.link.node() {
                    Some(child) if edge.visits >= least_visits => {
                        self.parents[child - root] = Some((kept as u32, action as u8));
                    }
                    Some(_) => self.relink(kept, action, None),
                    None => {}
                }
            }
            kept += 1;
        }
        self.truncate(kept);
    }

    /// Adds a copy of a node of another tree, whose edges lead nowhere yet. Gives its number.
    pub fn push_copy(&mut self, from: &Self, node: usize) -> usize {
        self.nodes.push(from.nodes[node]);
        self.keys.push(from.keys[node]);
        self.choices.push(from.choices[node]);
        self.edges.extend(from.edges_of(node).iter().map(|edges| edges.relinked(|_, _| None)));
        self.nodes.len() - 1
    }

    /// Copies all that lies behind these actions of `from`'s node `origin`, and hangs it on the same actions of `node`.
    pub fn copy_below(&mut self, node: usize, from: &Self, origin: usize, actions: &[usize]) {
        let mut waiting: Vec<_> = actions.iter().map(|&action| (node, origin, action)).collect();
        while let Some((node, origin, action)) = waiting.pop() {
            let Some(child) = from.edge(origin, action).link.node() else { continue };
            let copy = self.push_copy(from, child);
            self.relink(node, action, Some(copy));
            waiting.extend(
                from.legal_edges(child)
                    .filter(|edge| edge.link.node().is_some())
                    .map(|edge| (copy, child, edge.action)),
            );
        }
    }

    pub fn relink(&mut self, node: usize, action: usize, child: Option<usize>) {
        let (edges, lane) = self.lane_mut(node, action);
        edges.links[lane] = edges.links[lane].moved(child);
    }
}
