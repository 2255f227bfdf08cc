//! burn's optimisers, one parameter at a time. Their states are held here, so that parameters can learn on
//! several threads and a run can store the states by name.

use burn::optim::decay::WeightDecayConfig;
use burn::optim::momentum::{MomentumConfig, MomentumState};
use burn::optim::{Optimizer, RecordState, SgdConfig, SgdState, StateSink};
use burn::tensor::{Device, Tensor};
use kboo_net::TensorFile;
use kboo_run::OptimizerName;

use crate::kernels::{Moments, StepRule, gradient, kernels};
use crate::model::Parameter;

const SGD_MOMENTUM: f64 = 0.9;

/// The names under which a state file holds each kind of state.
const MEAN: &str = "adamw.mean";
const MEAN_SQUARE: &str = "adamw.mean_square";
const MUON_VELOCITY: &str = "muon.velocity";
const SGD_VELOCITY: &str = "sgd.velocity";

/// What an optimiser remembers about one parameter.
#[derive(Clone, Default)]
pub(super) enum OptimiserState {
    /// The parameter has taken no step.
    #[default]
    Fresh,
    AdamW(Box<Moments>),
    /// Its velocity.
    Muon(Box<Tensor<2>>),
    Sgd(Box<MomentumState<2>>),
}

impl OptimiserState {
    /// Gives the parameter's next value. Its gradient is the sum of `terms`, of which there must be one.
    pub fn step(
        &mut self,
        parameter: &Parameter,
        value: Tensor<2>,
        terms: &[Tensor<2>],
        rule: StepRule,
    ) -> Tensor<2> {
        match rule.optimizer {
            OptimizerName::Muon if parameter.is_hidden_weight => self.step_muon(value, terms, rule),
            OptimizerName::Sgd => self.step_sgd(value, gradient(terms), rule),
            _ => self.step_adamw(value, terms, rule),
        }
    }

    fn step_muon(&mut self, value: Tensor<2>, terms: &[Tensor<2>], rule: StepRule) -> Tensor<2> {
        let velocity =
            if let Self::Muon(velocity) = std::mem::take(self) { *velocity } else { value.zeros_like() };
        let [value, velocity] = kernels(&value.device()).muon(value, velocity, terms, rule);
        *self = Self::muon(velocity);
        value
    }

    fn step_sgd(&mut self, value: Tensor<2>, gradient: Tensor<2>, rule: StepRule) -> Tensor<2> {
        // The penalty is part of the gradient, which the momentum multiplies. So scaled, a step removes as much of
        // a weight as under the other optimisers.
        let penalty = rule.weight_decay * (1.0 - SGD_MOMENTUM);
        let sgd = SgdConfig::new()
            .with_weight_decay(Some(WeightDecayConfig::new(penalty as f32)))
            .with_momentum(Some(MomentumConfig::new().with_momentum(SGD_MOMENTUM).with_dampening(0.0)))
            .build();
        let momentum = if let Self::Sgd(momentum) = std::mem::take(self) { Some(*momentum) } else { None };
        let (value, state) = sgd.step(rule.rate, value, gradient, Some(SgdState::new(momentum)));
        *self = Self::Sgd(state.and_then(|state| state.momentum).expect("it has a momentum").into());
        value
    }

    fn step_adamw(&mut self, value: Tensor<2>, terms: &[Tensor<2>], rule: StepRule) -> Tensor<2> {
        let moments =
            if let Self::AdamW(moments) = std::mem::take(self) { *moments } else { Moments::zeros(&value) };
        let (value, moments) = kernels(&value.device()).adamw(value, moments, terms, rule);
        *self = Self::AdamW(moments.into());
        value
    }

    /// AdamW's state after some steps, from its running means of the gradients and of their squares.
    pub fn adamw(steps: usize, mean: Tensor<2>, mean_square: Tensor<2>) -> Self {
        Self::AdamW(Moments { steps, mean, mean_square }.into())
    }

    /// Muon's state, from its momentum.
    pub fn muon(velocity: Tensor<2>) -> Self {
        Self::Muon(velocity.into())
    }

    pub fn moved_to(&self, device: &Device) -> Self {
        match self {
            Self::Fresh => Self::Fresh,
            Self::AdamW(moments) => {
                let Moments { steps, mean, mean_square } = *moments.clone();
                Self::adamw(steps, mean.to_device(device), mean_square.to_device(device))
            }
            Self::Muon(velocity) => Self::muon(velocity.clone().to_device(device)),
            Self::Sgd(momentum) => Self::Sgd(momentum.clone().to_device(device).into()),
        }
    }

    pub fn write(&self, parameter: &Parameter, file: &mut TensorFile) {
        match self {
            Self::Fresh => {}
            Self::AdamW(moments) => {
                parameter.write(file, MEAN, moments.mean.clone());
                parameter.write(file, MEAN_SQUARE, moments.mean_square.clone());
            }
            Self::Muon(velocity) => parameter.write(file, MUON_VELOCITY, *velocity.clone()),
            Self::Sgd(momentum) => parameter.write(file, SGD_VELOCITY, velocity(momentum)),
        }
    }

    /// Reads what [`OptimiserState::write`] wrote after this many steps.
    pub fn read(parameter: &Parameter, file: &TensorFile, steps: usize) -> Result<Self, String> {
        let has = |prefix| file.has(&format!("{prefix}.{}", parameter.name));
        Ok(if has(MEAN) {
            Self::adamw(steps, parameter.read(file, MEAN)?, parameter.read(file, MEAN_SQUARE)?)
        } else if has(MUON_VELOCITY) {
            Self::muon(parameter.read(file, MUON_VELOCITY)?)
        } else if has(SGD_VELOCITY) {
            Self::Sgd(MomentumState::new(parameter.read(file, SGD_VELOCITY)?).into())
        } else {
            Self::Fresh
        })
    }
}

/// The velocity is private to burn, and can be read only as a record.
fn velocity(momentum: &MomentumState<2>) -> Tensor<2> {
    let mut record = StateSink::default();
    momentum.state_flatten("", &mut record);
    Tensor::from_data(record.tensors.remove(0).1, &Device::flex())
}
