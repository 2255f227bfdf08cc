//! The built-in architectures, which the kernel can play.

use burn::module::{Module, Param};
use burn::nn::Linear;
use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor};
use kboo_env::Encoder;
use kboo_net::{Architecture, Head, Layer, Weights};
use kboo_rules::Rules;
use kboo_util::Result;
use kboo_util::random::derive;

use super::evaluator::ModelEvaluator;
use super::interface::{Heads, Model};
use super::observations::Observations;
use super::sparse_linear::SparseLinear;
use crate::kernels::Activation;
use crate::kernels::thermometer;
use crate::kernels::{floats, matrix};

/// Any [`Architecture`] as a burn module, with a linear layer for each head.
#[derive(Module, Debug)]
pub(crate) struct Perceptron {
    input: SparseLinear,
    /// What follows that layer.
    #[module(skip)]
    pub activation: Activation,
    hidden: Vec<Linear>,
    /// Two layers for each residual block.
    blocks: Vec<Linear>,
    policy: Linear,
    /// It has one output, a base and a slope, or those of a win, a draw and a loss.
    value: Linear,
    margin: Option<Linear>,
}

impl Model for Perceptron {
    fn forward(&self, observations: &Observations) -> Heads {
        let first = self.input.activated(observations, self.activation);
        let hidden = self.hidden.iter().fold(first, |inputs, layer| relu(layer.forward(inputs)));
        let trunk = self.blocks.as_chunks().0.iter().fold(hidden, |inputs, [first, second]| {
            relu(inputs.clone() + second.forward(relu(first.forward(inputs))))
        });
        let head = |layer: &Linear| layer.forward(trunk.clone());
        let margin = self.margin.as_ref().map(|layer| head(layer).tanh());
        let (policy, value) = (head(&self.policy), head(&self.value));
        let heads = match self.value_head() {
            Head::Wdl => Heads::from_wdl(policy, value),
            Head::Lead => {
                let [base, slope] = [0, 1].map(|column| value.clone().narrow(1, column, 1));
                Heads::new(policy, (base + slope * observations.leads()).tanh())
            }
            _ => Heads::new(policy, value.tanh()),
        };
        margin.into_iter().fold(heads, Heads::with_margin)
    }

    fn is_hidden_weight(&self, name: &str) -> bool {
        (name.starts_with("hidden.") || name.starts_with("blocks.")) && name.ends_with(".weight")
    }
}

impl Perceptron {
    /// A perceptron of these layers, which must fit the architecture. The first takes thermometer inputs.
    pub fn new(rules: &Rules, architecture: &Architecture, layers: &[Layer]) -> Self {
        let [first, inner @ .., last] = layers else { unreachable!("a network has at least two layers") };
        let (hidden, blocks) = inner.split_at(inner.len() - 2 * architecture.blocks);
        let parameters = |layer: &Layer| {
            let weight = matrix(layer.weight.clone(), layer.inputs(), &Device::flex());
            let bias = Tensor::<1>::from_data(layer.bias.as_slice(), &Device::flex());
            (Param::from_tensor(weight), Param::from_tensor(bias))
        };
        let linear = |layer: &Layer| {
            let (weight, bias) = parameters(layer);
            Linear { weight, bias: Some(bias) }
        };
        let mut heads =
            architecture.columns(rules).into_iter().map(|(_, columns)| linear(&last.columns(columns)));
        let (weight, bias) = parameters(first);
        Self {
            input: SparseLinear { weight, bias },
            activation: if architecture.squared { Activation::SquaredRelu } else { Activation::Relu },
            hidden: hidden.iter().map(linear).collect(),
            blocks: blocks.iter().map(linear).collect(),
            policy: heads.next().expect("there is a policy head"),
            value: heads.next().expect("there is a value head"),
            margin: heads.next(),
        }
    }

    /// An untrained perceptron, whose weights follow from `seed`.
    pub fn untrained(rules: &Rules, architecture: Architecture, seed: u64) -> Result<Self> {
        let weights = Weights::untrained(rules, architecture, &mut derive(seed, "weights", &[]))?;
        Ok(Self::new(rules, weights.architecture(), weights.layers()))
    }

