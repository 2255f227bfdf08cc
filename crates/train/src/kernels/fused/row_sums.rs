//! The sparse first layer, with its bias and its activation, also as one operation of burn's processor backend.
//!
//! An observation has a few ones among hundreds of entries, so its product with a matrix is a sum of a few rows.
//! Both passes work on one strip of columns at a time, so that the rows stay in a core's nearest cache.

use std::sync::Arc;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, Backend, Dispatch, Flex, TensorMetadata, backend_extension};
use burn::tensor::Tensor;
use kboo_util::simd::with_widest_vectors;

use super::nonzeros::Aligned;
use super::product::part;
use crate::kernels::activation::Activation;
use crate::kernels::tensors::{from_numbers, in_place};
use crate::kernels::thermometer::add;
use crate::model::Sparse;

/// The widths of a strip. One row of it fits the registers.
const WIDE: usize = 64;
const NARROW: usize = 8;

/// `activation(thermometer inputs · weight + bias)`, for parameters on the processor.
pub(super) fn row_sums(
    weight: Tensor<2>,
    bias: Tensor<1>,
    inputs: Arc<Sparse>,
    activation: Activation,
) -> Tensor<2> {
    Tensor::from_dispatch(Dispatch::row_sums(
        weight.into_dispatch(),
        bias.into_dispatch(),
        inputs,
        activation,
    ))
}

#[backend_extension(Flex, Autodiff)]
trait RowSums: Backend {
    fn row_sums(
        weight: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        inputs: Arc<Sparse>,
        activation: Activation,
    ) -> FloatTensor<Self>;
}

impl RowSums for Flex {
    fn row_sums(
        weight: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        inputs: Arc<Sparse>,
        activation: Activation,
    ) -> FloatTensor<Self> {
        let (weight, bias) = (weight.to_contiguous(), bias.to_contiguous());
        let (weight, bias) = (in_place(&weight), in_place(&bias));
        from_numbers(forward(&inputs, weight, bias, activation), [inputs.len(), bias.len()])
    }
}

impl<C: CheckpointStrategy> RowSums for Autodiff<Flex, C> {
    fn row_sums(
        weight: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        inputs: Arc<Sparse>,
        activation: Activation,
    ) -> FloatTensor<Self> {
        let step = RowSumsBackward.prepare::<C>([weight.node(), bias.node()]).compute_bound().stateful();
        let outputs =
            Flex::row_sums(weight.into_primitive(), bias.into_primitive(), inputs.clone(), activation);
        match step {
            OpsKind::Tracked(step) => step.finish((inputs, outputs.clone(), activation), outputs),
            OpsKind::UnTracked(step) => step.finish(outputs),
        }
    }
}

#[derive(Debug)]
struct RowSumsBackward;

impl Backward<Flex, 2> for RowSumsBackward {
    type State = (Arc<Sparse>, FloatTensor<Flex>, Activation);

    fn backward(self, ops: Ops<Self::State, 2>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let ((inputs, outputs, activation), at_outputs) =
            (ops.state, gradients.consume::<Flex>(&ops.node).to_contiguous());
        let (size, width) = (inputs.encoder.size(), outputs.shape()[1]);
        let [of_weight, of_bias] = backward(&inputs, [&at_outputs, &outputs].map(in_place), activation);
        let found = [from_numbers(of_weight, [size, width]), from_numbers(of_bias, [width])];
        for (parent, gradient) in ops.parents.into_iter().zip(found) {
            parent.into_iter().for_each(|node| gradients.register::<Flex>(node.id, gradient.clone()));
        }
    }
}

/// The layer's outputs, row by row.
pub(super) fn forward(inputs: &Sparse, weight: &[f32], bias: &[f32], activation: Activation) -> Vec<f32> {
    let (layer, mut outputs) =
        (Layer { inputs, width: bias.len(), activation }, vec![0.0; inputs.len() * bias.len()]);
    with_widest_vectors(
        #[inline(always)]
        || {
            let done = layer.gather::<WIDE>(weight, bias, 0, &mut outputs);
            let done = layer.gather::<NARROW>(weight, bias, done, &mut outputs);
            layer.gather::<1>(weight, bias, done, &mut outputs);
        },
    );
    outputs
}

/// The gradients of its weight and its bias. `passed` are the gradients at its outputs, and those outputs.
pub(super) fn backward(inputs: &Sparse, passed: [&[f32]; 2], activation: Activation) -> [Vec<f32>; 2] {
    let (size, width) = (inputs.encoder.size(), passed[1].len() / inputs.len());
    let (layer, showing) = (Layer { inputs, width, activation }, Showing::new(inputs));
    let (mut of_weight, mut of_bias) = (vec![0.0; size * width], vec![0.0; width]);
    with_widest_vectors(
        #[inline(always)]
        || {
            let done = layer.collect::<WIDE>(passed, &showing, 0, [&mut of_weight, &mut of_bias]);
            let done = layer.collect::<NARROW>(passed, &showing, done, [&mut of_weight, &mut of_bias]);
            layer.collect::<1>(passed, &showing, done, [&mut of_weight, &mut of_bias]);
        },
    );
    [of_weight, of_bias]
}

