//! burn's Muon for the weights between hidden layers, and its AdamW for all others. Their state is
//! held layer by layer so that a run can store it as plain tensors.

use burn::module::Param;
use burn::optim::decay::WeightDecayConfig;
use burn::optim::momentum::MomentumConfig;
use burn::optim::{
    AdamW, AdamWConfig, AdamWState, AdaptiveMomentumState, AdjustLrFn, Muon, MuonConfig, Optimizer,
};
use burn::tensor::Tensor;
use kboo_engine::net::Layer;

use super::model::{Model, floats, matrix, vector};

/// Added to every gradient. It moves no weight, but keeps the moments of unused ones from decaying
/// into subnormal numbers, on which processors are many times slower.
const TRICKLE: f64 = 1e-15;
const MOMENTUM: f64 = 0.95;
const ORTHOGONALISING_STEPS: usize = 4;

/// The running means, each shaped like the network.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Moments {
    pub steps: usize,
    /// Of the gradients, and of their squares; the second stays 0 where Muon learns.
    pub means: [Vec<Layer>; 2],
}

type States = (Option<AdamWState<2>>, Option<AdamWState<1>>);

/// For each layer, the states of its weight and its bias.
#[derive(Clone)]
pub(super) struct Optimiser(Vec<States>);

impl Optimiser {
    pub fn new(layers: usize, moments: Option<&Moments>) -> Self {
        let Some(Moments { steps, means: [first, second] }) = moments else {
            return Self(vec![(None, None); layers]);
        };
        let states = |(first, second): (&Layer, &Layer)| {
            let weights = [first, second].map(|layer| matrix(layer.weight.clone(), layer.inputs()).inner());
            let biases = [first, second].map(|layer| vector(layer.bias.clone()).inner());
            (Some(state(*steps, weights)), Some(state(*steps, biases)))
        };
        Self(first.iter().zip(second).map(states).collect())
    }

    pub fn steps(&self) -> usize {
        self.0[0].0.as_ref().map_or(0, |state| state.momentum.time)
    }

    pub fn moments(&self) -> Option<Moments> {
        let mut means = [Vec::new(), Vec::new()];
        for (weight, bias) in &self.0 {
            let (weight, bias) = (weight.clone()?.momentum, bias.clone()?.momentum);
            means[0].push(Layer { weight: floats(weight.moment_1), bias: floats(bias.moment_1) });
            means[1].push(Layer { weight: floats(weight.moment_2), bias: floats(bias.moment_2) });
        }
        Some(Moments { steps: self.steps(), means })
    }

    pub fn step(&mut self, model: &mut Model, gradients: Vec<(Tensor<2>, Tensor<1>)>, rate: f64, decay: f64) {
        let adam = AdamWConfig::new().with_weight_decay(decay as f32).build();
        let muon = MuonConfig::new()
            .with_weight_decay(Some(WeightDecayConfig::new(decay as f32)))
            .with_momentum(MomentumConfig::new().with_momentum(0.0))
            .with_ns_steps(ORTHOGONALISING_STEPS)
            .with_adjust_lr_fn(AdjustLrFn::MatchRmsAdamW)
            .build();
        let inner = 1..model.linears.len() - 1;
        let layers = std::mem::take(&mut model.linears).into_iter().zip(&mut self.0).zip(gradients);
        for (at, ((mut linear, states), (at_weight, at_bias))) in layers.enumerate() {
            linear.weight = match inner.contains(&at) {
                true => update_by_muon(&muon, rate, linear.weight, at_weight, &mut states.0),
                false => update(&adam, rate, linear.weight, at_weight, &mut states.0),
            };
            linear.bias = linear.bias.map(|bias| update(&adam, rate, bias, at_bias, &mut states.1));
            model.linears.push(linear);
        }
    }
}

/// Nesterov's momentum is applied here, as the state's first moment, because burn keeps Muon's private.
fn update_by_muon(
    muon: &Muon,
    rate: f64,
    param: Param<Tensor<2>>,
    gradient: Tensor<2>,
    moments: &mut Option<AdamWState<2>>,
) -> Param<Tensor<2>> {
    let zeros = || state(0, [gradient.zeros_like(), gradient.zeros_like()]);
    let momentum = &mut moments.get_or_insert_with(zeros).momentum;
    momentum.moment_1 = momentum.moment_1.clone().mul_scalar(MOMENTUM) + gradient.clone().add_scalar(TRICKLE);
    let ahead = gradient + momentum.moment_1.clone().mul_scalar(MOMENTUM);
    param.map(|tensor| Tensor::from_inner(muon.step(rate, tensor.inner(), ahead, None).0).require_grad())
}

fn state<const D: usize>(time: usize, moments: [Tensor<D>; 2]) -> AdamWState<D> {
    let [moment_1, moment_2] = moments;
    AdamWState { momentum: AdaptiveMomentumState { time, moment_1, moment_2, max_moment_2: None } }
}

fn update<const D: usize>(
    adam: &AdamW,
    rate: f64,
    param: Param<Tensor<D>>,
    gradient: Tensor<D>,
    state: &mut Option<AdamWState<D>>,
) -> Param<Tensor<D>> {
    param.map(|tensor| {
        let (tensor, next) = adam.step(rate, tensor.inner(), gradient.add_scalar(TRICKLE), state.take());
        *state = next;
        Tensor::from_inner(tensor).require_grad()
    })
}
