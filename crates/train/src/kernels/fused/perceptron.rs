//! The built-in network forwards and backwards, without burn's tape. [`Perceptron::forward`] is its definition.
//!
//! [`Perceptron::forward`]: crate::model::Model::forward

use kboo_net::Head;
use kboo_util::simd::with_wide_vectors;

use super::loss::{Outputs, loss};
use super::nonzeros::Nonzeros;
use super::product::transposed;
use super::row_sums;
use crate::kernels::thermometer::add;
use crate::kernels::{Activation, Losses, Targets};
use crate::model::Sparse;

/// A layer's weight, of shape `[inputs, outputs]`, and its bias.
pub(super) type Layer<'a> = [&'a [f32]; 2];

/// The layers of a built-in network, in the order of its parameters.
pub(super) struct Network<'a> {
    pub first: Layer<'a>,
    /// What follows that layer.
    pub activation: Activation,
    pub hidden: &'a [Layer<'a>],
    pub blocks: &'a [[Layer<'a>; 2]],
    /// The policy's, the value's, and the margin's if there is one.
    pub heads: &'a [Layer<'a>],
    pub value_head: Head,
}

impl Network<'_> {
    /// The losses, and if it `learns` the gradient of each parameter.
    pub fn pass(&self, inputs: &Sparse, targets: &Targets, learns: bool) -> (Losses, Vec<Vec<f32>>) {
        let activations = self.trunk(inputs);
        let trunk = activations.last().expect("there is a first layer");
        let mut heads = self.heads.iter().map(|&layer| dense(layer, trunk, Activation::None));
        let (policy, value) = heads.next().zip(heads.next()).expect("there are two heads");
        let tanh = |sums: Vec<f32>| sums.into_iter().map(f32::tanh).collect::<Vec<f32>>();
        let leads = (self.value_head == Head::Lead).then(|| inputs.leads());
        let (value, wdl) = match &leads {
            Some(leads) => {
                let sums =
                    value.as_chunks().0.iter().zip(leads).map(|([base, slope], lead)| base + slope * lead);
                (tanh(sums.collect()), None)
            }
            None if self.value_head == Head::Wdl => {
                (value.as_chunks().0.iter().map(value_of_wdl).collect(), Some(value))
            }
            None => (tanh(value), None),
        };
        let outputs = Outputs { policy, value, wdl, margin: heads.next().map(tanh) };
        let (at, losses) = loss(outputs.clone(), targets);
        if !learns {
            return (losses, Vec::new());
        }
        let through_tanh = |(gradients, outputs): (Vec<f32>, Vec<f32>)| -> Vec<f32> {
            gradients
                .iter()
                .zip(outputs)
                .map(|(gradient, output)| gradient * (1.0 - output * output))
                .collect()
        };
        let mut at_value = at.wdl.unwrap_or_else(|| through_tanh((at.value, outputs.value)));
        if let Some(leads) = leads {
            at_value =
                at_value.iter().zip(leads).flat_map(|(&at_sum, lead)| [at_sum, at_sum * lead]).collect();
        }
        let at_heads =
            [at.policy, at_value].into_iter().chain(at.margin.zip(outputs.margin).map(through_tanh));
        (losses, self.backward(inputs, activations, at_heads.collect()))
    }

    /// The outputs of each layer before the heads.
    fn trunk(&self, inputs: &Sparse) -> Vec<Vec<f32>> {
        let mut outputs = vec![row_sums::forward(inputs, self.first[0], self.first[1], self.activation)];
        for &layer in self.hidden {
            outputs.push(dense(layer, &outputs[outputs.len() - 1], Activation::Relu));
        }
        for &[first, second] in self.blocks {
            let inputs = &outputs[outputs.len() - 1];
            let inner = dense(first, inputs, Activation::Relu);
            let mut sums = dense(second, &inner, Activation::None);
            add(&mut sums, inputs);
            Activation::Relu.apply(&mut sums);
            outputs.extend([inner, sums]);
        }
        outputs
    }

    /// The gradient of each parameter, from those at the sums of each head.
    fn backward(
        &self,
        inputs: &Sparse,
        mut outputs: Vec<Vec<f32>>,
        at_heads: Vec<Vec<f32>>,
    ) -> Vec<Vec<f32>> {
        // They are found from the last parameter to the first.
        let mut found = Vec::new();
        let mut last = outputs.pop().expect("there is a first layer");
        let mut of_heads = self
            .heads
            .iter()
            .zip(at_heads)
            .rev()
            .map(|(&layer, at_sums)| dense_back(layer, &last, &at_sums, &mut found));
        let first = of_heads.next().expect("there is a head");
        let mut at_last = of_heads.fold(first, |mut sum, term| {
            add(&mut sum, &term);
            sum
        });
        // Takes the gradients at the outputs of a layer with a ReLU to those at its sums, and then at its inputs.
        let mut back = |layer: Layer, mut at_outputs: Vec<f32>| {
            let own = std::mem::replace(&mut last, outputs.pop().expect("each layer has inputs"));
            with_wide_vectors(
                #[inline(always)]
                || Activation::Relu.to_sums(&mut at_outputs, &own),
            );
            (dense_back(layer, &last, &at_outputs, &mut found), at_outputs)
        };
        for &[first, second] in self.blocks.iter().rev() {
            let (at_inner, at_sums) = back(second, at_last);
            at_last = back(first, at_inner).0;
            add(&mut at_last, &at_sums);
        }
        let at_first = self.hidden.iter().rev().fold(at_last, |at_outputs, &layer| back(layer, at_outputs).0);
        found.extend(row_sums::backward(inputs, [&at_first, &last], self.activation).into_iter().rev());
        found.reverse();
        found
    }
}

fn value_of_wdl(logits: &[f32; 3]) -> f32 {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    let [win, draw, loss] = logits.map(|logit| (logit - top).exp());
    (win - loss) / (win + draw + loss)
}

/// `activation(inputs · weight + bias)`.
fn dense([weight, bias]: Layer, inputs: &[f32], activation: Activation) -> Vec<f32> {
    let (width, columns) = (weight.len() / bias.len(), bias.len());
    let mut sums = bias.repeat(inputs.len() / width);
    Nonzeros { numbers: inputs, width }.add_product(&mut sums, weight, columns);
    with_wide_vectors(
        #[inline(always)]
        || activation.apply(&mut sums),
    );
    sums
}

/// Gives the gradients at a layer's inputs. Those of its bias and then of its weight are added to `found`.
fn dense_back([weight, bias]: Layer, inputs: &[f32], at_sums: &[f32], found: &mut Vec<Vec<f32>>) -> Vec<f32> {
    let (width, columns) = (weight.len() / bias.len(), bias.len());
    let [mut of_bias, mut of_weight, mut at_inputs] =
        [bias, weight, inputs].map(|like| vec![0.0; like.len()]);
    with_wide_vectors(
        #[inline(always)]
        || at_sums.chunks_exact(columns).for_each(|row| add(&mut of_bias, row)),
    );
    Nonzeros { numbers: inputs, width }.add_transposed_product(&mut of_weight, at_sums, columns);
    Nonzeros { numbers: at_sums, width: columns }.add_product(
        &mut at_inputs,
        &transposed(weight, columns),
        width,
    );
    found.extend([of_bias, of_weight]);
    at_inputs
}
