//! The checkpoint of a user's own model. It holds the weights, and the user's code holds the architecture.

use std::any::Any;
use std::path::Path;

use burn::tensor::Device;
use kboo_env::Encoder;
use kboo_net::{ModelFile, Origin, TensorFile};
use kboo_rules::Rules;
use kboo_util::Result;

use super::erased::{AnyModel, SharedModel, build_seeded, read_model, write_model};
use super::evaluator::ModelEvaluator;
use super::interface::Model;

const PARAMETERS: &str = "parameters";

/// A model of your own as a run saved it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelCheckpoint<M> {
    /// The model with its trained weights, on the processor.
    pub model: M,
    /// The game that it plays.
    pub rules: Rules,
    /// The encoder of the observation that it reads.
    pub encoder: Encoder,
    /// The iterations that trained it.
    pub iteration: u64,
}

impl<M: Model> ModelCheckpoint<M> {
    /// Reads a checkpoint file, or the newest one of a run folder. `build` makes a model of the right
    /// architecture, as it does for [`Trainer::with_model`](crate::Trainer::with_model).
    ///
    /// # Errors
    /// [`Error::Input`](kboo_util::Error::Input) if the file cannot be read, or lacks one of the model's parameters.
    pub fn load(path: impl AsRef<Path>, build: impl FnOnce(&Encoder, &Device) -> M) -> Result<Self> {
        ModelFile::load(path.as_ref(), |ModelFile { encoder, iteration, tensors }| {
            let like = build_seeded(0, |device| build(&encoder, device));
            let model = read_exactly(&*like, &tensors)?;
            let model: &M = (&*model as &dyn Any).downcast_ref().expect("a model keeps its type");
            Ok(Self { model: model.clone(), rules: encoder.rules().clone(), encoder, iteration })
        })
    }

    /// The model as an evaluator, for [`Player::batched`](kboo_arena::Player::batched) or a search.
    pub fn evaluator(&self) -> ModelEvaluator {
        ModelEvaluator::new(&self.encoder, &self.model)
    }
}

/// A model like this one with the weights of a checkpoint, the encoder that those were trained for, and all their iterations.
pub(crate) fn load_into(like: &dyn AnyModel, path: &Path) -> Result<(SharedModel, Encoder, u64)> {
    ModelFile::load(path, |ModelFile { encoder, iteration, tensors }| {
        Ok((read_exactly(like, &tensors)?, encoder, tensors.inherited().saturating_add(iteration)))
    })
}

fn read_exactly(like: &dyn AnyModel, file: &TensorFile) -> Result<SharedModel, String> {
    let model = read_model(like, file, PARAMETERS)?;
    let is_held = |name: &&String| file.has(&format!("{PARAMETERS}.{name}"));
    match (file.tensor_count(), like.parameters().len() + like.discrete().keys().filter(is_held).count()) {
        (held, wanted) if held == wanted => Ok(model),
        (held, wanted) => Err(format!("it has {held} parameters, and the model only {wanted}")),
    }
}

pub(crate) fn checkpoint_bytes(
    model: &dyn AnyModel,
    encoder: &Encoder,
    inherited: u64,
    iteration: u64,
    origin: &Origin,
) -> Vec<u8> {
    let mut file = ModelFile::new(encoder, iteration);
    file.tensors.set_inherited(inherited);
    origin.write(&mut file.tensors);
    write_model(model, &mut file.tensors, PARAMETERS);
    file.tensors.into_bytes()
}
