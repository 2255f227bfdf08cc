//! The first layer.

use burn::module::{Module, Param};
use burn::nn::LinearConfig;
use burn::tensor::{Device, Tensor};
use kboo_env::Encoder;

use super::observations::Observations;
use crate::kernels::Activation;

/// A linear layer over [`Observations::thermometer`]. On the processor it adds a few rows of its weight
/// for each position, in place of a whole matrix product.
#[derive(Module, Debug)]
pub struct SparseLinear {
    /// Of shape `[inputs, outputs]`.
    pub(super) weight: Param<Tensor<2>>,
    pub(super) bias: Param<Tensor<1>>,
}

impl SparseLinear {
    /// A layer with random weights, from the encoder's observation to this many outputs.
    pub fn new(encoder: &Encoder, outputs: usize, device: &Device) -> Self {
        let weight = LinearConfig::new(encoder.size(), outputs).init(device).weight;
        Self { weight, bias: Param::from_tensor(Tensor::zeros([outputs], device)) }
    }

    /// The outputs, of shape `[batch, outputs]`.
    ///
    /// # Panics
    /// If the observations have another size than the layer was made for.
    pub fn forward(&self, observations: &Observations) -> Tensor<2> {
        self.activated(observations, Activation::None)
    }

    pub(super) fn activated(&self, observations: &Observations, activation: Activation) -> Tensor<2> {
        let (weight, bias) = (self.weight.val(), self.bias.val());
        assert_eq!(weight.dims()[0], observations.encoder().size(), "the layer was made for other rules");
        observations.kernels.first_layer(observations, weight, bias, activation)
    }
}
