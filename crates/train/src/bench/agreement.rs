//! Whether a device computes what the processor does.

use burn::tensor::{Device, Tensor};
use kboo_net::probe_states;
use kboo_run::Config;
use kboo_util::random::derive;
use kboo_util::{Result, Stop};
use serde::Serialize;

use crate::activity::Gauge;
use crate::deadline::Deadline;
use crate::gpu::quick_games;
use crate::init_from::first_state;
use crate::kernels::{LossWeights, floats, read_backs};
use crate::learner::{Learner, Schedule};
use crate::model::Sparse;

/// The steps that the network takes first, so that none of its layers is still all zeros.
const FIRST_STEPS: usize = 10;
const COMPARED_STEPS: usize = 3;
/// Tensor cores multiply with 10 bits of mantissa, so each product may be off by a thousandth.
const TOLERANCE: f64 = 0.02;
/// Adam divides each gradient by its own size, which magnifies the errors of small ones.
const STEP_TOLERANCE: f64 = 0.1;

/// Each error is the length of the difference from the processor's numbers, as a share of their length.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Agreement {
    /// In the logits and the values.
    pub output_error: f64,
    /// In the gradients of a batch, for the parameter where it is largest.
    pub gradient_error: f64,
    /// In the change of all weights over three steps.
    pub step_error: f64,
    /// How often a step of the learner waits for a number from the device.
    pub read_backs_per_step: f64,
}

impl Agreement {
    /// What is wrong, if anything.
    pub fn faults(&self) -> Vec<String> {
        let bounds = [
            ("output_error", self.output_error, TOLERANCE),
            ("gradient_error", self.gradient_error, TOLERANCE),
            ("step_error", self.step_error, STEP_TOLERANCE),
            ("read_backs_per_step", self.read_backs_per_step, 0.0),
        ];
        let faults = bounds.into_iter().filter(|(_, found, most)| found > most || found.is_nan());
        faults.map(|(name, found, most)| format!("`{name}` is {found}, and may be at most {most}")).collect()
    }
}

/// Compares the network and the learner of `config` on a device and on the processor.
pub(super) fn compare(config: &Config, device: &Device) -> Result<Agreement> {
    let (mut learner, replay, stop) =
        (first_state(config, None)?.learner, quick_games(config)?, Stop::default());
    let learn = |learner: &mut Learner, steps: usize| {
        let schedule = Schedule { steps, rate: config.learner.learning_rate, seed: 1, draw_weight: 1.0 };
        let before = read_backs();
        learner.learn(&config.learner, &replay, &schedule, &Deadline::none(&stop), &Gauge::default());
        read_backs() - before
    };
    learn(&mut learner, FIRST_STEPS);
    let weights = |learner: &Learner| Vec::from_iter(learner.model.values().into_iter().flat_map(floats));
    let (evaluator, first) = (learner.freeze()?.in_burn(), weights(&learner));
    let positions = Sparse::of_states(&evaluator.encoder, &probe_states(&config.rules));
    let places = replay.draw(config.learner.batch, &mut derive(config.run.seed, "comparison", &[]));

    let results = |device: &Device| -> Result<_> {
        let (outputs, mut learner) = (evaluator.on(device)?.outputs(positions.clone())?, learner.clone());
        let (gradients, read_backs) = learner.on(device, |learner| {
            let pass = learner.backward(&replay, &places, LossWeights::new(&config.learner, 1.0), &stop);
            let sum = |terms: Vec<Tensor<2>>| terms.into_iter().reduce(|sum, term| sum + term).map(floats);
            let gradients: Vec<_> =
                pass.into_iter().flat_map(|pass| pass.gradients).filter_map(sum).collect();
            let of_one_step = learn(learner, 1);
            (gradients, learn(learner, COMPARED_STEPS - 1) - of_one_step)
        })?;
        let change: Vec<f32> = weights(&learner).iter().zip(&first).map(|(new, old)| new - old).collect();
        Ok(([outputs.logits, outputs.values], gradients, change, read_backs))
    };
    let (here, there) = (results(&Device::flex())?, results(device)?);
    let worst = |found: &[Vec<f32>], expected: &[Vec<f32>]| {
        let errors = found.iter().zip(expected).map(|(found, expected)| relative_error(found, expected));
        errors.map(f64::abs).max_by(f64::total_cmp).unwrap_or(f64::NAN)
    };
    Ok(Agreement {
        output_error: worst(&there.0, &here.0),
        gradient_error: worst(&there.1, &here.1),
        step_error: relative_error(&there.2, &here.2),
        read_backs_per_step: there.3 as f64 / (COMPARED_STEPS - 2) as f64,
    })
}

fn relative_error(found: &[f32], expected: &[f32]) -> f64 {
    let difference: f64 =
        found.iter().zip(expected).map(|(found, expected)| f64::from(found - expected).powi(2)).sum();
    let length: f64 = expected.iter().map(|&number| f64::from(number).powi(2)).sum();
    (difference / length.max(f64::MIN_POSITIVE)).sqrt()
}
