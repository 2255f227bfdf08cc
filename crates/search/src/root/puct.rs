//! AlphaZero's root: PUCT over priors with Dirichlet noise, and a move drawn by its visits.

use rand::Rng;

use crate::root::Visits;
use crate::{Root, RootPolicy, SearchTargets, Simulations, sample_action};

/// The root policy of AlphaZero (Silver et al., 2018). Its policy target is the share of the visits.
///
/// Under noise, the visits that a kept tree brings along tell their values but do not count. They were chosen
/// without this move's noise, and would drown it.
#[derive(Clone, Debug)]
pub struct Puct {
    simulations: u64,
    noise: Option<Noise>,
    temperature: f32,
    tries_every_move: bool,
    explores: bool,
    /// The simulations that this move has spent on untried moves.
    tried: u64,
    has_asked: bool,
    /// The visits that do not count, if there are any.
    kept: Option<Visits>,
}

#[derive(Clone, Copy, Debug)]
struct Noise {
    share: f32,
    concentration: f32,
}

impl Puct {
    /// Adds this many simulations for each move, with no noise and at temperature 1.
    pub fn new(simulations: u64) -> Self {
        Self {
            simulations,
            noise: None,
            temperature: 1.0,
            tries_every_move: false,
            explores: false,
            tried: 0,
            has_asked: false,
            kept: None,
        }
    }

    /// Makes `share` of the root's priors Dirichlet noise of this `concentration`.
    pub fn noise(self, share: f32, concentration: f32) -> Self {
        Self { noise: Some(Noise { share, concentration }), ..self }
    }

    /// The higher the temperature, the more evenly an exploring move is drawn.
    pub fn temperature(self, temperature: f32) -> Self {
        Self { temperature, ..self }
    }

    /// Spends the first simulations on the moves that have no visit, the likeliest first. With a small
    /// exploration constant, PUCT alone stays with the first move that it tries, and so teaches nothing.
    pub fn try_every_move(self) -> Self {
        Self { tries_every_move: true, ..self }
    }
}

impl RootPolicy for Puct {
    fn begin(&mut self, root: &mut Root, explores: bool, rng: &mut dyn Rng) {
        self.explores = explores;
        self.tried = 0;
        self.has_asked = false;
        let is_noisy = self.noise.is_some_and(|noise| noise.share > 0.0);
        self.kept =
            is_noisy.then(|| root.all_visits()).filter(|visits| visits.iter().any(|&count| count > 0));
        if let Some(Noise { share, concentration }) = self.noise {
            root.add_noise(share, concentration, rng);
        }
    }

    fn next(&mut self, root: &Root) -> Option<Simulations> {
        if self.tries_every_move && !self.has_asked && self.tried < self.simulations {
            let untried = root.legal().filter(|&action| root.visits(action) == 0);
            if let Some(action) = untried.max_by(|&a, &b| root.prior(a).total_cmp(&root.prior(b))) {
                self.tried += 1;
                return Some(Simulations::through(action, 1));
            }
        }
        if let Some(kept) = &self.kept {
            // A root that cannot be searched any further runs none of the simulations that it is asked for.
            let goes_on = root.simulations() == self.tried && self.tried < self.simulations;
            (self.tried, self.has_asked) = (self.tried + 1, true);
            return goes_on.then(|| Simulations::by_puct_from(root.choice_without(kept)));
        }
        (!std::mem::replace(&mut self.has_asked, true))
            .then(|| Simulations::by_puct(self.simulations - self.tried))
    }

    fn finish(&mut self, root: &Root, rng: &mut dyn Rng) -> SearchTargets {
        let policy = self.kept.map_or_else(|| root.visit_shares(), |kept| root.shares_without(&kept));
        let is_drawn = self.explores && self.temperature > 0.0;
        let action = if is_drawn { sample_action(&policy, self.temperature, rng) } else { root.best() };
        SearchTargets::new(action, policy, root.value(root.best()).unwrap_or(root.evaluation()))
    }
}
