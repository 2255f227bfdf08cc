//! The arithmetic of training, twice.
//!
//! `plain.rs` defines each operation in burn's tensor operations. Read that one; it is also what a GPU runs.
//! `fused/` computes the same several times as fast on the processor, and is tested against it.
//! [`Kernels`] is the only way to either.

mod activation;
mod fused;
mod plain;
mod step_rule;
mod targets;
mod tensors;
pub(crate) mod thermometer;

use std::fmt::Debug;

use burn::tensor::{Device, Tensor};

pub(crate) use self::activation::Activation;
pub(crate) use self::plain::Plain;
pub(crate) use self::step_rule::{Moments, StepRule};
pub(crate) use self::targets::{LossWeights, Losses, Tally, Targets};
pub(crate) use self::tensors::{all_floats, floats, is_processor, matrix, read_backs};
use crate::model::{Counts, Heads, Observations, SharedModel};

/// What a pass over a batch gives.
pub(crate) struct Pass {
    pub losses: Tally,
    /// For each parameter, the terms whose sum is its gradient. One that does not learn has none.
    pub gradients: Vec<Vec<Tensor<2>>>,
    /// The model, with the running statistics that it has gathered.
    pub model: SharedModel,
}

/// The operations that take most of the learner's time.
pub(crate) trait Kernels: Debug + Sync {
    /// The observations as zeros and ones, of shape `[batch, size]`.
    fn dense(&self, observations: &Observations, counts: Counts) -> Tensor<2>;

    /// `activation(thermometer(observations) · weight + bias)`.
    fn first_layer(
        &self,
        observations: &Observations,
        weight: Tensor<2>,
        bias: Tensor<1>,
        activation: Activation,
    ) -> Tensor<2>;

    /// A model's losses on some observations, and if it `learns` their gradients too.
    fn pass(&self, model: &SharedModel, observations: &Observations, targets: &Targets, learns: bool)
    -> Pass;

    /// A parameter's next value under AdamW, and its next moments. Its gradient is the sum of `terms`.
    fn adamw(
        &self,
        value: Tensor<2>,
        moments: Moments,
        terms: Vec<Tensor<2>>,
        rule: StepRule,
    ) -> (Tensor<2>, Moments);

    /// A parameter's next value under Muon (Jordan et al., 2024), and its next velocity.
    fn muon(
        &self,
        value: Tensor<2>,
        velocity: Tensor<2>,
        terms: &[Tensor<2>],
        rule: StepRule,
    ) -> [Tensor<2>; 2];

    /// The same under stochastic gradient descent with momentum.
    fn sgd(
        &self,
        value: Tensor<2>,
        velocity: Tensor<2>,
        terms: &[Tensor<2>],
        rule: StepRule,
    ) -> [Tensor<2>; 2];
}

/// The fastest kernels for a device.
pub(crate) fn kernels(device: &Device) -> &'static dyn Kernels {
    if is_processor(device) { &fused::Fused } else { &Plain }
}

/// A pass by burn's autodiff. `loss` gives the number to differentiate.
fn on_tape(
    model: &SharedModel,
    observations: &Observations,
    learns: bool,
    loss: impl FnOnce(Heads) -> (Tensor<1>, Tally),
) -> Pass {
    if !learns {
        return Pass {
            losses: loss(model.heads(observations)).1,
            gradients: Vec::new(),
            model: model.clone(),
        };
    }
    let model = model.training();
    let (total, losses) = loss(model.heads(&observations.on_tape()));
    let gradients = model.gradients(&mut total.backward()).into_iter().map(Vec::from_iter).collect();
    Pass { losses, gradients, model: model.playing() }
}
