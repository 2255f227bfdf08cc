//! The learner: burn's autodiff and optimisers over batches from the replay buffer.

mod batch;
mod model;
mod optimiser;
mod thermometer;

use std::sync::atomic::{AtomicBool, Ordering};

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use kboo_engine::net::{Layer, Weights};
use kboo_env::Encoder;
use rand::Rng;

use self::batch::Batch;
use self::model::{Model, floats};
pub(crate) use self::optimiser::Moments;
use self::optimiser::Optimiser;
use crate::config::LearnerSettings;
use crate::replay::{Replay, Sample};

/// The rate climbs over this many first steps, while Adam's estimates are still rough.
const WARM_UP_STEPS: f64 = 30.0;

/// Means over the positions learned.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Losses {
    /// The cross-entropy of the search's policy and the network's, in nats.
    pub policy: f64,
    /// The squared error of the value.
    pub value: f64,
    /// The entropy of the network's policy, in nats.
    pub entropy: f64,
}

/// A network in training, with its optimiser. A clone shares tensors until either changes.
#[derive(Clone)]
pub(crate) struct Learner {
    encoder: Encoder,
    model: Model,
    optimiser: Optimiser,
}

impl Learner {
    /// Goes on from what [`Learner::layers`] and [`Learner::moments`] gave, or starts without moments.
    pub fn new(encoder: &Encoder, layers: &[Layer], moments: Option<&Moments>) -> Self {
        Self {
            encoder: encoder.clone(),
            model: Model::new(layers),
            optimiser: Optimiser::new(layers.len(), moments),
        }
    }

    /// Starts from a network that plays.
    pub fn from_weights(weights: &Weights) -> Self {
        let (encoder, mut layers) = (Encoder::new(&weights.rules), weights.layers.clone());
        thermometer::unfold(&encoder, &mut layers[0].weight);
        Self::new(&encoder, &layers, None)
    }

    /// The parameters as they are learned, the first layer for thermometer inputs.
    pub fn layers(&self) -> Vec<Layer> {
        self.model.layers()
    }

    /// The optimiser's state, once it has any.
    pub fn moments(&self) -> Option<Moments> {
        self.optimiser.moments()
    }

    /// The network as it plays.
    pub fn weights(&self) -> Weights {
        let mut layers = self.layers();
        thermometer::fold(&self.encoder, &mut layers[0].weight);
        Weights { rules: self.encoder.rules().clone(), layers }
    }

    /// Takes `steps` steps at `rate`. Gives `None` if `stop` was set first.
    pub fn learn(
        &mut self,
        settings: &LearnerSettings,
        replay: &Replay,
        (steps, rate): (usize, f64),
        rng: &mut impl Rng,
        stop: &AtomicBool,
    ) -> Option<Losses> {
        let mut mean = Losses::default();
        for _ in 0..steps {
            if stop.load(Ordering::Relaxed) {
                return None;
            }
            let warmth = ((self.optimiser.steps() + 1) as f64 / WARM_UP_STEPS).min(1.0);
            let losses = self.step(settings, &replay.draw(settings.batch, rng), rate * warmth);
            mean.policy += losses.policy / steps as f64;
            mean.value += losses.value / steps as f64;
            mean.entropy += losses.entropy / steps as f64;
        }
        Some(mean)
    }

    fn step(&mut self, settings: &LearnerSettings, samples: &[Sample], rate: f64) -> Losses {
        let batch = Batch::new(&self.encoder, samples);
        let (losses, gradients) = self.gradients(&batch, settings.value_weight);
        self.optimiser.step(&mut self.model, gradients, rate, settings.weight_decay);
        losses
    }

    /// The losses, and each layer's gradients of weight and bias.
    ///
    /// An observation has a few ones among hundreds of entries, so the first layer is a sum of rows
    /// rather than a product. It enters burn's graph as a leaf, whose gradient goes back to those rows.
    fn gradients(&self, batch: &Batch, value_weight: f64) -> (Losses, Vec<(Tensor<2>, Tensor<1>)>) {
        let first = thermometer::forward(&self.encoder, self.model.layer(0), batch);
        let first = model::matrix(first, batch.len()).require_grad();
        let (loss, losses) = loss(self.model.forward_from(first.clone()), batch, value_weight);
        let mut all = loss.backward();
        let at_first = floats(first.grad_remove(&mut all).expect("the loss depends on the first layer"));
        let Layer { weight, bias } = thermometer::backward(&self.encoder, &at_first, batch);
        let first = (model::matrix(weight, self.encoder.size()).inner(), model::vector(bias).inner());
        (losses, [first].into_iter().chain(self.model.later_gradients(&mut all)).collect())
    }
}

/// The loss to descend, and its parts, from logits `[batch, actions]` and values `[batch, 1]`.
fn loss((logits, values): (Tensor<2>, Tensor<2>), batch: &Batch, value_weight: f64) -> (Tensor<1>, Losses) {
    let size = batch.len();
    let log_policy = log_softmax(logits + model::matrix(batch.bars.clone(), size), 1);
    let entropy: f32 = floats(log_policy.clone()).iter().map(|log| -log * log.max(-30.0).exp()).sum();
    let policy = (log_policy * model::matrix(batch.policies.clone(), size)).sum().div_scalar(-(size as f64));
    let value = (values - model::matrix(batch.values.clone(), size)).square().mean();
    let losses = Losses {
        policy: policy.clone().into_scalar::<f32>().into(),
        value: value.clone().into_scalar::<f32>().into(),
        entropy: f64::from(entropy) / size as f64,
    };
    (policy + value.mul_scalar(value_weight), losses)
}

#[cfg(test)]
mod tests;
