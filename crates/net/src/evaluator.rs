//! A network ready to play, and the evaluator through which a search asks it.

use std::path::Path;
use std::sync::Arc;

use kboo_env::{Encoder, Features};
use kboo_rules::{Rules, State};
use kboo_search::{Evaluator, Policy};
use kboo_util::{Error, Result};

use crate::heads::value_of;
use crate::kernel::Kernel;
use crate::kernel::cache::{Cache, Vector};
use crate::kernel::quantised::Quantised;
use crate::{Checkpoint, Head, Simd, Weights, probe_states};

/// The most that rounding may move the value before its `tanh`. An output beyond ±1 may move by this share.
const VALUE_TOLERANCE: f32 = 0.05;
/// The same for a move's logit. Long training sharpens logits, and a search makes up for a prior that is slightly off.
const LOGIT_TOLERANCE: f32 = 0.15;

/// A trained network, ready to play. Clones share its weights.
#[derive(Clone, Debug)]
pub struct Network {
    encoder: Encoder,
    quantised: Arc<Quantised>,
    weights: Arc<Weights>,
    /// Whether the kernel's integers can represent the weights.
    is_quantised: bool,
}

impl Network {
    /// Reads a checkpoint file, or the newest network of a run folder.
    ///
    /// # Errors
    /// [`Error::Input`] if the file is missing, damaged, of another kind, or of a later version.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::new(&Checkpoint::load(path)?.weights))
    }

    /// Prepares weights for play, by rounding them to 16-bit integers. If that would change the network's
    /// outputs, it plays in floats instead, which is several times slower; see [`Network::is_quantised`].
    pub fn new(weights: &Weights) -> Self {
        weights.clone().into()
    }

    /// Its weights in full precision.
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// Whether it plays in 16-bit integers, as every network does whose weights are of comparable sizes.
    pub fn is_quantised(&self) -> bool {
        self.is_quantised
    }

    /// The game that it plays.
    pub fn rules(&self) -> &Rules {
        self.encoder.rules()
    }

    /// An evaluator for one thread, for states of [`Network::rules`].
    pub fn evaluator(&self) -> NetworkEvaluator {
        Simd::best().evaluator(self)
    }
}

impl From<Weights> for Network {
    fn from(weights: Weights) -> Self {
        let encoder = weights.encoder();
        let probes: Vec<Features> =
            probe_states(weights.rules()).iter().map(|state| encoder.features(state)).collect();
        let mut activity: Vec<Vec<u32>> =
            weights.layers().iter().map(|layer| vec![0; layer.outputs()]).collect();
        let mut count = |layer: usize, sums: &[f32]| {
            activity[layer].iter_mut().zip(sums).for_each(|(count, &sum)| *count += u32::from(sum > 0.0));
        };
        let exact: Vec<Vec<f32>> =
            probes.iter().map(|features| weights.watched(features, &mut count)).collect();
        let quantised = Quantised::new(&weights, &encoder, &activity);
        let mut kernel = Kernel::new(&quantised, Simd::best());
        let actions = weights.rules().action_count();
        let is_close = |(output, (exact, rounded)): (usize, (&f32, &f32))| {
            let tolerance = if output < actions { LOGIT_TOLERANCE } else { VALUE_TOLERANCE };
            (exact - rounded).abs() <= tolerance * exact.abs().max(1.0)
        };
        let is_faithful = probes.iter().zip(&exact).all(|(features, exact)| {
            exact.iter().zip(kernel.forward(&quantised, features)).enumerate().all(is_close)
        });
        Self { quantised: quantised.into(), weights: weights.into(), is_quantised: is_faithful, encoder }
    }
}

impl Simd {
    /// An evaluator that uses this variant of the kernel.
    pub fn evaluator(self, network: &Network) -> NetworkEvaluator {
        let forward = Forward {
            kernel: Kernel::new(&network.quantised, self),
            features: Features::default(),
            value_column: network.rules().action_count(),
            value_head: network.weights.architecture().value_head(),
            network: network.clone(),
        };
        NetworkEvaluator { forward, cache: Cache::new(network.rules().action_count() + 1) }
    }
}

/// Evaluates positions with a [`Network`], and remembers recent answers.
#[derive(Clone, Debug)]
pub struct NetworkEvaluator {
    forward: Forward,
    cache: Cache,
}

/// A network with the buffers of its forward pass.
#[derive(Clone, Debug)]
struct Forward {
    network: Network,
    kernel: Kernel,
    features: Features,
    /// Where the value stands in the cache, and where its head begins in the last layer.
    value_column: usize,
    value_head: Head,
}

impl Evaluator for NetworkEvaluator {
    fn rules(&self) -> Option<&Rules> {
        Some(self.forward.network.rules())
    }

    fn evaluate(&mut self, state: &State, logits: &mut [f32]) -> f32 {
        let mut padded = Policy::default();
        let value = self.evaluate_padded(state, &mut padded, logits.len());
        logits.copy_from_slice(&padded[..logits.len()]);
        value
    }

    #[inline(always)]
    fn evaluate_padded(&mut self, state: &State, logits: &mut Policy, _actions: usize) -> f32 {
        let (outputs, is_known) = self.cache.slot(state);
        if is_known {
            // The policy head comes first, and what follows it may be left in the padding.
            copy(outputs, logits.as_chunks_mut().0);
            return outputs.as_flattened()[self.forward.value_column];
        }
        let value = self.forward.run(state, logits);
        copy(logits.as_chunks().0, outputs);
        outputs.as_flattened_mut()[self.forward.value_column] = value;
        value
    }

