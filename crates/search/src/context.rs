//! What a search knows apart from its nodes, and what it makes of a new position.

use kboo_rules::{Game, Reward, State};

use crate::oracle::SharedOracle;
use crate::tree::edges::{Guess, Link};
use crate::{Evaluator, Policy, SearchOptions};

/// A value may pass 1 by this much through rounding.
pub const VALUE_BOUND: f32 = 1.001;

/// All that the simulations of a search only read.
#[derive(Clone, Debug)]
pub(crate) struct Context {
    pub options: SearchOptions,
    pub game: Game,
    pub oracle: Option<SharedOracle>,
}

impl Context {
    /// The exact value, for the mover of `parent`, of a state that follows it, if no search is needed.
    #[inline(always)]
    pub fn known_value(&self, parent: &State, state: &State) -> Option<f32> {
        let rules = self.game.rules();
        if let Some(score) = state.score() {
            return Some(self.options.reward.of(rules, score.margin(parent.mover())));
        }
        // Only after a catch can no earlier position come again, which makes the oracle's margin exact.
        let oracle = self.oracle.as_ref().filter(|_| !state.position().same_era(parent.position()))?;
        let margin = match self.options.reward {
            Reward::Margin => oracle.0.exact_margin(state.position()),
            _ => oracle.0.deciding_margin(state.position()),
        };
        Some(self.options.reward.of(rules, margin?.relative(parent.mover()).0))
    }

    /// The link of an edge that has a [`Context::known_value`].
    #[inline(always)]
    pub fn link_to_result(&self) -> Link {
        if self.options.proofs { Link::NONE.proven() } else { Link::NONE }
    }

    /// A state's logits and value, and the guess for its untried moves. A value out of range is moved into it, and
    /// noted in `stray` if it is further off than rounding explains.
    #[inline(always)]
    pub fn evaluate<const IN_GRAPH: bool>(
        &self,
        state: &State,
        evaluator: &mut impl Evaluator,
        stray: &mut Option<f32>,
    ) -> (Policy, f32, Guess) {
        let (options, mut logits) = (&self.options, Policy::default());
        let actions = self.game.rules().action_count();
        let value = match IN_GRAPH {
            true => evaluator.evaluate_once(state, &mut logits, actions),
            false => evaluator.evaluate_padded(state, &mut logits, actions),
        };
        let value = if value.abs() <= 1.0 { value } else { clamped(value, stray) };
        let favourite = if options.fpu_inherits { value } else { 0.0 } - options.fpu_reduction;
        (logits, value, Guess { favourite, spread: options.fpu_spread })
    }
}

#[cold]
fn clamped(value: f32, stray: &mut Option<f32>) -> f32 {
    if value.is_nan() || value.abs() > VALUE_BOUND {
        *stray = Some(value);
    }
    if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) }
}
