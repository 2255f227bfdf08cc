//! The network in burn.

use burn::module::{Module, Param};
use burn::nn::Linear;
use burn::tensor::activation::relu;
use burn::tensor::{Device, Gradients, Tensor, TensorData};
use kboo_engine::net::Layer;

/// A perceptron with a ReLU after each hidden layer, and one head for policy and value.
#[derive(Module, Debug)]
pub(super) struct Model {
    pub linears: Vec<Linear>,
}

impl Model {
    pub fn new(layers: &[Layer]) -> Self {
        let linear = |layer: &Layer| Linear {
            weight: Param::from_tensor(matrix(layer.weight.clone(), layer.inputs())),
            bias: Some(Param::from_tensor(vector(layer.bias.clone()))),
        };
        Self { linears: layers.iter().map(linear).collect() }
    }

    pub fn layer(&self, at: usize) -> Layer {
        Layer { weight: floats(self.linears[at].weight.val()), bias: floats(bias(&self.linears[at])) }
    }

    pub fn layers(&self) -> Vec<Layer> {
        (0..self.linears.len()).map(|at| self.layer(at)).collect()
    }

    /// Logits `[batch, actions]` and values `[batch, 1]`, from the first layer's outputs.
    pub fn forward_from(&self, first: Tensor<2>) -> (Tensor<2>, Tensor<2>) {
        let head = self.linears[1..].iter().fold(first, |outputs, linear| linear.forward(relu(outputs)));
        let actions = head.dims()[1] - 1;
        (head.clone().narrow(1, 0, actions), head.narrow(1, actions, 1).tanh())
    }

    /// The gradients of weight and bias for each layer after the first.
    pub fn later_gradients(&self, all: &mut Gradients) -> Vec<(Tensor<2>, Tensor<1>)> {
        let of_linear =
            |linear: &Linear| linear.weight.val().grad_remove(all).zip(bias(linear).grad_remove(all));
        self.linears[1..]
            .iter()
            .map(of_linear)
            .collect::<Option<_>>()
            .expect("the loss depends on every layer")
    }
}

fn bias(linear: &Linear) -> Tensor<1> {
    linear.bias.as_ref().expect("every layer has a bias").val()
}

fn device() -> Device {
    Device::flex().autodiff()
}

pub(super) fn matrix(numbers: Vec<f32>, rows: usize) -> Tensor<2> {
    let shape = [rows, numbers.len() / rows];
    Tensor::from_data(TensorData::new(numbers, shape), &device())
}

pub(super) fn vector(numbers: Vec<f32>) -> Tensor<1> {
    let shape = [numbers.len()];
    Tensor::from_data(TensorData::new(numbers, shape), &device())
}

pub(super) fn floats<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().try_into_vec().expect("the network's tensors are f32")
}
