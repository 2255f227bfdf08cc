//! How much an iteration learns, and how fast.

use std::f64::consts::PI;

use kboo_run::{Config, ScheduleName};
use kboo_util::random::derive_seed;

use kboo_run::Metrics;

/// A learning rate that falls smoothly goes no lower than this share of its start.
const LAST_RATE: f64 = 0.01;
/// The shares of the run after which a rate that falls in steps drops to a tenth.
const DROPS: [f64; 3] = [1.0 / 7.0, 3.0 / 7.0, 5.0 / 7.0];
/// A game's result counts for the chance of a draw as it does for the value so many moves before the end, but at
/// least this much.
const DRAW_HORIZON: i32 = 10;
const LEAST_DRAW_WEIGHT: f64 = 0.2;

/// The learning of one iteration.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    pub steps: usize,
    pub rate: f64,
    /// The seed from which its batches are drawn.
    pub seed: u64,
    /// The weight of a game's result in the target for the chance of a draw.
    pub draw_weight: f32,
}

impl Schedule {
    /// For the iteration after `before`, which has brought this many new positions. The run has `inherited` so many iterations.
    pub fn new(config: &Config, before: &Metrics, inherited: u64, positions: usize) -> Self {
        let settings = &config.learner;
        // At the full rate, a few new games would undo what a network has learned from many.
        let warmth = ((before.iteration + 1) as f64 / settings.warmup.unwrap_or(inherited) as f64).min(1.0);
        Self {
            steps: ((settings.reuse * positions as f64 / settings.batch as f64).round() as usize).max(1),
            rate: warmth * settings.learning_rate * share_of_rate(settings.schedule, before.progress(config)),
            draw_weight: config.selfplay.lambda.powi(DRAW_HORIZON).max(LEAST_DRAW_WEIGHT) as f32,
            seed: derive_seed(config.run.seed, "learner", &[before.iteration + 1]),
        }
    }
}

/// The share of the first learning rate that is left at this `progress` of the run, from 0 to 1.
fn share_of_rate(schedule: ScheduleName, progress: f64) -> f64 {
    match schedule {
        ScheduleName::Constant => 1.0,
        ScheduleName::Cosine => (0.5 + 0.5 * (PI * progress).cos()).max(LAST_RATE),
        ScheduleName::Step => {
            DROPS.iter().filter(|&&drop| progress >= drop).fold(1.0, |share, _| share / 10.0)
        }
        _ => (1.0 - progress).max(LAST_RATE),
    }
}
