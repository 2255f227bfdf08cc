//! What the optimisers remember, one parameter at a time. So parameters can learn on several threads, and a run can
//! store the states by name.

use burn::tensor::{Device, Tensor};
use kboo_net::TensorFile;
use kboo_run::OptimizerName;

use crate::kernels::{Moments, StepRule, kernels};
use crate::model::Parameter;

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
    /// Its velocity.
    Sgd(Box<Tensor<2>>),
}

impl OptimiserState {
    /// Gives the parameter's next value. Its gradient is the sum of `terms`, of which there must be one.
    pub fn step(
        &mut self,
        parameter: &Parameter,
        value: Tensor<2>,
        terms: Vec<Tensor<2>>,
        rule: StepRule,
    ) -> Tensor<2> {
        let (kernels, last) = (kernels(&value.device()), std::mem::take(self));
        let next;
        (next, *self) = match rule.optimizer {
            OptimizerName::Muon if parameter.is_hidden_weight => {
                let velocity = if let Self::Muon(velocity) = last { *velocity } else { value.zeros_like() };
                let [value, velocity] = kernels.muon(value, velocity, &terms, rule);
                (value, Self::muon(velocity))
            }
            OptimizerName::Sgd => {
                let velocity = if let Self::Sgd(velocity) = last { *velocity } else { value.zeros_like() };
                let [value, velocity] = kernels.sgd(value, velocity, &terms, rule);
                (value, Self::Sgd(velocity.into()))
            }
            _ => {
                let moments = if let Self::AdamW(moments) = last { *moments } else { Moments::zeros(&value) };
                let (value, moments) = kernels.adamw(value, moments, terms, rule);
                (value, Self::AdamW(moments.into()))
            }
        };
        next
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
            Self::Sgd(velocity) => Self::Sgd(velocity.clone().to_device(device).into()),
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
            Self::Sgd(velocity) => parameter.write(file, SGD_VELOCITY, *velocity.clone()),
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
            Self::Sgd(parameter.read(file, SGD_VELOCITY)?.into())
        } else {
            Self::Fresh
        })
    }
}
