//! Finding the node of a position.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

const LEAST_SLOTS: usize = 256;

/// A hash table from position keys to nodes, which several threads can use at once. Two of them may enter
/// the same position together, which only gives it two nodes.
#[derive(Debug, Default)]
pub(crate) struct Index {
    /// A node's number plus 1, or 0. The bits above that number hold some of its key.
    slots: Vec<AtomicU32>,
}

impl Clone for Index {
    fn clone(&self) -> Self {
        Self { slots: self.slots.iter().map(|slot| slot.load(Relaxed).into()).collect() }
    }
}

impl Index {
    /// The most nodes that it can hold.
    #[inline(always)]
    pub fn room(&self) -> usize {
        self.slots.len() / 2
    }

    /// Empties it, and makes room for at least this many nodes.
    pub fn reset(&mut self, nodes: usize) {
        self.slots.clear();
        self.slots.resize_with((2 * nodes).next_power_of_two().max(LEAST_SLOTS), AtomicU32::default);
    }

    /// The slots in which a key may lie, in order; its bits in an entry; and the mask of an entry's node.
    #[inline(always)]
    fn probe(&self, key: u64) -> (impl Iterator<Item = &AtomicU32>, u32, u32) {
        let mask = self.slots.len() - 1;
        let slots = (0..=mask).map(move |step| &self.slots[(key as usize).wrapping_add(step) & mask]);
        (slots, (key >> 32) as u32 & !(mask as u32), mask as u32)
    }

    #[inline(always)]
    pub fn insert(&self, key: u64, node: usize) {
        let (mut slots, tag, _) = self.probe(key);
        let free = slots.find(|slot| slot.load(Relaxed) == 0).expect("half of the slots are free");
        free.store(tag | (node as u32 + 1), Relaxed);
    }

    /// A node whose key is probably this one.
    #[inline(always)]
    pub fn find(&self, key: u64) -> Option<usize> {
        let (slots, tag, mask) = self.probe(key);
        let mut entries = slots.map(|slot| slot.load(Relaxed)).take_while(|&entry| entry != 0);
        entries.find(|entry| entry & !mask == tag).map(|entry| (entry & mask) as usize - 1)
    }
}
