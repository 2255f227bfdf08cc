//! What the steps of all optimisers have in common.

use burn::tensor::Tensor;
use kboo_run::OptimizerName;

/// Added to every gradient. It moves no weight, but keeps the moments of unused ones from decaying
/// into subnormal numbers, on which processors are many times slower.
pub(super) const GRADIENT_FLOOR: f32 = 1e-15;

/// How one step is taken.
#[derive(Clone, Copy)]
pub(super) struct StepRule {
    pub optimizer: OptimizerName,
    pub rate: f64,
    pub weight_decay: f64,
}

/// The gradient of a whole batch, from those of its shards. There must be one.
pub(super) fn gradient(terms: &[Tensor<2>]) -> Tensor<2> {
    terms.iter().cloned().reduce(|sum, term| sum + term).expect("there is a term").add_scalar(GRADIENT_FLOOR)
}
