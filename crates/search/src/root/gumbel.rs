//! The root of Gumbel AlphaZero: sequential halving in place of PUCT and noise.

use kboo_rules::Relative;
use kboo_util::exp;
use rand::Rng;
use rand_distr::Distribution;

use crate::{MAX_ACTIONS, Policy, Root, RootPolicy, SearchTargets, Simulations};

/// The paper's `c_visit`: values count as if the most visited move had this many visits more.
const EXTRA_VISITS: f32 = 50.0;
/// Values that lie closer together than this are not rescaled in full.
const SMALLEST_RANGE: f32 = 1e-8;

/// The root policy of Gumbel AlphaZero (Danihelka et al., 2022).
///
/// The moves are ranked by their logit, a Gumbel draw and their value. In each phase the remaining moves
/// get equal simulations, and the worse half drops out. The policy target is the prior improved by the
/// values found, which helps even with very few simulations. A move that a proof shows to be worse than
/// another is neither played nor taught.
#[derive(Clone, Debug)]
pub struct Gumbel {
    simulations: u64,
    value_scale: f32,
    prior_temperature: f32,
    is_as_in_paper: bool,
    explores: bool,
    /// Each action's Gumbel draw for this move.
    draws: Policy,
    /// The legal actions, the most promising first.
    ranked: [usize; MAX_ACTIONS],
    /// How many of them are still in the race.
    remaining: usize,
    /// How many of those have had their simulations in this phase.
    served: usize,
    /// The simulations for each of them in this phase.
    each: u64,
}

impl Gumbel {
    /// Adds at most this many simulations for each move. `value_scale` weighs values against logits.
    pub fn new(simulations: u64, value_scale: f32) -> Self {
        let (draws, ranked) = Default::default();
        Self {
            simulations,
            value_scale,
            prior_temperature: 1.0,
            is_as_in_paper: false,
            explores: false,
            draws,
            ranked,
            remaining: 0,
            served: 0,
            each: 0,
        }
    }

    /// Completes and scales values as the paper's code does (mctx, `qtransform_completed_by_mix_value`). An
    /// untried move then has the mixed value, and a position's values are rescaled to run from 0 to 1. That
    /// code's default `value_scale` is 0.1.
    pub fn as_in_paper(self) -> Self {
        Self { is_as_in_paper: true, ..self }
    }

    /// Divides the logits of the root's priors by this, as KataGo does. Each target builds on the last one's prior, so
    /// at 1, the default, a policy grows ever surer of itself. Above 1 it settles where the values put it.
    pub fn prior_temperature(self, prior_temperature: f32) -> Self {
        Self { prior_temperature, ..self }
    }

    /// For each legal action, the logarithm of its prior plus its scaled value.
    fn improved_logits(&self, root: &Root) -> Policy {
        let most_visits = root.legal().map(|action| root.visits(action)).max().unwrap_or_default();
        let weight = (EXTRA_VISITS + most_visits as f32) * self.value_scale;
        let mut logits = Policy::default();
        let rescaled = self.is_as_in_paper.then(|| rescaled_values(root));
        for action in root.legal() {
            let value =
                rescaled.as_ref().map_or_else(|| completed_value(root, action).0, |values| values[action]);
            logits[action] = root.prior(action).ln() / self.prior_temperature + weight * value;
        }
        logits
    }

    fn rank(&mut self, root: &Root) {
        let (logits, draws) = (self.improved_logits(root), &self.draws);
        self.ranked[..self.remaining]
            .sort_unstable_by(|&a, &b| (logits[b] + draws[b]).total_cmp(&(logits[a] + draws[a])));
    }
}

/// An action's value; for one that was never tried, the position's.
fn completed_value(root: &Root, action: usize) -> Relative<f32> {
    root.value(action).unwrap_or(root.evaluation())
}

