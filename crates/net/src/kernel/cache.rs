//! Evaluations remembered by position. Slow moves transpose, so searches meet many positions twice.

use kboo_rules::State;

/// Small enough to stay in a core's second-level cache beside the network and the tree.
const BYTES: usize = 1 << 17;

/// Eight outputs.
pub(crate) type Vector = [f32; 8];

/// A table in which a new entry replaces whatever had its slot.
#[derive(Clone, Debug)]
pub(crate) struct Cache {
    keys: Vec<u64>,
    outputs: Vec<Vector>,
    /// The vectors in a slot.
    width: usize,
}

impl Cache {
    /// A cache for evaluations of this many numbers.
    pub fn new(numbers: usize) -> Self {
        let width = (4 * numbers).div_ceil(size_of::<Vector>());
        let slots = 1 << (BYTES / (8 + size_of::<Vector>() * width)).ilog2();
        Self { keys: vec![0; slots], outputs: vec![Vector::default(); slots * width], width }
    }

    /// The state's outputs, and whether they are remembered. If not, the caller writes them.
    #[inline(always)]
    pub fn slot(&mut self, state: &State) -> (&mut [Vector], bool) {
        let key = state.key();
        let slot = key as usize & (self.keys.len() - 1);
        let is_known = std::mem::replace(&mut self.keys[slot], key) == key;
        (&mut self.outputs[slot * self.width..][..self.width], is_known)
    }
}
