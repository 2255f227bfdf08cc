//! Gumbel root search (Danihelka et al., 2022): sequential halving in place of PUCT and noise at
//! the root, and a policy target that improves on the prior even with very few simulations.

use rand::Rng;
use rand_distr::{Distribution, Gumbel};

use super::tree::Edge;
use super::{Evaluator, MAX_ACTIONS, Policy, Search};
use crate::net::with_wide_vectors;

/// The paper's `c_visit`: values count as if the most visited move had this many visits more.
const EXTRA_VISITS: f32 = 50.0;

/// What a self-play search teaches, and the move that it chose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lesson {
    /// The action to play.
    pub action: usize,
    /// The policy target.
    pub policy: Policy,
    /// The mover's value.
    pub value: f32,
    /// The simulations that were run.
    pub simulations: u64,
}

impl Search {
    /// Adds about `simulations` by sequential halving. `scale` weighs values against logits, and `noise`
    /// is the scale of the Gumbel draws. Gives `None` if the game is over. Internal to kboo.
    #[doc(hidden)]
    pub fn gumbel(
        &mut self,
        evaluator: &mut impl Evaluator,
        simulations: u64,
        (scale, noise): (f32, f32),
        rng: &mut impl Rng,
    ) -> Option<Lesson> {
        let mut root = self.ensure_root(evaluator)?;
        let (legal, standard) =
            (self.game().state().legal(), Gumbel::new(0f32, 1.0).expect("the scale is positive"));
        let (mut draws, mut actions) = ([0.0; MAX_ACTIONS], [0; MAX_ACTIONS]);
        for (slot, action) in actions.iter_mut().zip(legal) {
            (*slot, draws[action]) = (action, noise * standard.sample(rng));
        }
        let (mut left, mut done) = (legal.len(), 0);
        let mut rank = |search: &Self, root, left: usize| {
            let logits = search.improved_logits(root, scale);
            actions[..left]
                .sort_unstable_by(|&a, &b| (logits[b] + draws[b]).total_cmp(&(logits[a] + draws[a])));
            actions
        };
        let mut ranked = rank(self, root, left);
        left = left.min(simulations.max(2) as usize);
        while left > 1 {
            let phases = u64::from(left.next_power_of_two().ilog2());
            let each = ((simulations - done) / (phases * left as u64)).max(1);
            for &action in &ranked[..left] {
                for _ in 0..each.min(simulations - done) {
                    if self.tree.edge(root, action).link.is_proven() {
                        break;
                    }
                    root = with_wide_vectors(
                        #[inline(always)]
                        || self.simulate_within_bound(root, Some(action), evaluator),
                    );
                    done += 1;
                }
            }
            ranked = rank(self, root, left);
            left = left.div_ceil(2);
        }
        let logits = self.improved_logits(root, scale);
        let highest = legal.map(|action| logits[action]).fold(f32::MIN, f32::max);
        let mut policy = [0.0; MAX_ACTIONS];
        legal.for_each(|action| policy[action] = super::exp(logits[action] - highest));
        let sum: f32 = policy.iter().sum();
        let best = legal.max_by(|&a, &b| logits[a].total_cmp(&logits[b]))?;
        let value = self.completed(root, &self.tree.edge(root, best));
        Some(Lesson { action: ranked[0], policy: policy.map(|share| share / sum), value, simulations: done })
    }

    /// For each legal action, the logarithm of its prior plus its scaled value.
    fn improved_logits(&self, root: usize, scale: f32) -> Policy {
        let most = self.tree.legal_edges(root).map(|edge| edge.visits).max().unwrap_or_default();
        let mut logits = [0.0; MAX_ACTIONS];
        for edge in self.tree.legal_edges(root) {
            logits[edge.action] =
                edge.prior.ln() + (EXTRA_VISITS + most as f32) * scale * self.completed(root, &edge);
        }
        logits
    }

    /// An edge's value; for one that was never tried, the position's.
    fn completed(&self, root: usize, edge: &Edge) -> f32 {
        if edge.visits == 0 { self.tree.nodes[root].value } else { edge.value }
    }
}
