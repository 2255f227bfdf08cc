//! Evaluations remembered by position. Slow moves transpose, so searches meet many positions twice.

use kboo_rules::State;

/// Small enough to stay in a core's second-level cache beside the network and the tree.
const BYTES: usize = 1 << 19;

/// A table in which a new entry replaces whatever had its slot.
#[derive(Clone, Debug)]
pub(super) struct Cache {
    keys: Vec<u64>,
    outputs: Vec<f32>,
    width: usize,
}

impl Cache {
    /// A cache for evaluations of `width` numbers.
    pub fn new(width: usize) -> Self {
        let slots = 1 << (BYTES / (8 + 4 * width)).ilog2();
        Self { keys: vec![0; slots], outputs: vec![0.0; slots * width], width }
    }

    /// The state's outputs, which `compute` writes unless they are remembered.
    #[inline]
    pub fn get(&mut self, state: &State, compute: impl FnOnce(&mut [f32])) -> &[f32] {
        let key =
            state.position().key() ^ u64::from(state.moves_counted()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = key as usize & (self.keys.len() - 1);
        let outputs = &mut self.outputs[slot * self.width..][..self.width];
        if self.keys[slot] != key {
            self.keys[slot] = key;
            compute(outputs);
        }
        outputs
    }
}
