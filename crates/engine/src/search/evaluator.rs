//! What the search asks about a position.

use kboo_rules::State;

use super::Policy;

/// Judges positions for a [`Search`](super::Search): a network, random playouts, or your own idea.
pub trait Evaluator {
    /// Gives the mover's value of a live state, from -1 (lost) to 1 (won).
    ///
    /// `logits` has a zero for each action. Raise those of promising actions: their softmax over
    /// the legal ones is the prior. Whatever is written, even NaN, the search finds a legal move.
    fn evaluate(&mut self, state: &State, logits: &mut [f32]) -> f32;

    /// The same, but anything may be written after the first `actions` logits. Internal to kboo.
    #[doc(hidden)]
    #[inline(always)]
    fn evaluate_padded(&mut self, state: &State, logits: &mut Policy, actions: usize) -> f32 {
        self.evaluate(state, &mut logits[..actions])
    }
}
