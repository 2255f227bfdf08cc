//! The evaluator that knows nothing but the rules.

use kboo_rules::{Rules, State, relay_work};
use kboo_util::random::{Generator, derive};
use rand::RngExt;

use crate::{Evaluator, SearchOptions};

/// Playouts keep no history, so one that may be circling is judged by its catches after this many moves.
const LONGEST_PLAYOUT: usize = 400;
/// So is one whose relays have done this much work, which takes about a millisecond.
const MOST_RELAY_WORK: u64 = 4000;

/// Values a position by one game of random moves, and gives all actions the same prior.
#[derive(Clone, Debug)]
pub struct Rollouts {
    rules: Rules,
    rng: Generator,
}

impl Rollouts {
    /// Playouts by `rules`, drawn from `seed`.
    pub fn new(rules: &Rules, seed: u64) -> Self {
        Self { rules: rules.clone(), rng: derive(seed, "rollouts", &[]) }
    }

    /// One playout says little, so the search explores widely and tries every move once.
    pub fn search_options() -> SearchOptions {
        SearchOptions::plain().exploration(3.0).fpu_reduction(-2.0)
    }
}

impl Evaluator for Rollouts {
    fn rules(&self) -> Option<&Rules> {
        Some(&self.rules)
    }

    fn evaluate(&mut self, start: &State, _logits: &mut [f32]) -> f32 {
        let (mut state, most_work) = (*start, relay_work() + MOST_RELAY_WORK);
        for _ in (0..LONGEST_PLAYOUT).take_while(|_| relay_work() < most_work) {
            let mut legal = state.legal();
            let action = legal.nth(self.rng.random_range(0..legal.len())).expect("a live state has a move");
            state = self.rules.after_unchecked(&state, action, |_| false);
            if let Some(score) = state.score() {
                return self.rules.score_value(score, start.mover());
            }
        }
        self.rules.margin_value(self.rules.caught_lead(&state, start.mover()) as f32)
    }
}
