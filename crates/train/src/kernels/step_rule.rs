//! What the steps of all optimisers have in common.

use burn::tensor::Tensor;
use kboo_run::OptimizerName;

/// Added to every gradient. It moves no weight, but keeps the moments of unused ones from decaying
/// into subnormal numbers, on which processors are many times slower.
pub(super) const GRADIENT_FLOOR: f32 = 1e-15;

pub(super) const ADAM_BETAS: [f32; 2] = [0.9, 0.999];
pub(super) const ADAM_EPSILON: f32 = 1e-5;
pub(super) const MUON_MOMENTUM: f32 = 0.95;
pub(super) const SGD_MOMENTUM: f64 = 0.9;
pub(super) const NEWTON_SCHULZ_STEPS: usize = 4;

/// What AdamW remembers about one parameter.
#[derive(Clone)]
pub(crate) struct Moments {
    pub steps: usize,
    /// The running mean of the gradients.
    pub mean: Tensor<2>,
    /// That of their squares.
    pub mean_square: Tensor<2>,
}

impl Moments {
    /// Before the first step of a parameter with this `value`.
    pub fn zeros(value: &Tensor<2>) -> Self {
        Self { steps: 0, mean: value.zeros_like(), mean_square: value.zeros_like() }
    }
}

/// How one step is taken.
#[derive(Clone, Copy)]
pub(crate) struct StepRule {
    pub optimizer: OptimizerName,
    pub rate: f64,
    pub weight_decay: f64,
}

impl StepRule {
    /// SGD's penalty on weights is part of the gradient, which the momentum multiplies. So scaled, a step removes as
    /// much of a weight as under the other optimisers.
    pub(super) fn sgd_penalty(self) -> f32 {
        (self.weight_decay * (1.0 - SGD_MOMENTUM)) as f32
    }
}
