//! What the search asks about a position.

use kboo_rules::{Relative, Rules, State};

use crate::Policy;

/// Judges positions for a [`Search`](crate::Search): a network, random playouts, or your own idea.
pub trait Evaluator {
    /// Gives the mover's value of a live state, from -1 (lost) to 1 (won).
    ///
    /// `logits` has a zero for each action. Raise those of promising actions: their softmax over
    /// the legal ones is the prior. Whatever is written, even NaN, the search finds a legal move.
    fn evaluate(&mut self, state: &State, logits: &mut [f32]) -> f32;

    /// The rules that it was made for, if it serves only one game. A search of another game refuses it.
    fn rules(&self) -> Option<&Rules> {
        None
    }

    /// What the search really calls. The first `actions` logits count, and anything may be written after
    /// them, so an evaluator that computes whole vectors can override this and save a copy.
    #[inline(always)]
    fn evaluate_padded(&mut self, state: &State, logits: &mut Policy, actions: usize) -> f32 {
        self.evaluate(state, &mut logits[..actions])
    }

    /// What a graph search calls in its place. That asks about a state only once, so a cache would be of no use.
    #[inline(always)]
    fn evaluate_once(&mut self, state: &State, logits: &mut Policy, actions: usize) -> f32 {
        self.evaluate_padded(state, logits, actions)
    }
}

/// Judges many positions in one call, as a network in a tensor library likes to.
/// [`decide_batch`](crate::decide_batch) gathers them from many searches.
pub trait BatchEvaluator {
    /// Why a call can fail.
    type Error: From<kboo_rules::Error>;

    /// Judges one or more live states. `logits` has the shape `[states, actions]`, row by row, and
    /// `values` has an entry for each state's mover. Both mean what they mean to an [`Evaluator`].
    ///
    /// # Errors
    /// Any error ends the searches, and is passed on to their caller.
    fn evaluate_batch(
        &mut self,
        states: &[State],
        logits: &mut [f32],
        values: &mut [Relative<f32>],
    ) -> Result<(), Self::Error>;

    /// The rules that it was made for, if it serves only one game. A search of another game refuses it.
    fn rules(&self) -> Option<&Rules> {
        None
    }
}