/// The paper's v_mix: the evaluator's value, blended with the tried actions' values, which are weighted by their priors.
fn mixed_value(root: &Root) -> f32 {
    let (mut visits, mut priors, mut weighted) = (0.0, 0.0, 0.0);
    for (action, value) in root.legal().filter_map(|action| Some((action, root.value(action)?))) {
        let prior = root.prior(action).max(f32::MIN_POSITIVE);
        visits += root.visits(action) as f32;
        priors += prior;
        weighted += prior * value.0;
    }
    let of_search = if priors > 0.0 { weighted / priors } else { 0.0 };
    (root.evaluation().0 + visits * of_search) / (1.0 + visits)
}

/// Each action's value, or else the mixed one, with the lowest moved to 0 and the highest to 1.
fn rescaled_values(root: &Root) -> Policy {
    let (mixed, mut values) = (mixed_value(root), Policy::default());
    root.legal().for_each(|action| values[action] = root.value(action).map_or(mixed, |value| value.0));
    let low = root.legal().map(|action| values[action]).fold(f32::MAX, f32::min);
    let high = root.legal().map(|action| values[action]).fold(f32::MIN, f32::max);
    values.map(|value| (value - low) / (high - low).max(SMALLEST_RANGE))
}

/// A bit for each action that no proof rules out. A proven win rules out all that have not shown themselves as
/// good. Any other proven action is ruled out if the best action has a higher value.
fn unrefuted(root: &Root) -> u32 {
    let value = |action| root.value(action).map_or(f32::MIN, |value| value.0);
    let proven = root.legal().filter(|&action| root.is_proven(action));
    let Some(assured) = proven.map(value).reduce(f32::max) else { return root.legal().bits() };
    let best = root.best();
    let stands = |&action: &usize| match (assured > 0.0, root.is_proven(action)) {
        _ if action == best => true,
        (true, _) => value(action) >= assured,
        (false, true) => value(action) >= value(best),
        (false, false) => true,
    };
    root.legal().filter(stands).fold(0, |bits, action| bits | 1 << action)
}

impl RootPolicy for Gumbel {
    fn begin(&mut self, root: &mut Root, explores: bool, rng: &mut dyn Rng) {
        let standard = rand_distr::Gumbel::new(0f32, 1.0).expect("the scale is positive");
        for (place, action) in self.ranked.iter_mut().zip(root.legal()) {
            *place = action;
            self.draws[action] = f32::from(explores) * standard.sample(rng);
        }
        self.remaining = root.legal().len();
        self.rank(root);
        self.remaining = self.remaining.min(self.simulations.max(2) as usize);
        self.served = 0;
        self.explores = explores;
    }

    fn next(&mut self, root: &Root) -> Option<Simulations> {
        if self.served == self.remaining {
            self.rank(root);
            self.remaining = self.remaining.div_ceil(2);
            self.served = 0;
        }
        if self.remaining < 2 {
            return None;
        }
        let unspent = self.simulations - root.simulations();
        if self.served == 0 {
            let phases = u64::from(self.remaining.next_power_of_two().ilog2());
            self.each = (unspent / (phases * self.remaining as u64)).max(1);
        }
        self.served += 1;
        Some(Simulations::through(self.ranked[self.served - 1], self.each.min(unspent)))
    }

    fn finish(&mut self, root: &Root, rng: &mut dyn Rng) -> SearchTargets {
        if root.legal().all(|action| root.is_proven(action)) {
            let action = root.sample(f32::from(self.explores), rng);
            return SearchTargets::new(action, root.visit_shares(), completed_value(root, root.best()));
        }
        let (logits, unrefuted) = (self.improved_logits(root), unrefuted(root));
        let stands = |action: &usize| unrefuted >> action & 1 == 1;
        let highest = |score: &dyn Fn(usize) -> f32| {
            root.legal()
                .filter(stands)
                .max_by(|&a, &b| score(a).total_cmp(&score(b)))
                .expect("the best action stands")
        };
        let best = highest(&|action| logits[action]);
        let action = Some(self.ranked[0])
            .filter(stands)
            .unwrap_or_else(|| highest(&|action| logits[action] + self.draws[action]));
        let mut policy = Policy::default();
        root.legal().filter(stands).for_each(|action| policy[action] = exp(logits[action] - logits[best]));
        let sum: f32 = policy.iter().sum();
        SearchTargets::new(action, policy.map(|share| share / sum), completed_value(root, best))
    }
}
