//! Transpositions: a position that is reached in a second way starts with what its twin in the tree has found.
//!
//! It still gets a node of its own, and takes its twin's values only as guesses. What a position is worth can depend on
//! the way to it, since a repetition ends the game, so a proof must not pass from one to the other.

use kboo_rules::State;

use crate::MAX_ACTIONS;
use crate::edges::{Edges, LANES, Link};
use crate::tree::{Node, Tree};

const LEAST_SLOTS: usize = 256;

/// A table from position keys to nodes, in which a new key replaces whatever had its slot.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    /// A node's number plus 1, or 0.
    slots: Vec<u32>,
    /// The nodes before this one have been entered.
    entered: usize,
}

impl Index {
    pub fn clear(&mut self) {
        self.slots.clear();
        self.entered = 0;
    }

    /// Enters the nodes that it lacks, given the `keys` of all.
    #[inline(always)]
    pub fn update(&mut self, keys: &[u64]) {
        if self.slots.len() < 2 * keys.len() {
            self.clear();
            self.slots.resize((2 * keys.len()).next_power_of_two().max(LEAST_SLOTS), 0);
        }
        for (node, &key) in keys.iter().enumerate().skip(self.entered) {
            if self.find(keys, key).is_none() {
                let slot = key as usize & (self.slots.len() - 1);
                self.slots[slot] = node as u32 + 1;
            }
        }
        self.entered = keys.len();
    }

    /// The first node that has `key`, unless it has lost its slot.
    #[inline(always)]
    fn find(&self, keys: &[u64], key: u64) -> Option<usize> {
        let slot = self.slots.get(key as usize & self.slots.len().wrapping_sub(1))?;
        (*slot as usize).checked_sub(1).filter(|&node| keys[node] == key)
    }
}

/// What a node has found, as a start for another of the same state.
pub(crate) struct Twin {
    node: Node,
    edges: [Edges; MAX_ACTIONS / LANES],
    value: f32,
}

impl Tree {
    /// A node that has this state, among those that the index holds.
    #[inline(always)]
    pub fn find(&self, state: &State) -> Option<usize> {
        self.index.find(&self.keys, state.position().key()).filter(|&node| self.nodes[node].state == *state)
    }

    pub fn twin(&self, number: usize) -> Twin {
        let (node, own) = (self.nodes[number], self.edges_of(number));
        let (mut sum, mut visits) = (node.value, 1.0);
        for edge in self.legal_edges(number) {
            sum += edge.visits as f32 * edge.value;
            visits += edge.visits as f32;
        }
        let value = if node.unproven == 0 { self.best_edge(number).value } else { sum / visits };
        Twin { node, edges: std::array::from_fn(|vector| *own.get(vector).unwrap_or(&own[0])), value }
    }

    /// Adds an unvisited node like `twin`. Gives its number, and the value that the twin has come to.
    pub fn push_twin(&mut self, Twin { node, edges, value }: &Twin) -> (usize, f32) {
        let unvisited = |edges: &Edges| Edges { visits: [0; LANES], links: [Link::NONE; LANES], ..*edges };
        self.edges.extend(edges[..self.vectors].iter().map(unvisited));
        self.choices.push(0);
        self.keys.push(node.state.position().key());
        self.nodes.push(Node { unproven: node.state.legal().bits(), ..*node });
        (self.nodes.len() - 1, *value)
    }
}
