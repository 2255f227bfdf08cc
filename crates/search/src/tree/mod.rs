//! The nodes of a search: flat arrays that are reused from move to move and never outgrow their bound.
//!
//! They form a tree, unless the search is a [graph search](crate::graph).

pub(crate) mod edges;
pub(crate) mod index;
pub(crate) mod simulation;
pub(crate) mod vectors;

use kboo_rules::State;
use rand::Rng;

use crate::tree::edges::{Edges, Guess, Link, push_edges};
use crate::tree::index::Index;
use crate::tree::vectors::LANES;
use crate::{Policy, sample_action};

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Node {
    /// The evaluator's value for the mover.
    pub value: f32,
    /// In a graph, the value that the search has come to.
    pub mean: f32,
    /// A bit for each legal action whose value is not yet exact.
    pub unproven: u32,
    pub parents: Parents,
    /// In a graph, the action that the next simulation will take.
    pub choice: u8,
    pub state: State,
}

/// How a node can be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parents {
    /// By one edge, and never by another.
    Private,
    /// By one edge so far. The index holds it.
    One,
    /// By several edges, so it may lie on a cycle.
    Many,
    /// The game has been at its position, so a move that leads there is a repetition.
    Played,
}

impl Node {
    #[inline(always)]
    pub fn new(state: &State, value: f32, parents: Parents) -> Self {
        Self { value, mean: value, unproven: state.legal().bits(), parents, choice: 0, state: *state }
    }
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

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    /// Each node's position key, apart so that a search for repetitions reads little memory.
    pub keys: Vec<u64>,
    /// In a tree, the action that the next simulation through each node will take, unless that is the root.
    /// They lie apart from the nodes, which a tree's descent does not read.
    pub choices: Vec<u8>,
    pub edges: Vec<Edges>,
    /// How many [`Edges`] each node has.
    pub vectors: usize,
    /// How the move to play is chosen, as in [`SearchOptions`](crate::SearchOptions).
    pub caution: Option<f32>,
    /// In a graph, finds the node of a position.
    pub index: Index,
    /// While compacting: the new number of each node that stays.
    numbers: Vec<Option<u32>>,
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

    pub fn truncate(&mut self, nodes: usize) {
        self.nodes.truncate(nodes);
        self.keys.truncate(nodes);
        self.choices.truncate(nodes);
        self.edges.truncate(nodes * self.vectors);
    }

    /// The memory that a node takes.
    pub fn node_bytes(&self) -> usize {
        size_of::<(Node, u64, u8, Option<u32>, [u32; 4])>() + self.vectors * size_of::<Edges>()
    }

    /// Adds a node whose position has this `key`, and gives its number.
    #[inline(always)]
    pub fn push(&mut self, node: &Node, key: u64, logits: &Policy, guess: Guess) -> usize {
        let legal = node.unproven;
        match logits.as_chunks().0 {
            // With the length known, the common case becomes straight code.
            [only, ..] if self.vectors == 1 => push_edges(&mut self.edges, &[*only], legal, guess),
            logits => push_edges(&mut self.edges, &logits[..self.vectors], legal, guess),
        }
        self.choices.push(0);
        self.keys.push(key);
        self.nodes.push(*node);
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

    /// Keeps what can be reached from `root` over edges of at least `least_visits`, and gives the root's new number.
    /// Other edges keep their counts and values.
    pub fn compact(&mut self, root: usize, least_visits: i32) -> usize {
        let mut numbers = std::mem::take(&mut self.numbers);
        numbers.clear();
        numbers.resize(self.nodes.len(), None);
        numbers[root] = Some(0);
        let (mut kept, mut at) = (vec![root], 0);
        while let Some(&node) = kept.get(at) {
            for edges in self.edges_of(node) {
                let lanes =
                    edges.links.iter().zip(edges.visits).filter(|&(_, visits)| visits >= least_visits);
                let children = lanes.filter_map(|(link, _)| link.node());
                kept.extend(children.filter(|&child| numbers[child].replace(0).is_none()));
            }
            at += 1;
        }
        kept.clear();
        for (old, number) in numbers.iter_mut().enumerate().filter(|(_, number)| number.is_some()) {
            *number = Some(kept.len() as u32);
            kept.push(old);
        }
        for (new, &old) in kept.iter().enumerate() {
            (self.nodes[new], self.keys[new], self.choices[new]) =
                (self.nodes[old], self.keys[old], self.choices[old]);
            for vector in 0..self.vectors {
                let mut edges = self.edges[old * self.vectors + vector];
                for link in &mut edges.links {
                    *link = link.moved(link.node().and_then(|child| numbers[child]));
                }
                self.edges[new * self.vectors + vector] = edges;
            }
        }
        self.truncate(kept.len());
        let root = numbers[root].expect("the root stays");
        self.numbers = numbers;
        root as usize
    }

    /// Cuts off all that lies behind a node.
    pub fn unlink(&mut self, node: usize) {
        for edges in &mut self.edges[node * self.vectors..][..self.vectors] {
            edges.links = [Link::NONE; LANES];
        }
    }

    /// Builds the index anew, with room for this many more nodes.
    #[cold]
    pub fn reindex(&mut self, more: usize) {
        self.index.reset(self.nodes.len() + more);
        for (number, (node, &key)) in self.nodes.iter().zip(&self.keys).enumerate() {
            if matches!(node.parents, Parents::One | Parents::Many) {
                self.index.insert(key, number);
            }
        }
    }
}
