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

use burn::nn::Linear;
use burn::tensor::{Device, Tensor};

pub(crate) use self::activation::Activation;
#[cfg(test)]
pub(crate) use self::plain::Plain;
pub(crate) use self::step_rule::{Moments, StepRule, gradient};
pub(crate) use self::targets::{LossWeights, Losses, Targets};
pub(crate) use self::tensors::{floats, matrix};
use crate::model::{Heads, Observations};

/// The operations that take most of the learner's time.
pub(crate) trait Kernels: Debug + Sync {
    /// `activation(thermometer(observations) · weight + bias)`.
    fn first_layer(
        &self,
        observations: &Observations,
        weight: Tensor<2>,
        bias: Tensor<1>,
        activation: Activation,
    ) -> Tensor<2>;

    /// `activation(layer(inputs))`. The layer must have a bias.
    fn dense(&self, layer: &Linear, inputs: Tensor<2>, activation: Activation) -> Tensor<2>;

    /// A number whose gradient is that of the loss, and the parts of the loss.
    fn loss(&self, heads: Heads, targets: &Targets) -> (Tensor<1>, Losses);

    /// A parameter's next value under AdamW, and its next moments. Its gradient is the sum of `terms`.
    fn adamw(
        &self,
        value: Tensor<2>,
        moments: Moments,
        terms: &[Tensor<2>],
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
}

/// The fastest kernels for a device.
pub(crate) fn kernels(device: &Device) -> &'static dyn Kernels {
    if device.clone().without_autodiff() == Device::flex() { &fused::Fused } else { &plain::Plain }
}