struct Layer<'a> {
    inputs: &'a Sparse,
    width: usize,
    activation: Activation,
}

impl Layer<'_> {
    /// The first columns of the strips of `N` columns that fit from `first` on, and the column after them.
    #[inline(always)]
    fn strips<const N: usize>(&self, first: usize) -> (impl Iterator<Item = usize> + use<N>, usize) {
        let end = first + (self.width - first) / N * N;
        ((first..end).step_by(N), end)
    }

    /// Computes the outputs in strips of `N` columns, from `first` on. Gives the first column that it has not done.
    #[inline(always)]
    fn gather<const N: usize>(
        &self,
        weight: &[f32],
        bias: &[f32],
        first: usize,
        outputs: &mut [f32],
    ) -> usize {
        let ((columns, end), mut rows) = (self.strips::<N>(first), Vec::new());
        for column in columns {
            // The rows for one-hot inputs are the running sums of those for thermometer inputs.
            rows.clear();
            rows.reserve(self.inputs.encoder.ordered_size());
            for field in self.inputs.encoder.ordered_fields() {
                let mut sums = [0.0; N];
                for place in field.range.clone() {
                    add(&mut sums, part::<N>(weight, place * self.width + column));
                    rows.push(Aligned(sums));
                }
            }
            for (output, places) in outputs.chunks_exact_mut(self.width).zip(self.inputs.rows()) {
                let mut sums: [f32; N] = *part(bias, column);
                for &place in places {
                    match rows.get(usize::from(place)) {
                        Some(row) => add(&mut sums, &row.0),
                        None => add(&mut sums, part::<N>(weight, usize::from(place) * self.width + column)),
                    }
                }
                self.activation.apply(&mut sums);
                output[column..][..N].copy_from_slice(&sums);
            }
        }
        end
    }

    /// The reverse of [`Layer::gather`]: an input's row of gradients is the sum of those of the positions that show it.
    #[inline(always)]
    fn collect<const N: usize>(
        &self,
        [at_outputs, outputs]: [&[f32]; 2],
        showing: &Showing,
        first: usize,
        [of_weight, of_bias]: [&mut [f32]; 2],
    ) -> usize {
        let ((columns, end), mut at_sums) = (self.strips::<N>(first), Vec::new());
        for column in columns {
            at_sums.clear();
            at_sums.reserve(self.inputs.len());
            let mut total = [0.0; N];
            for start in (column..outputs.len()).step_by(self.width) {
                let terms = self.activation.pass_back(part::<N>(at_outputs, start), part(outputs, start));
                add(&mut total, &terms);
                at_sums.push(Aligned(terms));
            }
            of_bias[column..][..N].copy_from_slice(&total);
            let pairs = (self.inputs.encoder.ordered_size()..self.inputs.encoder.size())
                .map(|place| place..place + 1);
            for levels in
                self.inputs.encoder.ordered_fields().iter().map(|field| field.range.clone()).chain(pairs)
            {
                // A thermometer's level is set wherever it or a higher one is shown.
                let mut sums = [0.0; N];
                for place in levels.rev() {
                    for &position in showing.positions(place) {
                        add(&mut sums, &at_sums[position as usize].0);
                    }
                    of_weight[place * self.width + column..][..N].copy_from_slice(&sums);
                }
            }
        }
        end
    }
}

/// For each input, the positions whose observations have a one there.
struct Showing {
    positions: Vec<u32>,
    /// Where each input's positions start, and then where the last one's end.
    bounds: Vec<u32>,
}

impl Showing {
    fn new(inputs: &Sparse) -> Self {
        let mut bounds = vec![0; inputs.encoder.size() + 2];
        inputs.rows().flatten().for_each(|&place| bounds[usize::from(place) + 2] += 1);
        (1..bounds.len()).for_each(|at| bounds[at] += bounds[at - 1]);
        let mut positions = vec![0; bounds[bounds.len() - 1] as usize];
        for (places, position) in inputs.rows().zip(0..) {
            for &place in places {
                // This moves from the start of the input's positions to their end.
                let next = &mut bounds[usize::from(place) + 1];
                positions[*next as usize] = position;
                *next += 1;
            }
        }
        Self { positions, bounds }
    }

    #[inline(always)]
    fn positions(&self, input: usize) -> &[u32] {
        &self.positions[self.bounds[input] as usize..self.bounds[input + 1] as usize]
    }
}
