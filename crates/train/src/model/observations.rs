//! The input of a model.

use std::sync::Arc;

use burn::tensor::{Device, Tensor};
use kboo_env::Encoder;
use kboo_rules::State;

use super::sparse::Sparse;
use crate::kernels::{Kernels, kernels, matrix};
use crate::selfplay::Sample;

/// A batch of positions, each as the [`Env`](kboo_env::Env) shows it to its mover.
#[derive(Clone, Debug)]
pub struct Observations {
    pub(crate) sparse: Arc<Sparse>,
    device: Device,
    /// What computes the layers over them, and their loss.
    pub(crate) kernels: &'static dyn Kernels,
}

/// How an observation shows a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Counts {
    OneHot,
    Thermometer,
}

impl Observations {
    /// The observations of some states, for a model on `device`.
    ///
    /// # Panics
    /// If there is no state.
    pub fn new(encoder: &Encoder, states: &[State], device: &Device) -> Self {
        assert!(!states.is_empty(), "a batch needs at least one state");
        Self::on(Sparse::of_states(encoder, states), device)
    }

    pub(crate) fn of_samples(encoder: &Encoder, samples: &[Sample], device: &Device) -> Self {
        Self::on(Sparse::of_rows(encoder, samples.iter().map(|sample| sample.features)), device)
    }

    pub(crate) fn on(sparse: Sparse, device: &Device) -> Self {
        Self { sparse: Arc::new(sparse), device: device.clone(), kernels: kernels(device) }
    }

    /// The same for a model that records gradients.
    pub(crate) fn on_tape(&self) -> Self {
        Self { device: self.device.clone().autodiff(), ..self.clone() }
    }

    /// How many positions there are.
    pub fn batch_size(&self) -> usize {
        self.sparse.len()
    }

    /// The encoder, whose fields say what each column shows.
    pub fn encoder(&self) -> &Encoder {
        &self.sparse.encoder
    }

    /// The device on which the model computes.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The observations as zeros and ones, of shape `[batch, size]`. Each count is one-hot.
    pub fn one_hot(&self) -> Tensor<2> {
        self.kernels.dense(self, Counts::OneHot)
    }

    /// The same with each count as a thermometer: all levels up to the count are 1. Networks learn
    /// faster from this form, because neighbouring counts share most of their inputs. Pairs stay one-hot.
    pub fn thermometer(&self) -> Tensor<2> {
        self.kernels.dense(self, Counts::Thermometer)
    }

    /// The [`Encoder::lead`] of each position, of shape `[batch, 1]`.
    pub fn leads(&self) -> Tensor<2> {
        matrix(self.sparse.leads(), self.batch_size(), &self.device)
    }
}
