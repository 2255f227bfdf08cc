//! A model as the search asks it.

use burn::tensor::Device;
use kboo_env::Encoder;
use kboo_rules::{Relative, Rules, State};
use kboo_search::BatchEvaluator;
use kboo_util::{Error, Result};

use super::erased::{AnyModel, SharedModel};
use super::interface::Model;
use super::observations::Observations;
use crate::kernels::floats;

/// Evaluates batches of positions with a [`Model`], through burn. Clones share the model.
#[derive(Clone, Debug)]
pub struct ModelEvaluator {
    pub(crate) model: SharedModel,
    pub(crate) encoder: Encoder,
    pub(crate) device: Device,
}

impl ModelEvaluator {
    /// An evaluator for a model that reads this encoder's observation, on the device where the model lies.
    pub fn new(encoder: &Encoder, model: &impl Model) -> Self {
        let device = model.devices().pop().map_or_else(Device::flex, Device::without_autodiff);
        Self { model: model.playing(), encoder: encoder.clone(), device }
    }
}

impl BatchEvaluator for ModelEvaluator {
    type Error = Error;

    fn evaluate_batch(
        &mut self,
        states: &[State],
        logits: &mut [f32],
        values: &mut [Relative<f32>],
    ) -> Result<()> {
        if states.is_empty() {
            return Ok(());
        }
        let heads = self.model.heads(&Observations::new(&self.encoder, states, &self.device));
        let actions = self.encoder.rules().action_count();
        for (name, head, width) in [
            ("policy", Some(&heads.policy), actions),
            ("value", Some(&heads.value), 1),
            ("wdl", heads.wdl.as_ref(), 3),
            ("margin", heads.margin.as_ref(), 1),
        ] {
            let Some(head) = head else { continue };
            let (found, wanted) = (head.dims(), [states.len(), width]);
            if found != wanted {
                return Err(Error::Input(format!(
                    "the model's {name} head has the shape {found:?}, and must have {wanted:?}"
                )));
            }
        }
        logits.copy_from_slice(&floats(heads.policy));
        for (value, found) in values.iter_mut().zip(floats(heads.value)) {
            // NaN passes, because the trainer reports that as a run that has diverged.
            if found.abs() > 1.0 + 1e-5 {
                return Err(Error::Input(format!(
                    "the model's value head gave {found}, outside -1 to 1; end it with `tanh`"
                )));
            }
            *value = Relative(found);
        }
        Ok(())
    }

    fn rules(&self) -> Option<&Rules> {
        Some(self.encoder.rules())
    }
}
