//! A run's network at one moment, ready to play.

use std::any::Any;

use burn::tensor::Device;
use kboo_arena::{Builtin, Player};
use kboo_env::Encoder;
use kboo_net::{Checkpoint, Network, Origin, TensorFile, Weights};
use kboo_rules::{Relative, State};
use kboo_search::{BatchEvaluator, Evaluator, SearchOptions};
use kboo_util::{Error, Result};

use crate::kernels::floats;
use crate::model::{
    ModelEvaluator, Perceptron, SharedModel, checkpoint_bytes, evaluator_in_burn, read_model, write_model,
};
use crate::selfplay::{SelfPlay, SelfPlayData};

/// A network that no longer changes. Clones share it.
#[derive(Clone, Debug)]
pub(crate) enum InferenceModel {
    /// The built-in architecture plays one position at a time, in the kernel.
    Kernel(Network),
    /// A user's model plays in batches, through burn.
    Burn(ModelEvaluator),
}

impl From<Weights> for InferenceModel {
    fn from(weights: Weights) -> Self {
        Self::Kernel(weights.into())
    }
}

impl InferenceModel {
    /// The fastest way to play a model. It fails if a weight is not finite.
    pub fn new(evaluator: ModelEvaluator) -> Result<Self> {
        if let Some(perceptron) = (&*evaluator.model as &dyn Any).downcast_ref::<Perceptron>() {
            return perceptron.weights(&evaluator.encoder).map(Self::from);
        }
        if !evaluator.model.values().into_iter().flat_map(floats).all(f32::is_finite) {
            return Err(Error::Input("some weights of the model are not numbers".to_owned()));
        }
        Ok(Self::Burn(evaluator))
    }

    /// The network, if it is of the built-in architecture.
    pub fn kernel(&self) -> Option<&Network> {
        match self {
            Self::Kernel(network) => Some(network),
            Self::Burn(_) => None,
        }
    }

    /// The network as burn computes it.
    pub fn in_burn(&self) -> ModelEvaluator {
        match self {
            Self::Kernel(network) => evaluator_in_burn(network.weights()),
            Self::Burn(evaluator) => evaluator.clone(),
        }
    }

    pub fn self_play(&self, plan: &SelfPlay) -> Result<SelfPlayData> {
        match self {
            Self::Kernel(network) => plan.play(|| network.evaluator()),
            Self::Burn(evaluator) => plan.play_batched(|| evaluator.clone()),
        }
    }

    pub fn player(&self, name: &str, simulations: u64) -> Player {
        match self {
            Self::Kernel(network) => Player::network(name, network.clone(), simulations),
            Self::Burn(evaluator) => Player::batched(name, evaluator.clone(), simulations),
        }
    }

    /// The network as a rung of a ladder, which plays alike in every release.
    pub fn rung(&self, simulations: u64) -> Player {
        match self {
            Self::Kernel(network) => {
                Builtin::with_network("rung", network.clone(), simulations).as_rung().into()
            }
            Self::Burn(evaluator) => {
                Player::batched_with("rung", evaluator.clone(), simulations, SearchOptions::of_rungs())
            }
        }
    }

    /// The logits, `[states, actions]`, and the values of some live states.
    pub fn evaluate(&self, states: &[State], actions: usize) -> Result<(Vec<f32>, Vec<Relative<f32>>)> {
        let mut logits = vec![0.0; states.len() * actions];
        let mut values = vec![Relative(0.0); states.len()];
        match self {
            Self::Kernel(network) => {
                let mut evaluator = network.evaluator();
                for ((state, logits), value) in
                    states.iter().zip(logits.chunks_exact_mut(actions)).zip(&mut values)
                {
                    *value = Relative(evaluator.evaluate(state, logits));
                }
            }
            Self::Burn(evaluator) => evaluator.clone().evaluate_batch(states, &mut logits, &mut values)?,
        }
        Ok((logits, values))
    }

    /// The bytes of its checkpoint file.
    pub fn checkpoint(&self, iteration: u64) -> Vec<u8> {
        self.checkpoint_of_run(0, iteration, Origin::default())
    }

    /// The same for a run that has `inherited` so many iterations.
    pub fn checkpoint_of_run(&self, inherited: u64, iteration: u64, origin: Origin) -> Vec<u8> {
        match self {
            Self::Kernel(network) => {
                let mut checkpoint = Checkpoint::new(network.weights().clone(), iteration).after(inherited);
                checkpoint.origin = origin;
                checkpoint.to_bytes()
            }
            Self::Burn(evaluator) => {
                checkpoint_bytes(&*evaluator.model, &evaluator.encoder, inherited, iteration, &origin)
            }
        }
    }

    /// Adds its weights to a state file, under names that start with `name`.
    pub fn write(&self, file: &mut TensorFile, name: &str) {
        match self {
            Self::Kernel(_) => file.set_bytes(name, self.checkpoint(0)),
            Self::Burn(evaluator) => write_model(&*evaluator.model, file, name),
        }
    }

    /// Reads what [`InferenceModel::write`] wrote: a built-in network of any shape, or a model like the user's `own`.
    pub fn read(
        file: &TensorFile,
        name: &str,
        encoder: &Encoder,
        own: Option<&SharedModel>,
    ) -> Result<Self, String> {
        let network = match (file.bytes(name), own) {
            (Ok(bytes), _) => Checkpoint::from_bytes(bytes).map(|checkpoint| checkpoint.weights.into()),
            (_, Some(own)) => {
                Self::new(ModelEvaluator::of(read_model(&**own, file, name)?, encoder, &Device::flex()))
            }
            _ => return Err("its ladder is made of a model that a Rust program defines".to_owned()),
        };
        network.map_err(|error| error.to_string())
    }
}
