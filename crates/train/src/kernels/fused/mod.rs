//! The kernels of the processor. burn only carries their tape.

mod adamw;
mod dense;
mod loss;
mod muon;
mod nonzeros;
mod product;
mod row_sums;

use burn::nn::Linear;
use burn::tensor::Tensor;

use super::{Activation, Kernels, Losses, Moments, StepRule, Targets, gradient};
use crate::model::{Heads, Observations};

#[derive(Debug)]
pub(super) struct Fused;

impl Kernels for Fused {
    fn first_layer(
        &self,
        observations: &Observations,
        weight: Tensor<2>,
        bias: Tensor<1>,
        activation: Activation,
    ) -> Tensor<2> {
        row_sums::row_sums(weight, bias, observations.sparse.clone(), activation)
    }

    fn dense(&self, layer: &Linear, inputs: Tensor<2>, activation: Activation) -> Tensor<2> {
        dense::dense(layer, inputs, activation)
    }

    fn loss(&self, heads: Heads, targets: &Targets) -> (Tensor<1>, Losses) {
        loss::loss(heads, targets)
    }

    fn adamw(
        &self,
        value: Tensor<2>,
        moments: Moments,
        terms: &[Tensor<2>],
        rule: StepRule,
    ) -> (Tensor<2>, Moments) {
        adamw::step(value, moments, terms, rule)
    }

    fn muon(
        &self,
        value: Tensor<2>,
        velocity: Tensor<2>,
        terms: &[Tensor<2>],
        rule: StepRule,
    ) -> [Tensor<2>; 2] {
        muon::step(value, velocity, gradient(terms), rule)
    }
}
