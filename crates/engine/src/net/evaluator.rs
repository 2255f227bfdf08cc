//! A network ready to play, and the evaluator through which a search asks it.

use std::path::Path;
use std::sync::Arc;

use kboo_env::{Encoder, Features};
use kboo_rules::{Rules, State};

use super::cache::{Cache, Vector};
use super::kernel::Kernel;
use super::quantised::Quantised;
use super::{Checkpoint, Simd, Weights};
use crate::search::{Evaluator, Policy, exp};
use crate::{Error, Result};

/// A trained network, ready to play. Clones share its weights.
#[derive(Clone, Debug)]
pub struct Network {
    encoder: Encoder,
    quantised: Arc<Quantised>,
}

impl Network {
    /// Reads a checkpoint file, or the newest network of a run folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::new(&Checkpoint::load(path.as_ref())?.weights))
    }

    /// Prepares weights for play. Internal to kboo.
    #[doc(hidden)]
    pub fn new(weights: &Weights) -> Self {
        let encoder = Encoder::new(&weights.rules);
        Self { quantised: Arc::new(Quantised::new(weights, &encoder)), encoder }
    }

    /// The game that it plays.
    pub fn rules(&self) -> &Rules {
        self.encoder.rules()
    }

    /// An evaluator for one thread, for states of [`Network::rules`].
    pub fn evaluator(&self) -> NetworkEvaluator {
        self.evaluator_with(Simd::best())
    }

    /// An evaluator that uses a given variant of the kernel. Internal to kboo.
    #[doc(hidden)]
    pub fn evaluator_with(&self, simd: Simd) -> NetworkEvaluator {
        NetworkEvaluator {
            kernel: Kernel::new(&self.quantised, simd),
            cache: Cache::new(self.rules().action_count() + 1),
            features: Features::default(),
            network: self.clone(),
        }
    }
}

/// Evaluates positions with a [`Network`], and remembers recent answers.
#[derive(Clone, Debug)]
pub struct NetworkEvaluator {
    network: Network,
    kernel: Kernel,
    cache: Cache,
    features: Features,
}

impl Evaluator for NetworkEvaluator {
    fn evaluate(&mut self, state: &State, logits: &mut [f32]) -> f32 {
        let mut padded = Policy::default();
        let value = self.evaluate_padded(state, &mut padded, logits.len());
        logits.copy_from_slice(&padded[..logits.len()]);
        value
    }

    #[inline(always)]
    fn evaluate_padded(&mut self, state: &State, logits: &mut Policy, actions: usize) -> f32 {
        let (outputs, is_known) = self.cache.slot(state);
        if !is_known {
            self.network.encoder.encode(state, &mut self.features);
            copy(self.kernel.forward(&self.network.quantised, &self.features).as_chunks().0, outputs);
        }
        copy(outputs, logits.as_chunks_mut().0);
        tanh(outputs.as_flattened()[actions])
    }
}

/// Copies as many vectors as both have. Most games have one, which needs no call.
#[inline(always)]
fn copy(from: &[Vector], to: &mut [Vector]) {
    to[0] = from[0];
    to.iter_mut().zip(from).skip(1).for_each(|(to, from)| *to = *from);
}

#[inline(always)]
fn tanh(x: f32) -> f32 {
    let small = exp(-2.0 * x.abs());
    ((1.0 - small) / (1.0 + small)).copysign(x)
}
