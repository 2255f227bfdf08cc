//! The input of a model.

use std::sync::Arc;

use burn::tensor::{Device, Tensor};
use kboo_env::Encoder;
use kboo_rules::State;

use crate::kernels::thermometer;
use crate::kernels::{Kernels, kernels, matrix};

/// A batch of positions, each as the [`Env`](kboo_env::Env) shows it to its mover.
#[derive(Clone, Debug)]
pub struct Observations {
    pub(crate) sparse: Arc<Sparse>,
    device: Device,
    /// What computes the layers over them, and their loss.
    pub(crate) kernels: &'static dyn Kernels,
}

/// For each position, the places of the ones in its observation.
#[derive(Debug)]
pub(crate) struct Sparse {
    pub encoder: Encoder,
    places: Vec<u16>,
    /// Where each position's places start, and then where the last one's end.
    bounds: Vec<usize>,
}

impl Sparse {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = &[u16]> {
        self.bounds.windows(2).map(|bounds| &self.places[bounds[0]..bounds[1]])
    }

    /// The [`Encoder::lead`] of each position.
    pub fn leads(&self) -> Vec<f32> {
        let weights = self.encoder.lead_weights();
        self.rows().map(|places| places.iter().map(|&place| weights[usize::from(place)]).sum()).collect()
    }
}

impl Observations {
    /// The observations of some states, for a model on `device`.
    ///
    /// # Panics
    /// If there is no state.
    pub fn new(encoder: &Encoder, states: &[State], device: &Device) -> Self {
        assert!(!states.is_empty(), "a batch needs at least one state");
        Self::from_features(encoder, states.iter().map(|state| encoder.features(state)), device)
    }

    pub(crate) fn from_features(
        encoder: &Encoder,
        rows: impl Iterator<Item: std::ops::Deref<Target = [u16]>>,
        device: &Device,
    ) -> Self {
        let places = Vec::with_capacity(rows.size_hint().0 * encoder.fields().len());
        let mut sparse = Sparse { encoder: encoder.clone(), places, bounds: vec![0] };
        for row in rows {
            sparse.places.extend_from_slice(&row);
            sparse.bounds.push(sparse.places.len());
        }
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
        matrix(self.ones(), self.batch_size(), &self.device)
    }

    /// The same with each count as a thermometer: all levels up to the count are 1. Networks learn
    /// faster from this form, because neighbouring counts share most of their inputs. Pairs stay one-hot.
    pub fn thermometer(&self) -> Tensor<2> {
        let mut ones = self.ones();
        for row in ones.chunks_exact_mut(self.encoder().size()) {
            thermometer::sum_downwards(self.encoder(), row);
        }
        matrix(ones, self.batch_size(), &self.device)
    }

    /// The [`Encoder::lead`] of each position, of shape `[batch, 1]`.
    pub fn leads(&self) -> Tensor<2> {
        matrix(self.sparse.leads(), self.batch_size(), &self.device)
    }

    fn ones(&self) -> Vec<f32> {
        let size = self.encoder().size();
        let mut ones = vec![0.0; self.batch_size() * size];
        for (row, places) in ones.chunks_exact_mut(size).zip(self.sparse.rows()) {
            places.iter().for_each(|&place| row[usize::from(place)] = 1.0);
        }
        ones
    }
}
