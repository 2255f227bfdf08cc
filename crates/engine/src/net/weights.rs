//! A network's weights in full precision.

use kboo_env::Encoder;
use kboo_rules::Rules;
use rand::{Rng, RngExt};

/// The most hidden layers that a network may have.
pub const MAX_HIDDEN_LAYERS: usize = 8;
/// The most units in a hidden layer.
pub const MAX_WIDTH: usize = 2048;

/// A dense layer: `output = input · weight + bias`.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// Row by row, of shape `[inputs, outputs]`.
    pub weight: Vec<f32>,
    /// One for each output.
    pub bias: Vec<f32>,
}

impl Layer {
    /// How many values go in.
    pub fn inputs(&self) -> usize {
        self.weight.len() / self.outputs()
    }

    /// How many come out.
    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// The weights that leave one input.
    pub fn row(&self, input: usize) -> &[f32] {
        &self.weight[input * self.outputs()..][..self.outputs()]
    }
}

/// A perceptron over the [`Encoder`]'s observation, with a ReLU after each hidden layer. The last
/// layer gives a logit for each action and then one number whose `tanh` is the mover's value.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    /// The game that it plays.
    pub rules: Rules,
    /// The hidden layers, then the head.
    pub layers: Vec<Layer>,
}

impl Weights {
    /// An untrained network, with each weight uniform within ±1/√inputs.
    pub fn random(rules: &Rules, hidden: &[usize], rng: &mut impl Rng) -> Self {
        let widths = Self::widths(rules, hidden);
        let layer = |shape: &[usize]| {
            let bound = (shape[0] as f32).sqrt().recip();
            let weight = (0..shape[0] * shape[1]).map(|_| rng.random_range(-bound..bound)).collect();
            Layer { weight, bias: vec![0.0; shape[1]] }
        };
        Self { rules: rules.clone(), layers: widths.windows(2).map(layer).collect() }
    }

    /// The widths of a network for `rules`, from the observation to the head.
    pub fn widths(rules: &Rules, hidden: &[usize]) -> Vec<usize> {
        [&[Encoder::new(rules).size()], hidden, &[rules.action_count() + 1]].concat()
    }

    /// The widths of the hidden layers.
    pub fn hidden(&self) -> Vec<usize> {
        self.layers[1..].iter().map(Layer::inputs).collect()
    }

    /// Whether no weight is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.layers
            .iter()
            .flat_map(|layer| layer.weight.iter().chain(&layer.bias))
            .all(|weight| weight.is_finite())
    }
}
