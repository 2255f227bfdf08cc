//! The kernels of the processor.

mod adamw;
mod loss;
mod muon;
mod nonzeros;
mod perceptron;
mod product;
mod row_sums;

use std::any::Any;

use burn::tensor::{Device, Tensor};

use self::loss::Outputs;
use super::step_rule::{GRADIENT_FLOOR, SGD_MOMENTUM};
use super::tensors::{in_place, primitive};
use super::thermometer::{add, sum_downwards};
use super::{Activation, Kernels, Moments, Pass, StepRule, Tally, Targets, floats, matrix, on_tape};
use crate::model::{Counts, Heads, Observations, Perceptron, SharedModel};

#[derive(Debug)]
pub(super) struct Fused;

impl Kernels for Fused {
    fn dense(&self, observations: &Observations, counts: Counts) -> Tensor<2> {
        let (sparse, size) = (&observations.sparse, observations.encoder().size());
        let mut ones = vec![0.0; sparse.len() * size];
        for (row, places) in ones.chunks_exact_mut(size).zip(sparse.rows()) {
            places.iter().for_each(|&place| row[usize::from(place)] = 1.0);
            if counts == Counts::Thermometer {
                sum_downwards(&sparse.encoder, row);
            }
        }
        matrix(ones, sparse.len(), observations.device())
    }

    fn first_layer(
        &self,
        observations: &Observations,
        weight: Tensor<2>,
        bias: Tensor<1>,
        activation: Activation,
    ) -> Tensor<2> {
        row_sums::row_sums(weight, bias, observations.sparse.clone(), activation)
    }

    fn pass(
        &self,
        model: &SharedModel,
        observations: &Observations,
        targets: &Targets,
        learns: bool,
    ) -> Pass {
        let Some(perceptron) = (&**model as &dyn Any).downcast_ref::<Perceptron>() else {
            return on_tape(model, observations, learns, |heads| loss_on_tape(heads, targets));
        };
        let (hidden, blocks) = perceptron.depths();
        let values: Vec<_> =
            perceptron.layers().map(|(weight, bias)| [primitive(weight), primitive(bias)]).collect();
        let numbers: Vec<_> = values.iter().map(|layer| layer.each_ref().map(in_place)).collect();
        let (&first, layers) = numbers.split_first().expect("there is a first layer");
        let (hidden, layers) = layers.split_at(hidden);
        let (blocks, heads) = layers.split_at(2 * blocks);
        let network = perceptron::Network {
            first,
            activation: perceptron.activation,
            hidden,
            blocks: blocks.as_chunks().0,
            heads,
            value_head: perceptron.value_head(),
        };
        let (losses, gradients) = network.pass(&observations.sparse, targets, learns);
        let shapes = numbers.iter().flat_map(|[weight, bias]| [weight.len() / bias.len(), 1]);
        let terms = |(gradient, rows)| vec![matrix(gradient, rows, &Device::flex())];
        Pass {
            losses: losses.into(),
            gradients: gradients.into_iter().zip(shapes).map(terms).collect(),
            model: model.clone(),
        }
    }

    fn adamw(
        &self,
        value: Tensor<2>,
        moments: Moments,
        terms: Vec<Tensor<2>>,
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

    fn sgd(
        &self,
        value: Tensor<2>,
        velocity: Tensor<2>,
        terms: &[Tensor<2>],
        rule: StepRule,
    ) -> [Tensor<2>; 2] {
        let ([rows, _], penalty, rate) = (value.dims(), rule.sgd_penalty(), rule.rate as f32);
        let [mut weights, mut velocity] = [value, velocity].map(floats);
        for ((weight, velocity), gradient) in weights.iter_mut().zip(&mut velocity).zip(gradient(terms)) {
            *velocity = (*weight * penalty + gradient) + *velocity * SGD_MOMENTUM as f32;
            *weight -= *velocity * rate;
        }
        [weights, velocity].map(|numbers| matrix(numbers, rows, &Device::flex()))
    }
}

/// The gradient of a whole batch, from those of its shards. There must be one.
fn gradient(terms: &[Tensor<2>]) -> Vec<f32> {
    let mut sum = floats(terms[0].clone());
    terms[1..].iter().for_each(|term| add(&mut sum, in_place(&primitive(term.clone()))));
    sum.iter_mut().for_each(|gradient| *gradient += GRADIENT_FLOOR);
    sum
}

/// A number whose gradients at a model's heads are those of the loss, and the parts of the loss.
fn loss_on_tape(Heads { policy, value, wdl, margin, .. }: Heads, targets: &Targets) -> (Tensor<1>, Tally) {
    let outputs = Outputs {
        policy: floats(policy.clone()),
        value: floats(value.clone()),
        wdl: wdl.clone().map(floats),
        margin: margin.clone().map(floats),
    };
    let (at, losses) = loss::loss(outputs, targets);
    let heads = [(policy, at.policy), (value, at.value)]
        .into_iter()
        .chain(wdl.zip(at.wdl))
        .chain(margin.zip(at.margin));
    let terms = heads.map(|(outputs, gradients)| {
        let gradients = matrix(gradients, targets.samples.len(), &outputs.device());
        (outputs * gradients).sum()
    });
    (terms.reduce(|sum, term| sum + term).expect("there is a head"), losses.into())
}
