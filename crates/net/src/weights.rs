//! A network's weights in full precision.

use std::ops::Range;

use kboo_env::Encoder;
use kboo_rules::Rules;
use kboo_util::{Error, Result};
use rand::{Rng, RngExt};

use crate::architecture::Role;
use crate::{Architecture, Head};

/// Where a [`Head::Lead`] starts: a lead of a quarter of the seeds has the value `tanh(1)`.
const FIRST_SLOPE: f32 = 0.5;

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
        self.weight.len().checked_div(self.outputs()).unwrap_or(0)
    }

    /// How many come out.
    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// The weights that leave one input.
    pub(crate) fn row(&self, input: usize) -> &[f32] {
        &self.weight[input * self.outputs()..][..self.outputs()]
    }

    /// The layer that has only some of the outputs.
    ///
    /// # Panics
    /// If it has no such outputs.
    pub fn columns(&self, columns: Range<usize>) -> Self {
        let weight =
            (0..self.inputs()).flat_map(|input| &self.row(input)[columns.clone()]).copied().collect();
        Self { weight, bias: self.bias[columns].to_vec() }
    }

    /// The outputs, given the place and the value of each input that is not 0.
    fn apply(&self, inputs: impl Iterator<Item = (usize, f32)>) -> Vec<f32> {
        let mut outputs = self.bias.clone();
        for (place, input) in inputs {
            outputs.iter_mut().zip(self.row(place)).for_each(|(output, weight)| *output += input * weight);
        }
        outputs
    }
}

/// A network of a built-in [`Architecture`], over the [`Encoder`]'s observation.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    rules: Rules,
    architecture: Architecture,
    layers: Vec<Layer>,
}

impl Weights {
    /// A plain network of these layers: one to eight hidden ones, and then that of the policy and the value.
    ///
    /// # Errors
    /// [`Error::Input`] if a layer does not fit the rules or its neighbours, or a weight is not finite.
    pub fn new(rules: &Rules, layers: Vec<Layer>) -> Result<Self> {
        let hidden: Vec<usize> = layers.iter().rev().skip(1).rev().map(Layer::outputs).collect();
        Self::with_architecture(rules, Architecture::new(&hidden), layers)
    }

    /// A network of any built-in architecture. Its layers are in the order of [`Weights::layers`].
    ///
    /// # Errors
    /// Those of [`Weights::new`].
    pub fn with_architecture(rules: &Rules, architecture: Architecture, layers: Vec<Layer>) -> Result<Self> {
        architecture.check(rules).map_err(Error::Input)?;
        let widths = architecture.widths(rules);
        if layers.len() + 1 != widths.len() {
            return Err(Error::Input(format!(
                "it must have {} layers, not {}",
                widths.len() - 1,
                layers.len()
            )));
        }
        for (at, (layer, shape)) in layers.iter().zip(widths.windows(2)).enumerate() {
            if layer.outputs() != shape[1] || layer.weight.len() != shape[0] * shape[1] {
                return Err(Error::Input(format!("for {rules}, layer {at} must have the shape {shape:?}")));
            }
            if ![&layer.weight, &layer.bias].into_iter().all(|numbers| are_finite(numbers)) {
                return Err(Error::Input(format!("some weights of layer {at} are not numbers")));
            }
        }
        Ok(Self { rules: rules.clone(), architecture, layers })
    }

    /// An untrained plain network, with each weight uniform within ±1/√inputs.
    ///
    /// # Errors
    /// [`Error::Input`] unless there are 1 to 8 hidden layers of 1 to 2,048 units.
    pub fn random(rules: &Rules, hidden: &[usize], rng: &mut impl Rng) -> Result<Self> {
        Self::untrained(rules, Architecture::new(hidden), rng)
    }

    /// The same for any built-in architecture.
    ///
    /// # Errors
    /// [`Error::Input`] if it passes a limit of size.
    pub fn untrained(rules: &Rules, architecture: Architecture, rng: &mut impl Rng) -> Result<Self> {
        architecture.check(rules).map_err(Error::Input)?;
        let ordered = Encoder::with_inputs(rules, architecture.inputs).ordered_size();
        let layer = |(at, shape): (usize, &[usize])| {
            // A pair only corrects what its holes say alone, so its weights start at 0.
            let random = if at == 0 { ordered } else { shape[0] };
            let bound = (random as f32).sqrt().recip();
            let mut weight: Vec<f32> =
                (0..random * shape[1]).map(|_| rng.random_range(-bound..bound)).collect();
            weight.resize(shape[0] * shape[1], 0.0);
            Layer { weight, bias: vec![0.0; shape[1]] }
        };
        let mut layers: Vec<Layer> = architecture.widths(rules).windows(2).enumerate().map(layer).collect();
        if let Some(heads) = layers.last_mut().filter(|_| architecture.lead) {
            heads.bias[rules.action_count() + 1] = FIRST_SLOPE;
        }
        Self::with_architecture(rules, architecture, layers)
    }

    /// The game that it plays.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The encoder of the observation that it reads.
    pub fn encoder(&self) -> Encoder {
        Encoder::with_inputs(&self.rules, self.architecture.inputs)
    }

    /// Its shape.
    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    /// The hidden layers, then two for each residual block, and then the layer of the heads.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The widths of the hidden layers.
    pub fn hidden(&self) -> Vec<usize> {
        self.architecture.hidden.clone()
    }

    /// Each head, with its part of the last layer.
    pub fn heads(&self) -> impl Iterator<Item = (Head, Layer)> + '_ {
        let last = &self.layers[self.layers.len() - 1];
        self.architecture
            .columns(&self.rules)
            .into_iter()
            .map(|(head, columns)| (head, last.columns(columns)))
    }

    /// The heads' outputs in full precision, for the observation whose ones are at `features`.
    pub(crate) fn forward(&self, features: &[u16]) -> Vec<f32> {
        self.watched(features, |_, _| {})
    }

    /// The same, with a call of `watch` for each layer but the last. It gets the layer's number and its sums.
    pub(crate) fn watched(&self, features: &[u16], mut watch: impl FnMut(usize, &[f32])) -> Vec<f32> {
        let mut sums = self.layers[0].apply(features.iter().map(|&feature| (usize::from(feature), 1.0)));
        if self.architecture.squared {
            sums.iter_mut().for_each(|sum| *sum *= sum.abs());
        }
        let mut kept = Vec::new();
        for (at, (layer, role)) in self.layers.iter().zip(self.architecture.roles()).skip(1).enumerate() {
            watch(at, &sums);
            let mut next = layer.apply(sums.iter().copied().enumerate().filter(|&(_, input)| input > 0.0));
            match role {
                Role::OpensBlock => kept = sums,
                Role::ClosesBlock => next.iter_mut().zip(&kept).for_each(|(sum, kept)| *sum += kept.max(0.0)),
                Role::Hidden | Role::Heads => {}
            }
            sums = next;
        }
        sums
    }
}

/// This has no early exit, and so is done in vectors.
fn are_finite(numbers: &[f32]) -> bool {
    numbers.iter().fold(true, |all, number| all & number.is_finite())
}
