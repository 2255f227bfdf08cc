//! Transpositions: a position that is reached in a second way starts with what its twin in the tree has found.
//!
//! It still gets a node of its own, and takes its twin's values only as guesses. What a position is worth can depend on
//! the way to it, since a repetition ends the game, so a proof must not pass from one to the other.

use kboo_rules::State;

use crate::MAX_ACTIONS;
use crate::tree::edges::{Edges, LANES, Link};
use crate::tree::{Node, Tree};

/// What a node has found, as a start for another of the same state.
pub(crate) struct Transposition {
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

    pub fn transposition(&self, number: usize) -> Transposition {
        let (node, own) = (self.nodes[number], self.edges_of(number));
        let (mut sum, mut visits) = (node.value, 1.0);
        for edge in self.legal_edges(number) {
            sum += edge.visits as f32 * edge.value;
            visits += edge.visits as f32;
        }
        let value = if node.unproven == 0 { self.best_edge(number).value } else { sum / visits };
        Transposition {
            node,
            edges: std::array::from_fn(|vector| *own.get(vector).unwrap_or(&own[0])),
            value,
        }
    }

    /// Adds an unvisited node like `twin`. Gives its number, and the value that the twin has come to.
    pub fn push_transposition(
        &mut self,
        Transposition { node, edges, value }: &Transposition,
    ) -> (usize, f32) {
        let unvisited = |edges: &Edges| Edges { visits: [0; LANES], links: [Link::NONE; LANES], ..*edges };
        self.edges.extend(edges[..self.vectors].iter().map(unvisited));
        self.choices.push(0);
        self.keys.push(node.state.position().key());
        self.nodes.push(Node { unproven: node.state.legal().bits(), ..*node });
        (self.nodes.len() - 1, *value)
    }
}
