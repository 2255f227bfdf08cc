//! The function that follows a fused layer, forwards and backwards.

use burn::backend::Flex;
use burn::backend::tensor::FloatTensor;
use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use super::tensors::in_place;

/// What a layer does to its sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activation {
    None,
    Relu,
}

impl Activation {
    /// The function as an operation of its own, for any device.
    pub fn of(self, sums: Tensor<2>) -> Tensor<2> {
        if self == Self::Relu { relu(sums) } else { sums }
    }

    #[inline(always)]
    pub fn apply(self, sums: &mut [f32]) {
        if self == Self::Relu {
            // Unlike `max`, this keeps a NaN, by which a run that has diverged is known.
            sums.iter_mut().for_each(|sum| *sum = if *sum < 0.0 { 0.0 } else { *sum });
        }
    }

    /// Turns the gradient at one output into that at its sum.
    #[inline(always)]
    pub fn pass_back(self, gradient: f32, output: f32) -> f32 {
        if self == Self::Relu && output <= 0.0 { 0.0 } else { gradient }
    }

    /// Turns the gradients at a layer's `outputs` into those at its sums.
    #[inline(always)]
    pub fn at_sums(self, at_outputs: &FloatTensor<Flex>, outputs: &FloatTensor<Flex>) -> Vec<f32> {
        let mut gradients = in_place(&at_outputs.to_contiguous()).to_vec();
        for (gradient, &output) in gradients.iter_mut().zip(in_place(outputs)) {
            *gradient = self.pass_back(*gradient, output);
        }
        gradients
    }
}
