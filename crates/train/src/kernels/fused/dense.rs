//! A dense layer with its bias and its activation as one operation of burn's processor backend.

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, Backend, Dispatch, Flex, TensorMetadata, backend_extension};
use burn::nn::Linear;
use burn::tensor::Tensor;
use kboo_util::simd::with_wide_vectors;

use super::nonzeros::Nonzeros;
use super::product::transposed;
use crate::kernels::activation::Activation;
use crate::kernels::tensors::{from_numbers, in_place};
use crate::kernels::thermometer::add;

/// `activation(layer(inputs))`. The layer must have a bias.
pub(super) fn dense(layer: &Linear, inputs: Tensor<2>, activation: Activation) -> Tensor<2> {
    let (weight, bias) = (layer.weight.val(), layer.bias.as_ref().expect("it has a bias").val());
    let [inputs, weight] = [inputs, weight].map(Tensor::into_dispatch);
    Tensor::from_dispatch(Dispatch::dense(inputs, weight, bias.into_dispatch(), activation))
}

#[backend_extension(Flex, Autodiff)]
trait Dense: Backend {
    fn dense(
        inputs: FloatTensor<Self>,
        weight: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        activation: Activation,
    ) -> FloatTensor<Self>;
}

impl Dense for Flex {
    fn dense(
        inputs: FloatTensor<Self>,
        weight: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        activation: Activation,
    ) -> FloatTensor<Self> {
        let (rows, columns) = (inputs.shape()[0], bias.shape()[0]);
        let mut sums = in_place(&bias.to_contiguous()).repeat(rows);
        Nonzeros::new(inputs).add_product(&mut sums, in_place(&weight.to_contiguous()), columns);
        with_wide_vectors(
            #[inline(always)]
            || activation.apply(&mut sums),
        );
        from_numbers(sums, [rows, columns])
    }
}

impl<C: CheckpointStrategy> Dense for Autodiff<Flex, C> {
    fn dense(
        inputs: FloatTensor<Self>,
        weight: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        activation: Activation,
    ) -> FloatTensor<Self> {
        let step = DenseBackward
            .prepare::<C>([inputs.node(), weight.node(), bias.node()])
            .compute_bound()
            .stateful();
        let (inputs, weight) = (inputs.into_primitive(), weight.into_primitive());
        let outputs = Flex::dense(inputs.clone(), weight.clone(), bias.into_primitive(), activation);
        match step {
            OpsKind::Tracked(step) => {
                step.finish(Pass { inputs, weight, outputs: outputs.clone(), activation }, outputs)
            }
            OpsKind::UnTracked(step) => step.finish(outputs),
        }
    }
}

/// What the backward pass needs of the forward one.
#[derive(Clone, Debug)]
struct Pass {
    inputs: FloatTensor<Flex>,
    weight: FloatTensor<Flex>,
    outputs: FloatTensor<Flex>,
    activation: Activation,
}

#[derive(Debug)]
struct DenseBackward;

impl Backward<Flex, 3> for DenseBackward {
    type State = Pass;

    fn backward(self, ops: Ops<Pass, 3>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let Pass { inputs, weight, outputs, activation } = ops.state;
        let (rows, inner, columns) = (outputs.shape()[0], weight.shape()[0], weight.shape()[1]);
        let (at_outputs, mut of_bias) = (gradients.consume::<Flex>(&ops.node), vec![0.0; columns]);
        let at_sums = with_wide_vectors(
            #[inline(always)]
            || {
                let at_sums = activation.at_sums(&at_outputs, &outputs);
                at_sums.chunks_exact(columns).for_each(|row| add(&mut of_bias, row));
                at_sums
            },
        );
        let [inputs_node, weight_node, bias_node] = ops.parents;
        if let Some(node) = weight_node {
            let mut of_weight = vec![0.0; inner * columns];
            Nonzeros::new(inputs).add_transposed_product(&mut of_weight, &at_sums, columns);
            gradients.register::<Flex>(node.id, from_numbers(of_weight, [inner, columns]));
        }
        if let Some(node) = bias_node {
            gradients.register::<Flex>(node.id, from_numbers(of_bias, [columns]));
        }
        if let Some(node) = inputs_node {
            let turned = transposed(in_place(&weight.to_contiguous()), columns);
            let mut of_inputs = vec![0.0; rows * inner];
            Nonzeros::new(from_numbers(at_sums, [rows, columns])).add_product(&mut of_inputs, &turned, inner);
            gradients.register::<Flex>(node.id, from_numbers(of_inputs, [rows, inner]));
        }
    }
}
