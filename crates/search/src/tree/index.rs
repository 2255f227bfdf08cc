//! Finding the node of a position.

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
    pub fn find(&self, keys: &[u64], key: u64) -> Option<usize> {
        let slot = self.slots.get(key as usize & self.slots.len().wrapping_sub(1))?;
        (*slot as usize).checked_sub(1).filter(|&node| keys[node] == key)
    }
}
