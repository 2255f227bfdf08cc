//! The function that follows a fused layer, forwards and backwards.

use burn::tensor::Tensor;
use burn::tensor::activation::relu;

/// What a layer does to its sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activation {
    None,
    Relu,
    SquaredRelu,
}

impl Activation {
    /// The function as an operation of its own, for any device.
    pub fn of(self, sums: Tensor<2>) -> Tensor<2> {
        match self {
            Self::None => sums,
            Self::Relu => relu(sums),
            Self::SquaredRelu => relu(sums).square(),
        }
    }

    #[inline(always)]
    pub fn apply(self, sums: &mut [f32]) {
        if self != Self::None {
            // Unlike `max`, this keeps a NaN, by which a run that has diverged is known.
            sums.iter_mut().for_each(|sum| *sum = if *sum < 0.0 { 0.0 } else { *sum });
        }
        if self == Self::SquaredRelu {
            sums.iter_mut().for_each(|sum| *sum *= *sum);
        }
    }

    /// Turns the gradients at some outputs into those at their sums.
    #[inline(always)]
    pub fn pass_back<const N: usize>(self, gradients: &[f32; N], outputs: &[f32; N]) -> [f32; N] {
        let (mut passed, always) = ([0.0; N], u32::from(self == Self::None).wrapping_neg());
        for ((passed, gradient), &output) in passed.iter_mut().zip(gradients).zip(outputs) {
            // A choice between two numbers would become a masked store, which is slow on AMD's processors.
            *passed = f32::from_bits(gradient.to_bits() & (u32::from(output > 0.0).wrapping_neg() | always));
        }
        if self == Self::SquaredRelu {
            passed.iter_mut().zip(outputs).for_each(|(passed, output)| *passed *= 2.0 * output.sqrt());
        }
        passed
    }

    /// The same for all of a layer's `outputs`, in place.
    #[inline(always)]
    pub fn to_sums(self, gradients: &mut [f32], outputs: &[f32]) {
        for (gradient, &output) in gradients.iter_mut().zip(outputs) {
            [*gradient] = self.pass_back(&[*gradient], &[output]);
        }
    }
}