    /// The perceptron that computes what these weights do.
    pub fn from_weights(weights: &Weights) -> Self {
        let mut layers = weights.layers().to_vec();
        thermometer::take_differences(&weights.encoder(), &mut layers[0].weight);
        Self::new(weights.rules(), weights.architecture(), &layers)
    }

    /// The same with a wider `architecture`, which differs only in its first layer and has a second. The new units
    /// are untrained, and have no effect yet.
    pub fn widened(weights: &Weights, architecture: Architecture, seed: u64) -> Result<Self> {
        let mut layers = weights.layers().to_vec();
        thermometer::take_differences(&weights.encoder(), &mut layers[0].weight);
        let fresh = Weights::untrained(weights.rules(), architecture, &mut derive(seed, "new units", &[]))?;
        let old = std::mem::replace(&mut layers[0], fresh.layers()[0].clone());
        let (width, units) = (layers[0].outputs(), old.outputs());
        for (row, old) in layers[0].weight.chunks_exact_mut(width).zip(old.weight.chunks_exact(units)) {
            row[..units].copy_from_slice(old);
        }
        layers[0].bias[..units].copy_from_slice(&old.bias);
        layers[1].weight.resize(fresh.layers()[1].weight.len(), 0.0);
        Ok(Self::new(weights.rules(), fresh.architecture(), &layers))
    }

    /// The units of its first layer.
    pub fn width(&self) -> usize {
        self.input.bias.dims()[0]
    }

    /// Its hidden layers after the first, and its residual blocks.
    pub fn depths(&self) -> (usize, usize) {
        (self.hidden.len(), self.blocks.len() / 2)
    }

    /// The weight and the bias of each layer, the heads last.
    pub fn layers(&self) -> impl Iterator<Item = (Tensor<2>, Tensor<1>)> {
        let linear =
            self.hidden.iter().chain(&self.blocks).chain([&self.policy, &self.value]).chain(&self.margin);
        let tensors =
            |layer: &Linear| (layer.weight.val(), layer.bias.as_ref().expect("it has a bias").val());
        std::iter::once((self.input.weight.val(), self.input.bias.val())).chain(linear.map(tensors))
    }

    pub fn value_head(&self) -> Head {
        [Head::Value, Head::Lead, Head::Wdl][self.value.weight.dims()[1] - 1]
    }

    /// The weights as a checkpoint holds them, and the kernel reads them. It fails if one is not finite.
    pub fn weights(&self, encoder: &Encoder) -> Result<Weights> {
        let trunk = 1 + self.hidden.len() + self.blocks.len();
        let (weights, biases) = self.layers().skip(trunk).unzip();
        let mut layers: Vec<Layer> = (self.layers().take(trunk))
            .chain([(Tensor::cat(weights, 1), Tensor::cat(biases, 0))])
            .map(|(weight, bias)| Layer { weight: floats(weight), bias: floats(bias) })
            .collect();
        thermometer::sum_upwards(encoder, &mut layers[0].weight);
        let hidden: Vec<usize> = layers[..=self.hidden.len()].iter().map(Layer::outputs).collect();
        let mut architecture = Architecture::new(&hidden);
        architecture.inputs = encoder.inputs();
        architecture.blocks = self.blocks.len() / 2;
        architecture.squared = self.activation == Activation::SquaredRelu;
        architecture.wdl = self.value_head() == Head::Wdl;
        architecture.lead = self.value_head() == Head::Lead;
        architecture.margin = self.margin.is_some();
        Weights::with_architecture(encoder.rules(), architecture, layers)
    }
}

/// A built-in network as burn computes it in the learner. Other forms of a network are checked against this one.
pub fn evaluator_in_burn(weights: &Weights) -> ModelEvaluator {
    ModelEvaluator::new(&weights.encoder(), &Perceptron::from_weights(weights))
}