    #[inline(always)]
    fn evaluate_once(&mut self, state: &State, logits: &mut Policy, _actions: usize) -> f32 {
        self.forward.run(state, logits)
    }
}

impl NetworkEvaluator {
    /// The logits and the value of the observation whose ones are at `features`.
    ///
    /// # Panics
    /// If one of those lies beyond the observation.
    pub fn evaluate_features(&mut self, features: &[u16], logits: &mut [f32]) -> f32 {
        let Forward { network, kernel, value_column, value_head, .. } = &mut self.forward;
        let lead = features.iter().map(|&feature| network.encoder.lead_weights()[usize::from(feature)]).sum();
        let mut padded = Policy::default();
        let value = forward(network, kernel, features, &mut padded, |all| {
            value_of(*value_head, &all[*value_column..], lead)
        });
        logits.copy_from_slice(&padded[..logits.len()]);
        value
    }
}

impl Forward {
    /// Writes the logits and some padding, and gives the value.
    #[inline(always)]
    fn run(&mut self, state: &State, logits: &mut Policy) -> f32 {
        self.network.encoder.encode(state, &mut self.features);
        let value = |all: &[f32]| {
            value_of(self.value_head, &all[self.value_column..], self.network.encoder.lead(state))
        };
        forward(&self.network, &mut self.kernel, &self.features, logits, value)
    }
}

/// Writes the logits and some padding, and gives the `value` of the heads' outputs.
#[inline(always)]
fn forward(
    network: &Network,
    kernel: &mut Kernel,
    features: &[u16],
    logits: &mut Policy,
    value: impl FnOnce(&[f32]) -> f32,
) -> f32 {
    let in_floats;
    let all = if network.is_quantised {
        kernel.forward(&network.quantised, features)
    } else {
        in_floats = forward_in_floats(&network.weights, features);
        &in_floats
    };
    copy(all.as_chunks().0, logits.as_chunks_mut().0);
    value(all)
}

/// The heads' outputs, padded to whole vectors.
#[cold]
fn forward_in_floats(weights: &Weights, features: &[u16]) -> Vec<f32> {
    let mut outputs = weights.forward(features);
    outputs.resize(outputs.len().next_multiple_of(Vector::default().len()), 0.0);
    outputs
}

/// Copies as many vectors as both have. Most games have one, which needs no call.
#[inline(always)]
fn copy(from: &[Vector], to: &mut [Vector]) {
    to[0] = from[0];
    to.iter_mut().zip(from).skip(1).for_each(|(to, from)| *to = *from);
}

#[cfg(test)]
mod tests {
    use kboo_rules::Game;
    use kboo_util::random::derive;
    use rand::seq::IteratorRandom;

    use super::*;

    #[test]
    fn every_variant_gives_the_same_bits() {
        let (rng, rules) = (&mut derive(2, "test", &[]), Rules::default());
        let shipped = |name| Network::load(format!("../../checkpoints/{name}.safetensors")).unwrap();
        let mut networks: Vec<Network> = ["kboo", "toguz", "sora"].map(shipped).into();
        networks.push(Network::load("../../tests/stored/checkpoint-3.safetensors").unwrap());
        for hidden in [&[1][..], &[37, 200, 5], &[288, 96]] {
            networks.push(crate::Weights::random(&rules, hidden, rng).unwrap().into());
        }
        for network in networks {
            let outputs = |simd: crate::Simd| {
                let (mut evaluator, mut logits) =
                    (simd.evaluator(&network), vec![0.0; network.rules().action_count()]);
                let evaluate = |state| (evaluator.evaluate(state, &mut logits), logits.clone());
                crate::probe_states(network.rules()).iter().map(evaluate).collect::<Vec<_>>()
            };
            assert!(
                crate::Simd::available()
                    .into_iter()
                    .all(|simd| outputs(simd) == outputs(crate::Simd::best()))
            );
        }
    }

    /// [`LOGIT_TOLERANCE`] bounds the worst logit, which is mostly that of a move without a chance. What counts in play is
    /// the share of the prior that goes astray.
    #[test]
    fn rounding_hardly_changes_the_chances_of_any_champion() {
        for rules in Rules::preset_names().map(|name| Rules::preset(name).unwrap()) {
            let network = Network::load(format!("../../checkpoints/{rules}.safetensors")).unwrap();
            let rng = &mut derive(1, "test", &[]);
            let (mut evaluator, mut game, mut distances) =
                (network.evaluator(), Game::new(&rules), Vec::new());
            while distances.len() < 2000 {
                let Some(action) = game.state().legal().choose(rng) else {
                    game.restart(rules.start());
                    continue;
                };
                let mut rounded = vec![0.0; rules.action_count()];
                evaluator.evaluate(game.state(), &mut rounded);
                let exact = network.weights().forward(&network.weights().encoder().features(game.state()));
                let [rounded, exact] = [rounded, exact].map(|logits| {
                    let odds: Vec<f32> = game.state().legal().map(|action| logits[action].exp()).collect();
                    odds.iter().map(|each| each / odds.iter().sum::<f32>()).collect::<Vec<_>>()
                });
                distances.push(rounded.iter().zip(exact).map(|(a, b)| (a - b).abs()).sum::<f32>() / 2.0);
                game.play_action(action).unwrap();
            }
            let mean = distances.iter().sum::<f32>() / distances.len() as f32;
            assert!(mean < 0.01, "{rules}: a share of {mean} goes to other moves");
        }
    }
}
