//! A model as the search asks it.

use burn::tensor::Device;
use kboo_env::Encoder;
use kboo_rules::{Relative, Rules, State};
use kboo_search::BatchEvaluator;
use kboo_util::{Error, Result};

use super::erased::{AnyModel, SharedModel};
use super::interface::{Heads, Model};
use super::observations::Observations;
use super::sparse::Sparse;
use crate::gpu::guarded;
use crate::kernels::{all_floats, is_processor};

/// A GPU gets batches of a multiple of this size, so that it needs few variants of its programs.
pub(crate) const SMALLEST_BATCH: usize = 64;

/// Evaluates batches of positions with a [`Model`], through burn. Clones share the model.
#[derive(Clone, Debug)]
pub struct ModelEvaluator {
    /// The model as it was given, which a run stores.
    pub(crate) model: SharedModel,
    /// The same on `device`.
    working: SharedModel,
    pub(crate) encoder: Encoder,
    device: Device,
}

/// What a model says of some positions.
pub(crate) struct Outputs {
    /// Of shape `[positions, actions]`.
    pub logits: Vec<f32>,
    pub values: Vec<f32>,
}

impl Outputs {
    /// Takes away those of the last positions, and gives them.
    pub fn split_off_last(&mut self, positions: usize) -> Self {
        let (left, actions) = (self.values.len() - positions, self.logits.len() / self.values.len().max(1));
        Self { logits: self.logits.split_off(left * actions), values: self.values.split_off(left) }
    }

    pub fn write(self, logits: &mut [f32], values: &mut [Relative<f32>]) {
        logits.copy_from_slice(&self.logits);
        values.iter_mut().zip(self.values).for_each(|(value, found)| *value = Relative(found));
    }
}

impl ModelEvaluator {
    /// An evaluator for a model that reads this encoder's observation, on the device where the model lies.
    pub fn new(encoder: &Encoder, model: &impl Model) -> Self {
        let device = model.devices().pop().map_or_else(Device::flex, Device::without_autodiff);
        Self::of(model.playing(), encoder, &device)
    }

    /// The same for a model that lies on `device`.
    pub(crate) fn of(model: SharedModel, encoder: &Encoder, device: &Device) -> Self {
        Self { working: model.clone(), model, encoder: encoder.clone(), device: device.clone() }
    }

    /// The same evaluator, computing on a device.
    pub(crate) fn on(&self, device: &Device) -> Result<Self> {
        let working = guarded(device, || self.model.moved_to(device))?;
        Ok(Self { working, device: device.clone(), ..self.clone() })
    }

    /// Its outputs for one or more positions.
    pub(crate) fn outputs(&self, mut positions: Sparse) -> Result<Outputs> {
        let (count, actions) = (positions.len(), self.encoder.rules().action_count());
        let padded = if is_processor(&self.device) { count } else { count.next_multiple_of(SMALLEST_BATCH) };
        positions.pad(padded);
        let [logits, values] = guarded(&self.device, || {
            let heads = self.working.heads(&Observations::on(positions, &self.device));
            check_shapes(&heads, padded, actions).map(|()| all_floats([heads.policy, heads.value]))
        })??;
        let mut outputs = Outputs { logits, values };
        outputs.split_off_last(padded - count);
        // NaN passes, because the trainer reports that as a run that has diverged.
        match outputs.values.iter().find(|value| value.abs() > 1.0 + 1e-5) {
            Some(found) => Err(Error::Input(format!(
                "the model's value head gave {found}, outside -1 to 1; end it with `tanh`"
            ))),
            None => Ok(outputs),
        }
    }
}

fn check_shapes(heads: &Heads, positions: usize, actions: usize) -> Result<()> {
    for (name, head, width) in [
        ("policy", Some(&heads.policy), actions),
        ("value", Some(&heads.value), 1),
        ("wdl", heads.wdl.as_ref(), 3),
        ("margin", heads.margin.as_ref(), 1),
    ] {
        let Some(head) = head else { continue };
        let (found, wanted) = (head.dims(), [positions, width]);
        if found != wanted {
            return Err(Error::Input(format!(
                "the model's {name} head has the shape {found:?}, and must have {wanted:?}"
            )));
        }
    }
    Ok(())
}

impl BatchEvaluator for ModelEvaluator {
    type Error = Error;

    fn evaluate_batch(
        &mut self,
        states: &[State],
        logits: &mut [f32],
        values: &mut [Relative<f32>],
    ) -> Result<()> {
        if !states.is_empty() {
            self.outputs(Sparse::of_states(&self.encoder, states))?.write(logits, values);
        }
        Ok(())
    }

    fn rules(&self) -> Option<&Rules> {
        Some(self.encoder.rules())
    }
}
