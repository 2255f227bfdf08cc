//! The constants of the tree search.

use kboo_rules::Reward;

use crate::tree::edges::Priors;

/// The constants of a [`Search`](crate::Search).
///
/// The default is tuned for playing strength with a trained network. [`SearchOptions::plain`] is textbook PUCT.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchOptions {
    pub(crate) exploration: f32,
    pub(crate) fpu_reduction: f32,
    pub(crate) fpu_inherits: bool,
    pub(crate) reward: Reward,
    pub(crate) proofs: bool,
    pub(crate) megabytes: usize,
    pub(crate) priors: Priors,
    /// How much lower the guess for an untried move is if its prior is 0 than if it is the highest.
    pub(crate) fpu_spread: f32,
    /// The share of c_puct that is added for each doubling of a node's visits.
    pub(crate) growth: f32,
    /// If set, the move to play is that with the highest `value - caution / √visits`, and else the most visited.
    pub(crate) caution: Option<f32>,
    /// Whether each position has one node, however it is reached.
    pub(crate) is_graph: bool,
}

/// Without any weight on the priors, all untried moves would tie, and every search would start with the last hole.
const LEAST_EXPLORATION: f32 = 1e-3;

/// c_puct hardly grows below this many visits.
const STEADY_VISITS: f32 = 16.0;

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            is_graph: true,
            exploration: 0.44,
            priors: Priors::CubeRoot,
            fpu_reduction: 0.085,
            fpu_spread: 0.29,
            growth: 0.065,
            caution: Some(0.78),
            ..Self::plain()
        }
    }
}

impl SearchOptions {
    /// The search of a ladder's rungs. Stored Elo scales rest on it, so it stays as it is when the default is tuned.
    #[doc(hidden)]
    pub fn of_rungs() -> Self {
        Self {
            exploration: 0.42,
            priors: Priors::SquareRoot,
            fpu_spread: 0.32,
            growth: 0.07,
            caution: Some(0.85),
            ..Self::plain()
        }
    }

    /// PUCT as in AlphaZero, with a constant of 1.25: priors count as they are, and the most visited move is played.
    /// Self-play, the levels and the reference players of the Elo scales search this way.
    pub fn plain() -> Self {
        Self {
            exploration: 1.25,
            fpu_reduction: 0.1,
            fpu_inherits: true,
            reward: Reward::Shaped,
            proofs: true,
            megabytes: 256,
            priors: Priors::AsGiven,
            fpu_spread: 0.0,
            growth: 0.0,
            caution: None,
            is_graph: false,
        }
    }

    /// The weight of the priors at a node of this many visits: c_puct √N.
    #[inline(always)]
    pub(crate) fn exploration_term(&self, visits: i32) -> f32 {
        let (visits, term) = (visits as f32, self.exploration * (visits as f32).sqrt());
        if self.growth == 0.0 {
            return term;
        }
        // A float's bits rise nearly as its binary logarithm does.
        let doublings =
            ((visits + STEADY_VISITS).to_bits() - STEADY_VISITS.to_bits()) as i32 as f32 / (1 << 23) as f32;
        term * (1.0 + self.growth * doublings)
    }

    /// The weight of the prior against the values found, from 0 to 100: PUCT's constant, c_puct.
    /// The tuned search scales it from node to node. At 0 the priors still decide between moves of equal value.
    pub fn exploration(self, exploration: f32) -> Self {
        Self {
            exploration: if exploration >= LEAST_EXPLORATION {
                exploration.min(100.0)
            } else {
                LEAST_EXPLORATION
            },
            ..self
        }
    }

    /// The first-play urgency (FPU) reduction: how far below its position's value an untried move is
    /// guessed to be, from -2 to 0.9. A negative reduction makes the search try every move early.
    pub fn fpu_reduction(self, reduction: f32) -> Self {
        Self { fpu_reduction: if reduction >= -2.0 { reduction.min(0.9) } else { -2.0 }, ..self }
    }

    /// Whether the guess for an untried move starts from its position's value, as it does by default.
    /// Otherwise it starts from 0, as in AlphaZero. Either way [`SearchOptions::fpu_reduction`] is taken off.
    pub fn fpu_inherits(self, inherits: bool) -> Self {
        Self { fpu_inherits: inherits, ..self }
    }

    /// What a finished game is worth. The default is [`Reward::Shaped`].
    pub fn reward(self, reward: Reward) -> Self {
        Self { reward, ..self }
    }

    /// Whether a move whose every line has been followed to the end gets its exact value, and no more
    /// simulations. That is the default. Without proofs, results are averaged like all other values.
    pub fn proofs(self, proofs: bool) -> Self {
        Self { proofs, ..self }
    }

    /// The most memory for the tree, from 1 to 65,536. A full tree drops its least visited branches.
    pub fn megabytes(self, megabytes: usize) -> Self {
        Self { megabytes: megabytes.clamp(1, 1 << 16), ..self }
    }
}
