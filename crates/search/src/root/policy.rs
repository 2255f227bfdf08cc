//! How the simulations of a self-play move are spent, and what the move then teaches.

use kboo_rules::Relative;
use rand::Rng;

use crate::{Policy, Root};

/// Decides what happens at the root of a self-play search; below the root, the search always uses PUCT.
///
/// For each move the search calls `begin`, then `next` until that gives `None`, and then `finish`.
/// A policy only asks for simulations and never runs them, so it serves single and batched evaluators alike.
/// [`Gumbel`](crate::Gumbel) and [`Puct`](crate::Puct) are the two that come with kboo.
///
/// ```
/// # use kboo_search::{Root, RootPolicy, SearchTargets, Simulations};
/// /// Gives every move ten simulations, and plays the one that did best.
/// #[derive(Clone, Default)]
/// struct Uniform(Vec<usize>);
///
/// impl RootPolicy for Uniform {
///     fn begin(&mut self, root: &mut Root, _explores: bool, _rng: &mut dyn rand::Rng) {
///         self.0 = root.legal().collect();
///     }
///
///     fn next(&mut self, _root: &Root) -> Option<Simulations> {
///         Some(Simulations::through(self.0.pop()?, 10))
///     }
///
///     fn finish(&mut self, root: &Root, _rng: &mut dyn rand::Rng) -> SearchTargets {
///         let value = |action| root.value(action).unwrap_or(root.evaluation());
///         let best = root.legal().max_by(|&a, &b| value(a).0.total_cmp(&value(b).0)).unwrap();
///         SearchTargets::new(best, std::array::from_fn(|action| f32::from(action == best)), value(best))
///     }
/// }
/// ```
pub trait RootPolicy: Send + Sync {
    /// Starts on a move. `explores` says whether the move should be drawn at random, the better ones
    /// more often, or be the best that is found.
    fn begin(&mut self, root: &mut Root, explores: bool, rng: &mut dyn Rng);

    /// The simulations to run next, or `None` when the search is done.
    fn next(&mut self, root: &Root) -> Option<Simulations>;

    /// The action to play, which must be legal, and the targets to learn.
    fn finish(&mut self, root: &Root, rng: &mut dyn Rng) -> SearchTargets;
}

/// Some simulations that a [`RootPolicy`] asks for. Fewer are run once their result is proven.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simulations {
    pub(crate) first: Option<usize>,
    /// Whether they stop once `first` is proven, and not only once every action is.
    pub(crate) stops_at_proof: bool,
    pub(crate) count: u64,
}

impl Simulations {
    /// Simulations whose first action PUCT chooses.
    pub fn by_puct(count: u64) -> Self {
        Self { first: None, stops_at_proof: false, count }
    }

    /// One simulation whose first action PUCT has chosen. As always under PUCT, a proven action gets its visit too.
    pub(crate) fn by_puct_from(action: usize) -> Self {
        Self { first: Some(action), stops_at_proof: false, count: 1 }
    }

    /// Simulations that all start with `action`. An illegal action gets none.
    pub fn through(action: usize, count: u64) -> Self {
        Self { first: Some(action), stops_at_proof: true, count }
    }
}

/// The move that a self-play search chose, and the targets that the network learns from it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SearchTargets {
    /// The action to play.
    pub action: usize,
    /// The policy target: a share for each action.
    pub policy: Policy,
    /// The search's value of the position.
    pub value: Relative<f32>,
    /// The simulations that were run. The search fills this in.
    pub simulations: u64,
}

impl SearchTargets {
    /// Targets that took no simulations so far.
    pub fn new(action: usize, policy: Policy, value: Relative<f32>) -> Self {
        Self { action, policy, value, simulations: 0 }
    }
}
