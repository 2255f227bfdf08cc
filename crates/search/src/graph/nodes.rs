//! How a walk gets at the nodes of a graph: as their only user, or as one thread among several.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use spin::mutex::SpinMutex;

use crate::Policy;
use crate::tree::edges::{Edges, Guess, fill_edges};
use crate::tree::index::Index;
use crate::tree::{Node, Parents, Tree};

/// A thread takes this many free nodes at a time, so that its new nodes lie apart from those of others.
pub(super) const BLOCK: usize = 32;

pub(crate) trait Nodes {
    /// Whether other threads change them too.
    const IS_SHARED: bool;
    /// Whether each node is known to have one vector of edges, as in most games. The code then has no loop over vectors.
    const IS_NARROW: bool;

    /// Lets `work` have a node and its edges to itself.
    fn with<T>(&mut self, node: usize, work: impl FnOnce(&mut Node, &mut [Edges]) -> T) -> T;

    /// Adds a node whose state has this `key`, and gives its number.
    fn add(&mut self, node: &Node, key: u64, logits: &Policy, guess: Guess) -> usize;

    fn index(&self) -> &Index;
}

/// The nodes of a search on one thread.
pub(crate) struct Owned<'a, const NARROW: bool>(pub &'a mut Tree);

impl<const NARROW: bool> Nodes for Owned<'_, NARROW> {
    const IS_SHARED: bool = false;
    const IS_NARROW: bool = NARROW;

    #[inline(always)]
    fn with<T>(&mut self, node: usize, work: impl FnOnce(&mut Node, &mut [Edges]) -> T) -> T {
        let vectors = if NARROW { 1 } else { self.0.vectors };
        work(&mut self.0.nodes[node], &mut self.0.edges[node * vectors..][..vectors])
    }

    #[inline(always)]
    fn add(&mut self, node: &Node, key: u64, logits: &Policy, guess: Guess) -> usize {
        if self.0.nodes.len() >= self.0.index.room() {
            self.0.reindex(self.0.nodes.len());
        }
        self.0.push(node, key, logits, guess)
    }

    #[inline(always)]
    fn index(&self) -> &Index {
        &self.0.index
    }
}

type Slot<'a> = SpinMutex<(&'a mut Node, &'a mut u64, &'a mut [Edges])>;

/// A graph with some free nodes at its end, each node behind a lock. No thread ever holds two of the locks.
pub(super) struct Locked<'a> {
    slots: Vec<Slot<'a>>,
    index: &'a Index,
    /// The first node that no thread has taken.
    free: AtomicUsize,
}

impl<'a> Locked<'a> {
    /// Adds `room` free nodes, which must be whole blocks.
    pub fn new(tree: &'a mut Tree, room: usize) -> Self {
        let (free, all) = (tree.nodes.len(), tree.nodes.len() + room);
        if all > tree.index.room() {
            tree.reindex(room);
        }
        tree.nodes.resize(all, Node { parents: Parents::Private, ..tree.nodes[0] });
        tree.keys.resize(all, 0);
        tree.choices.resize(all, 0);
        tree.edges.resize(all * tree.vectors, Edges::NONE);
        let parts = tree.nodes.iter_mut().zip(&mut tree.keys).zip(tree.edges.chunks_exact_mut(tree.vectors));
        let slots = parts.map(|((node, key), edges)| SpinMutex::new((node, key, edges))).collect();
        Self { slots, index: &tree.index, free: free.into() }
    }

    /// The nodes that are in use, or that a thread has taken.
    pub fn used(self) -> usize {
        self.free.into_inner().min(self.slots.len())
    }
}

/// One thread's way to the nodes of a [`Locked`] graph.
pub(super) struct Shared<'a, 'b, const NARROW: bool> {
    graph: &'a Locked<'b>,
    /// The free nodes that it has taken.
    own: Range<usize>,
}

impl<'a, 'b, const NARROW: bool> Shared<'a, 'b, NARROW> {
    pub fn new(graph: &'a Locked<'b>) -> Self {
        Self { graph, own: 0..0 }
    }

    /// Makes sure that it can add a node, unless none is free.
    #[inline(always)]
    pub fn reserve(&mut self) -> bool {
        if self.own.is_empty() {
            let first = self.graph.free.fetch_add(BLOCK, Relaxed);
            self.own = first..self.graph.slots.len().min(first + BLOCK);
        }
        !self.own.is_empty()
    }
}

impl<const NARROW: bool> Nodes for Shared<'_, '_, NARROW> {
    const IS_SHARED: bool = true;
    const IS_NARROW: bool = NARROW;

    #[inline(always)]
    fn with<T>(&mut self, node: usize, work: impl FnOnce(&mut Node, &mut [Edges]) -> T) -> T {
        let (node, _, edges) = &mut *self.graph.slots[node].lock();
        work(node, if NARROW { &mut edges[..1] } else { edges })
    }

    #[inline(always)]
    fn add(&mut self, new: &Node, new_key: u64, logits: &Policy, guess: Guess) -> usize {
        let number = self.own.next().expect("a node was reserved");
        let (node, key, edges) = &mut *self.graph.slots[number].lock();
        (**node, **key) = (*new, new_key);
        fill_edges(if NARROW { &mut edges[..1] } else { edges }, logits.as_chunks().0, new.unproven, guess);
        number
    }

    #[inline(always)]
    fn index(&self) -> &Index {
        self.graph.index
    }
}
